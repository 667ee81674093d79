"""The `hook` command, which `init` installs."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from lean_log.cli.options import Words
from lean_log.cli.output import note, write


def hook(
    given: Annotated[Words, typer.Argument(metavar="EVENT [LOG]", help="session-start or stop.")] = None,
) -> None:
    """Answer a Claude Code hook.

    Reads the hook's JSON on stdin. Whatever goes wrong, it prints nothing and exits 0.
    """
    try:
        from lean_log.agents.hooks import answer

        event, *named_log = given or [""]
        payload = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
        write(answer(event, payload, *named_log[:1]))
    except Exception as error:
        with suppress(OSError):
            note(f"hook skipped: {error}")
