"""The `init` command, which wires coding agents to the log."""

from pathlib import Path
from typing import Annotated

import typer

from lean_log.cli.options import LogOption, Words, log_and_words, words
from lean_log.cli.output import note, write
from lean_log.model.errors import InputError
from lean_log.store.places import shown_path

_AGENTS = "claude, cursor, windsurf, opencode, codex, gemini, antigravity, copilot or all."
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


def init(
    given: Annotated[Words, words("", "Default: logs/chat.csv.")] = None,
    agent: Annotated[Words, typer.Option(metavar="NAME", help=f"{_AGENTS} Default: those in use.")] = None,
    mcp: Annotated[bool, typer.Option("--mcp", help="Also register the MCP server.")] = False,
    hooks: Annotated[bool, typer.Option("--hooks/--no-hooks", help="Claude Code's hooks.")] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take it all out. The log stays.")] = False,
    log_path: LogOption = None,
) -> None:
    """Set up coding agents."""
    from lean_log.agents.setup.catalog import AGENTS
    from lean_log.agents.setup.project import Setup

    if given and given[0].lower() in AGENTS:
        raise InputError(f"unexpected argument '{given[0]}'", f"write: l-log init --agent {given[0]}")
    log_and_words(given, log_path, most=0)
    setup = Setup(Path.cwd(), agent or [], note, dry_run=dry_run)
    named_log = log_path or (given[0].strip() if given else None)
    changed, by_hand = False, []
    for outcome in setup.remove() if remove else setup.install(named_log, mcp=mcp, hooks=hooks):
        if outcome.action in _DONE:
            changed = True
            verb = f"Would {outcome.action}" if dry_run else _DONE[outcome.action]
            write(f"{verb} {shown_path(outcome.path)} ({outcome.purpose})\n")
        else:
            by_hand.append(outcome)
    refused = [shown_path(outcome.path) for outcome in by_hand if outcome.action == "refuse"]
    if not changed and not refused:
        write("Nothing to remove.\n" if remove else "Already set up; nothing changed.\n")
    for outcome in by_hand:
        how = "Take this out of it" if outcome.is_removal else "Add this to it"
        write(f"\nLeft {shown_path(outcome.path)} alone: {outcome.reason}. {how}:\n\n{outcome.snippet}")
    if refused:
        raise InputError(
            f"could not edit {', '.join(refused)}", "use the snippet above, or fix that and run this again"
        )
