"""Where each coding agent looks for rules, skills and MCP servers."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lean_log.agents.setup.edit import Edit
from lean_log.agents.setup.keys import JsonKey, TomlTable
from lean_log.model.errors import InputError
from lean_log.model.schema import split_list

SERVER_NAME = "l-log"
WORKSPACE_VARIABLE = "${workspaceFolder}"
SHARED_RULES = "AGENTS.md"
CLAUDE_SETTINGS = ".claude/settings.json"


class Agent(NamedTuple):
    """Of `rules` and of `servers`, the first file that exists is used, else the first."""

    title: str
    signs: tuple[str, ...]
    servers: tuple[str, ...]
    rules: tuple[str, ...] = (SHARED_RULES,)
    skill: str = ".agents/skills/l-log/SKILL.md"


AGENTS = {
    "claude": Agent(
        "Claude Code",
        ("CLAUDE.md", "CLAUDE.local.md", ".claude"),
        (".mcp.json",),
        ("CLAUDE.md", ".claude/CLAUDE.md"),
        ".claude/skills/l-log/SKILL.md",
    ),
    "cursor": Agent("Cursor", (".cursor", ".cursorrules"), (".cursor/mcp.json",)),
    "windsurf": Agent("Windsurf", (".windsurf", ".windsurfrules"), ("~/.codeium/windsurf/mcp_config.json",)),
    "opencode": Agent(
        "OpenCode",
        ("opencode.json", "opencode.jsonc", ".opencode"),
        ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
    ),
    "codex": Agent("Codex", (".codex", "AGENTS.override.md"), (".codex/config.toml",)),
    "gemini": Agent("Gemini CLI", ("GEMINI.md", ".gemini"), (".gemini/settings.json",), ("GEMINI.md",)),
    "antigravity": Agent(
        "Antigravity",
        (".agents/rules", ".agents/workflows", ".agents/mcp_config.json", ".agent"),
        (".agents/mcp_config.json",),
        (".agents/rules/l-log.md", ".agent/rules/l-log.md"),
    ),
    "copilot": Agent(
        "Copilot",
        (".github/copilot-instructions.md", ".github/instructions", ".vscode/mcp.json"),
        (".vscode/mcp.json",),
    ),
}
# Any agent that reads AGENTS.md.
PLAIN = Agent("other clients", (), (".mcp.json",))
_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "github-copilot": "copilot", "vscode": "copilot"}


def agents_named(values: Iterable[str]) -> list[Agent]:
    chosen: list[Agent] = []
    for word in split_list(",".join(values)):
        name = "-".join(word.lower().split())
        name = _ALIASES.get(name, name)
        if name != "all" and name not in AGENTS:
            raise InputError(f"unknown agent '{word[:40]}'", f"choose from {', '.join(AGENTS)} or all")
        chosen += AGENTS.values() if name == "all" else [AGENTS[name]]
    return list(dict.fromkeys(chosen))


def agents_in_use(root: Path) -> list[Agent]:
    return [agent for agent in AGENTS.values() if any((root / sign).exists() for sign in agent.signs)]


def server_edit(agent: Agent, log: str | None) -> Edit:
    """The agent's entry for the server. Without `log`, the server finds the project's own."""
    arguments = ["mcp", *([log] if log else [])]
    launch: dict[str, object] = {"command": "l-log", "args": arguments}
    if agent is AGENTS["codex"]:
        return TomlTable("mcp_servers", SERVER_NAME, launch)
    if agent is AGENTS["opencode"]:
        launch = {"type": "local", "command": ["l-log", *arguments]}
        return JsonKey([("mcp",), ("mcp", "servers")], SERVER_NAME, launch, comments=True)
    if agent is AGENTS["copilot"]:
        return JsonKey([("servers",)], SERVER_NAME, {"type": "stdio", **launch}, comments=True)
    return JsonKey([("mcpServers",)], SERVER_NAME, launch, comments=agent is AGENTS["gemini"])


def client_snippets(log_path: Path) -> str:
    """Each client's configuration for this log, with those that share a form together."""
    places: dict[str, list[str]] = {}
    for agent in AGENTS.values():
        snippet = server_edit(agent, str(log_path)).snippet
        places.setdefault(snippet, []).append(f"# {agent.title}: {agent.servers[0]}\n")
    next(iter(places.values())).append("# Claude Desktop: claude_desktop_config.json\n")
    parts = ["".join(titles) + snippet for snippet, titles in places.items()]
    variable = json.dumps({"LLM_LOG_PATH": str(log_path)}, ensure_ascii=False)
    footer = (
        f'# The command l-log-mcp-server with "env": {variable} is the same server.\n'
        "# To write these into a project: l-log init --mcp\n"
    )
    return "\n".join([*parts, footer])
