"""Writes the generated part of docs/commands.md.

Usage: python tests/docs/write_commands.py
"""

from pathlib import Path

from lean_log.cli.commands import COMMANDS, HIDDEN
from lean_log.cli.help import command_help

PAGE = Path(__file__).resolve().parents[2] / "docs/commands.md"
MARK = "<!-- Generated from here on: python tests/docs/write_commands.py -->\n"


def page():
    introduction = PAGE.read_text("utf-8").partition(MARK)[0]
    shown = [name for name in COMMANDS if name not in HIDDEN]
    return (
        introduction
        + MARK
        + "".join(f"\n## {name}\n\n```text\n{command_help(name)}\n```\n" for name in shown)
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
