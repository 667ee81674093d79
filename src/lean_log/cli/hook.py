"""The `hook` command, which `init` installs."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

_EVENTS = "session-start, prompt, tool, model, compact or stop."


def hook(
    given: Annotated[list[str] | None, typer.Argument(metavar="EVENT [LOG]", help=_EVENTS)] = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="Whose file names this hook.")] = None,
) -> None:
    """Answer a coding agent's hook.

    Reads the hook's JSON on stdin. Whatever goes wrong, it prints nothing and exits 0.
    """
    try:
        from lean_log.agents.hooks.answering import CHORES, answer
        from lean_log.log import open_log

        event, named_log, *_ = [*(given or [""]), ""]
        if event in CHORES:
            CHORES[event](open_log(named_log))
            return
        payload = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
        if text := answer(event, payload, named_log or None, agent):
            from lean_log.cli.output import write

            write(text)
    except Exception as error:
        from lean_log.cli.output import note

        with suppress(OSError):
            note(f"hook skipped: {error}")
