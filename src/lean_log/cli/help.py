"""Help, generated from the commands themselves."""

from typing import Annotated, Any

import typer

from lean_log.cli.commands import ALIASES, COMMANDS, GROUPS, HIDDEN, build_command
from lean_log.cli.options import Human
from lean_log.cli.output import console, write
from lean_log.model.errors import InputError
from lean_log.render.machine import csv_line

_SHARED = ("--log", "--human", "--json")
# Options that several commands take together are spelled out once.
_BUNDLES = {
    "FILTERS": ("--since", "--until", "--tag", "--file", "--agent", "--state", "--open"),
    "ROWS": ("--limit", "--budget", "--columns", "--compact"),
}
_FOOTER = (
    "Most take [LOG.csv] first, --human and --json. "
    + "".join(f"{name}: {' '.join(options)}. " for name, options in _BUNDLES.items())
    + "ENTRY: index, id prefix or last. More: l-log COMMAND --help, --version, --install-completion"
)


def show_help(
    command: Annotated[str | None, typer.Argument(metavar="[COMMAND]", help="Show its options.")] = None,
    human: Human = False,
) -> None:
    """Show this help."""
    if command:
        name = ALIASES.get(command, command)
        if name not in COMMANDS:
            raise InputError(f"unknown command '{command}'", "see: l-log help")
        write(command_help(name) + "\n")
        return
    groups = {
        job: [_row(name, build_command(name)) for name in names if name not in HIDDEN]
        for job, names in GROUPS.items()
    }
    if human:
        _show_for_people(groups)
        return
    write(csv_line(("command", "options", "description", "group")))
    for job, (first, *others) in groups.items():
        # A group is named in its first row.
        write(map(csv_line, [(*first, job), *((*row, "") for row in others)]))
    write(csv_line(("*", "", _FOOTER, "")))


def _show_for_people(groups: dict[str, list[tuple[str, str, str]]]) -> None:
    from lean_log.render.human import plain_table, text

    table = plain_table(["Command", "What it does", "Options"], [])
    for job, rows in groups.items():
        table.add_row(text(job.capitalize(), "bold"))
        for usage, options, summary in rows:
            table.add_row(text(f"  {usage}", "cyan"), text(summary), text(options, "dim"))
        table.add_row()
    terminal = console()
    terminal.print(text("l-log: a project memory for coding agents\n", "bold"))
    terminal.print(table)
    terminal.print(text(_FOOTER, "dim"))


def command_help(name: str) -> str:
    command = build_command(name)
    context = typer.Context(
        command, info_name=f"l-log {name}", terminal_width=100, **command.context_settings
    )
    return str(command.get_help(context))


def _row(name: str, command: Any) -> tuple[str, str, str]:
    names = "|".join([name, *(alias for alias, target in ALIASES.items() if target == name)])
    arguments = [p.metavar or p.name.upper() for p in command.params if p.param_type_name == "argument"]
    options = [
        (p.secondary_opts if p.default is True else p.opts)[0]
        for p in command.params
        if p.param_type_name == "option" and not p.hidden and p.opts[0] not in _SHARED
    ]
    for bundle, members in _BUNDLES.items():
        if set(members) <= set(options):
            options = [option for option in options if option not in members] + [bundle]
    if name == "update":
        options = ["--name", "and add's fields"]
    usage = " ".join([names, *arguments]).replace(" [LOG]", "")
    return usage, " ".join(options), command.help.partition("\n")[0].rstrip(".")
