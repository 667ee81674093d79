"""What `init` puts into a project, and takes out again."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lean_log.agents.setup import texts
from lean_log.agents.setup.attributes import union_rule
from lean_log.agents.setup.blocks import Attribute, Block, block_in
from lean_log.agents.setup.catalog import (
    AGENTS,
    CLAUDE_SETTINGS,
    PLAIN,
    SHARED_RULES,
    WORKSPACE_VARIABLE,
    Agent,
    agents_in_use,
    agents_named,
    server_edit,
)
from lean_log.agents.setup.edit import CannotEdit
from lean_log.agents.setup.files import Change, Outcome, apply, text_of
from lean_log.agents.setup.keys import ClaudeHooks
from lean_log.log import open_log
from lean_log.model.errors import LogFormatError
from lean_log.store.places import CHAT_LOG, LOG_VARIABLE, ORIGINAL_DEFAULT, find_log, repository_root

_CODEX_OVERRIDE = "AGENTS.override.md"
_RULE_FILES = (*dict.fromkeys(name for agent in AGENTS.values() for name in agent.rules), _CODEX_OVERRIDE)
_IMPORTS_SHARED_RULES = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md(?![\w/])")


def _skill_beside(rule_file: str) -> str:
    """A rule names its skill's file, for an agent that does not find skills by itself."""
    return (AGENTS["claude"] if rule_file in AGENTS["claude"].rules else PLAIN).skill


class Setup:
    def __init__(
        self, cwd: Path, names: Iterable[str], note: Callable[[str], None], *, dry_run: bool
    ) -> None:
        self._cwd = Path(os.path.realpath(cwd))
        self._root = repository_root(cwd) or self._cwd
        self._named = agents_named(names)
        self._note = note
        self._dry_run = dry_run

    def install(self, named_log: str | None, *, mcp: bool, hooks: bool) -> Iterator[Outcome]:
        log = self._choose_log(named_log)
        # Opening it refuses a file that is no log, before anything points at it.
        open_log(log, cwd=self._root).own_columns()
        if not log.exists() and (self._dry_run or open_log(log, cwd=self._root).create()):
            yield Outcome("create", log, "log")
        shown = (log.relative_to(self._root) if log.is_relative_to(self._root) else log).as_posix()
        argument = None if log == self._default_log() else shown

        agents = self._named or agents_in_use(self._root) or [PLAIN]
        rules = [self._rule_file(agent) for agent in agents]
        if not self._named and (self._root / SHARED_RULES).exists():
            rules.append(SHARED_RULES)
        skills = [*(agent.skill for agent in agents), *map(_skill_beside, rules)]
        changes = [
            self._rule(name, texts.filled("rule.md", shown, argument, _skill_beside(name))) for name in rules
        ]
        changes += [self._skill(name, texts.filled("skill.md", shown, argument)) for name in skills]
        if (union := union_rule(log)) and union[0].parent == self._root:
            changes.insert(0, Change(union[0], "merge=union", Attribute(union[1])))
        if AGENTS["claude"] in agents:
            edit = ClaudeHooks(f" {shlex.quote(argument)}" if argument else "")
            changes.append(Change(self._root / CLAUDE_SETTINGS, "hooks", edit, is_removal=not hooks))
        advice = []
        for agent in agents if mcp else ():
            if agent.servers[0].startswith("~"):
                reason = f"{agent.title} keeps its servers outside the project"
                snippet = server_edit(agent, str(log)).snippet
                advice.append(Outcome("advise", Path(agent.servers[0]), "MCP server", reason, snippet))
                continue
            # Cursor does not promise to start a server in the project's folder.
            is_anchored = agent is AGENTS["cursor"] and log.is_relative_to(self._root)
            server = server_edit(agent, f"{WORKSPACE_VARIABLE}/{shown}" if is_anchored else argument)
            changes.append(Change(self._root / self._first_existing(agent.servers), "MCP server", server))
        yield from apply(self._root, changes, dry_run=self._dry_run)
        yield from advice
        if shutil.which("l-log") is None:
            self._note("l-log is not on PATH, where agents will look for it; install it with pipx or uv tool")

    def remove(self) -> Iterator[Outcome]:
        """With named agents, what another agent of this project also reads stays."""
        leaving = self._named or list(AGENTS.values())
        staying = [agent for agent in agents_in_use(self._root) if agent not in leaving]
        staying = [agent for agent in staying if self._installed_rule(self._rule_file(agent))]
        kept = {
            os.path.realpath(self._root / name)
            for agent in staying
            for name in (self._rule_file(agent), _skill_beside(self._rule_file(agent)), agent.skill)
        }
        rules = [name for agent in leaving for name in (*agent.rules, self._rule_file(agent))]
        changes = [self._rule(name, "") for name in (rules if self._named else _RULE_FILES)]
        changes += [self._skill(agent.skill, "") for agent in leaving]
        for agent in leaving:
            inside = [name for name in agent.servers if not name.startswith("~")]
            changes += [Change(self._root / name, "MCP server", server_edit(agent, None)) for name in inside]
        if AGENTS["claude"] in leaving:
            changes.append(Change(self._root / CLAUDE_SETTINGS, "hooks", ClaudeHooks("")))
        changes = [change for change in changes if os.path.realpath(change.path) not in kept]
        going = {os.path.realpath(change.path) for change in changes}
        if all(
            os.path.realpath(self._root / name) in going for name in filter(self._installed_rule, _RULE_FILES)
        ):
            attribute = Attribute(f"{CHAT_LOG.as_posix()} merge=union")
            changes += [
                self._skill(PLAIN.skill, ""),
                Change(self._root / ".gitattributes", "merge=union", attribute),
            ]
        removals = (change._replace(is_removal=True) for change in changes)
        yield from apply(self._root, removals, dry_run=self._dry_run)

    def _choose_log(self, named: str | None) -> Path:
        if named or os.environ.get(LOG_VARIABLE):
            return Path(os.path.normpath(find_log(named, self._cwd)))
        for name in _RULE_FILES:
            if earlier := texts.log_named_in(self._installed_rule(name)):
                return self._root / earlier
        log = self._default_log()
        if log != self._root / CHAT_LOG:
            self._note(
                f"keeping {ORIGINAL_DEFAULT.as_posix()} as the log, since it has this project's entries"
            )
        return log

    def _default_log(self) -> Path:
        """`logs/chat.csv`, unless creating it would hide the entries of the original's default log."""
        chat, original = self._root / CHAT_LOG, self._root / ORIGINAL_DEFAULT
        if chat.exists() or not original.is_file():
            return chat
        try:
            return original if any(open_log(original, cwd=self._root)) else chat
        except LogFormatError as error:
            if "UTF-8" in error.cause:
                raise
            return chat

    def _installed_rule(self, name: str) -> str:
        with suppress(CannotEdit):
            return block_in(text_of(self._root / name))
        return ""

    def _first_existing(self, names: Sequence[str]) -> str:
        return next((name for name in names if (self._root / name).exists()), names[0])

    def _rule_file(self, agent: Agent) -> str:
        def exists(name: str) -> bool:
            return (self._root / name).exists()

        if agent is AGENTS["codex"] and text_of(self._root / _CODEX_OVERRIDE).strip():
            return _CODEX_OVERRIDE
        # OpenCode reads CLAUDE.md only while there is no AGENTS.md.
        if agent is AGENTS["opencode"] and exists("CLAUDE.md") and not exists(SHARED_RULES):
            return "CLAUDE.md"
        if agent is AGENTS["antigravity"]:
            return self._first_existing([name.rpartition("/")[0] for name in agent.rules]) + "/l-log.md"
        name = self._first_existing(agent.rules)
        return SHARED_RULES if _IMPORTS_SHARED_RULES.search(text_of(self._root / name)) else name

    def _rule(self, name: str, body: str) -> Change:
        front_matter = texts.ALWAYS_ON_FRONT_MATTER if name in AGENTS["antigravity"].rules else ""
        return Change(self._root / name, "rule", Block(body, front_matter))

    def _skill(self, name: str, body: str) -> Change:
        return Change(self._root / name, "skill", Block(body, texts.SKILL_FRONT_MATTER))
