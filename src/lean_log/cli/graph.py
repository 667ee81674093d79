"""The `graph` command."""

from typing import Annotated, Literal

import typer

from lean_log.cli.options import (
    LogOption,
    Words,
    log_and_words,
    style_options,
    with_options,
    words,
)
from lean_log.cli.output import Style, console, show_table, write
from lean_log.model.errors import InputError


@with_options(style=style_options)
def graph(
    *,
    given: Annotated[Words, words("[ENTRY]", "Without ENTRY, the whole graph.")] = None,
    causes: Annotated[bool, typer.Option("--causes", help="Only its causes.")] = False,
    effects: Annotated[bool, typer.Option("--effects", help="Only its effects.")] = False,
    depth: Annotated[int | None, typer.Option(min=0, metavar="N", help="At most N links away.")] = None,
    to: Annotated[str | None, typer.Option(metavar="ENTRY", help="The shortest path to this entry.")] = None,
    inferred: Annotated[
        bool, typer.Option("--inferred/--no-inferred", help="Links from shared files.")
    ] = True,
    form: Annotated[
        Literal["csv", "mermaid", "dot"], typer.Option("--format", help="A diagram's source.")
    ] = "csv",
    style: Style,
    log_path: LogOption = None,
) -> None:
    """Causes and effects."""
    from lean_log.render import graph as render

    log, named = log_and_words(given, log_path, most=1)
    if not named and (causes or effects or to or depth is not None):
        raise InputError(
            "--causes, --effects, --depth and --to start from an entry", "name one: l-log graph last"
        )
    walk = None
    if named and to:
        walk = log.path_between(named[0], to, inferred=inferred, replacements=True)
        if walk is None:
            write("" if style == "json" else "No path found.\n")
            return
    elif named:
        both = causes == effects
        walk = log.related(
            named[0],
            causes=causes or both,
            effects=effects or both,
            depth=depth,
            inferred=inferred,
            replacements=True,
        )
    found = walk.graph if walk else log.graph(inferred=inferred, replacements=True)
    if form != "csv":
        write((render.mermaid if form == "mermaid" else render.dot)(found))
    elif style == "human":
        from lean_log.render.trees import graph_view, walk_view

        terminal = console()
        for part in walk_view(walk, is_path=bool(to)) if walk else graph_view(found):
            terminal.print(part)
    elif walk:
        show_table(render.STEP_HEADER, render.step_rows(walk), style)
    else:
        show_table(render.GRAPH_HEADER, render.graph_rows(found), style)
