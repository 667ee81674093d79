"""The `init` command, which wires coding agents to the log."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lean_log.cli.options import LogOption, Words, log_and_words, words
from lean_log.cli.output import note, write
from lean_log.model.errors import InputError
from lean_log.store.places import shown_path

if TYPE_CHECKING:
    from lean_log.agents.setup.check import Checkup
    from lean_log.agents.setup.files import Outcome

_AGENTS = "claude, codex, gemini, cursor, copilot, opencode, devin, antigravity or all."
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


def init(
    given: Annotated[Words, words("", "Default: logs/chat.csv.")] = None,
    agent: Annotated[Words, typer.Option(metavar="NAME", help=f"{_AGENTS} Default: those in use.")] = None,
    mcp: Annotated[bool, typer.Option("--mcp", help="Also register the MCP server.")] = False,
    hooks: Annotated[bool, typer.Option("--hooks/--no-hooks", help="Tell agents things unasked.")] = True,
    check: Annotated[bool, typer.Option("--check", help="Say what is installed, and whether it runs.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take it all out. The log stays.")] = False,
    log_path: LogOption = None,
) -> None:
    """Set up coding agents."""
    from lean_log.agents.setup.catalog import is_agent_name
    from lean_log.agents.setup.project import Setup

    if given and is_agent_name(given[0]):
        raise InputError(f"unexpected argument '{given[0]}'", f"write: l-log init --agent {given[0]}")
    if check and remove:
        raise InputError("--check and --remove exclude each other", "choose one")
    log_and_words(given, log_path, most=0)
    setup = Setup(Path.cwd(), agent or [], note, dry_run=dry_run)
    named_log = log_path or (given[0].strip() if given else None)
    if check:
        _show_checkup(setup.check(named_log, mcp=mcp, hooks=hooks))
    elif remove:
        _show_outcomes(setup.remove(), dry_run, "Nothing to remove.")
    else:
        _show_outcomes(setup.install(named_log, mcp=mcp, hooks=hooks), dry_run, "Already set up; nothing changed.")


def _show_outcomes(outcomes: Iterable["Outcome"], dry_run: bool, if_none: str) -> None:
    changed, refused = False, []
    for outcome in outcomes:
        if outcome.action == "refuse":
            refused.append(outcome)
        else:
            changed = True
            verb = f"Would {outcome.action}" if dry_run else _DONE[outcome.action]
            write(f"{verb} {shown_path(outcome.path)} ({outcome.purpose})\n")
    if not changed and not refused:
        write(f"{if_none}\n")
    for outcome in refused:
        how = "Take this out of it" if outcome.is_removal else "Add this to it"
        write(f"\nLeft {shown_path(outcome.path)} alone: {outcome.reason}. {how}:\n\n{outcome.snippet}")
    if names := dict.fromkeys(shown_path(outcome.path) for outcome in refused):
        raise InputError(
            f"could not edit {', '.join(names)}", "use the snippet above, or fix that and run this again"
        )


def _show_checkup(checkup: "Checkup") -> None:
    write(f"l-log is on PATH: {checkup.program}\n" if checkup.program else "l-log is not on PATH\n")
    for subject, findings in groupby(checkup.findings, key=lambda finding: finding.subject):
        write(f"{subject}\n")
        for _, part, status, detail in findings:
            write(f"  {part:<15}{status:<10} {detail}".rstrip() + "\n")
    if checkup.faults:
        raise InputError("the set-up is incomplete or outdated", "run this again without --check")
    if not checkup.program:
        raise InputError("agents will not find l-log", "install it with pipx or uv tool")
