"""l-log's hooks in an agent's settings, and its plugin for OpenCode."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from lean_log.agents.hooks.protocols import CLAUDE, OPENCODE, Event, Protocol
from lean_log.agents.setup import json_text
from lean_log.agents.setup.edit import CannotEdit, Edit, line_end
from lean_log.agents.setup.json_text import Steps
from lean_log.agents.setup.keys import value_at, with_member, without_member

# Silence and success for a teammate who lacks l-log. To sh the target is /dev/null, and to PowerShell $null.
GUARD = " 2>${null-/dev/null}; exit 0"
_OUR_HOOK = r"""(?:^|[\s/\\])l-log(?:\.exe)?["']? hook {moment}\b"""
_FLAT_VERSION = 1


def hooks_edit(protocol: Protocol, log: str | None) -> Edit:
    """Without `log`, the hooks find the project's own."""
    return _Plugin(log) if protocol is OPENCODE else _Hooks(protocol, log)


class _Hooks:
    """Our hooks are known by their command, wherever among the user's they stand."""

    def __init__(self, protocol: Protocol, log: str | None) -> None:
        self._protocol = protocol
        # Without the option, a teammate's l-log 1.0 can still run Claude Code's hooks.
        self._arguments = ([log] if log else []) + ([] if protocol is CLAUDE else ["--agent", protocol.name])

    @property
    def snippet(self) -> str:
        return self.add("")

    def add(self, text: str) -> str:
        if self._protocol.is_flat and not self._parse(text):
            text = json_text.append(text, [], "version", _FLAT_VERSION)
        for event in self._protocol.events:
            command = shlex.join(["l-log", "hook", event.moment, *self._arguments]) + GUARD
            steps, current = next(self._ours(text, event), (None, ""))
            if steps is None:
                text = with_member(text, ["hooks", event.name], None, self._member(event, command))
            elif current != command and current.startswith("l-log ") and not _is_extended(current):
                text = json_text.replace(text, [*steps, "command"], command)
        return text

    def remove(self, text: str) -> str:
        shorter = text
        for event in self._protocol.events:
            while steps := next(
                (at for at, hook in self._ours(shorter, event) if not _is_extended(hook)), None
            ):
                is_alone_in_group = len(steps) > 3 and len(value_at(self._parse(shorter), steps[:-1])) == 1
                shorter = without_member(shorter, steps[:-2] if is_alone_in_group else steps)
        return "" if shorter != text and self._parse(shorter) == {"version": _FLAT_VERSION} else shorter

    def _parse(self, text: str) -> dict[str, object]:
        return json_text.parse(text, comments=self._protocol.allows_comments)

    def _member(self, event: Event, command: str) -> dict[str, object]:
        matcher = {"matcher": event.matcher} if event.matcher else {}
        handler = {"type": "command", "command": command, **dict([self._protocol.timeout])}
        return {**matcher, **handler} if self._protocol.is_flat else {**matcher, "hooks": [handler]}

    def _ours(self, text: str, event: Event) -> Iterator[tuple[Steps, str]]:
        data = self._parse(text)

        def members(steps: Steps) -> list[Steps]:
            found = value_at(data, steps)
            return [[*steps, place] for place in range(len(found) if isinstance(found, list) else 0)]

        for member in members(["hooks", event.name]):
            for handler in [member] if self._protocol.is_flat else members([*member, "hooks"]):
                command = str(value_at(data, [*handler, "command"]))
                if re.search(_OUR_HOOK.format(moment=event.moment), command):
                    yield handler, command


def _is_extended(command: str) -> bool:
    """Whether the user has made our command part of a longer one, which is then theirs."""
    return bool(re.search(r"[;&|<>#\n]", re.sub(r"'[^']*'", "", command.removesuffix(GUARD))))


class _Plugin:
    """The whole file is ours while its first line says so."""

    def __init__(self, log: str | None) -> None:
        script = Path(__file__).with_name("opencode.js").read_text("utf-8")
        self.snippet = script.replace("LOG = []", f"LOG = {json.dumps([log] if log else [])}")

    def add(self, text: str) -> str:
        if text.strip() and not self._is_ours(text):
            raise CannotEdit("l-log did not write it")
        return self.snippet.replace("\n", line_end(text))

    def remove(self, text: str) -> str:
        return "" if self._is_ours(text) else text

    def _is_ours(self, text: str) -> bool:
        return text.startswith(self.snippet.partition(",")[0])
