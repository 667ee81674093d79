"""Commands that find what matters: `search`, `context`, `why` and `graph`."""

import re
from typing import Annotated, Literal

import typer

from lean_log.cli.listing import Listing, listing_options, show_entries, show_latest
from lean_log.cli.options import (
    LogOption,
    Words,
    filter_options,
    log_and_query,
    log_and_words,
    style_options,
    with_options,
    words,
)
from lean_log.cli.output import Style, console, note, show_table, write
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter
from lean_log.store.places import path_and_line


@with_options(listing=listing_options, where=filter_options)
def search(
    *,
    given: Annotated[Words, words("QUERY")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="A substring, in file order.")] = False,
    listing: Listing,
    where: Filter,
    log_path: LogOption = None,
) -> None:
    """Search, best first."""
    log, query = log_and_query(given, log_path, needs="QUERY")
    if not query:
        raise InputError("QUERY is empty", "give some words, or use: l-log list")
    if exact:
        show_latest(log, filter(where.matches, log.filter(Filter(text=query))), listing)
    else:
        show_entries(log, log.search(query, where, limit=listing.limit), listing)


@with_options(style=style_options)
def context(
    *,
    given: Annotated[Words, words("[QUESTION]")] = None,
    budget: Annotated[int, typer.Option(min=1, metavar="TOKENS", help="Never more than this.")] = 800,
    style: Style,
    log_path: LogOption = None,
) -> None:
    """What to know before a task.

    Without a question: the latest work, open problems, and entries about the files now modified.
    """
    from lean_log.render.budget import context_text

    log, question = log_and_query(given, log_path)
    rows, text = context_text(log, question, budget, as_json=style == "json")
    if style == "human" and rows:
        from lean_log.render.human import context_table

        console().print(context_table(rows))
        write(text.splitlines(keepends=True)[-1] if "\n# " in text else "")
    elif text or style == "json":
        write(text)
    else:
        note("raise --budget")


@with_options(listing=listing_options)
def why(
    *, given: Annotated[Words, words("PATH[:LINE]")] = None, listing: Listing, log_path: LogOption = None
) -> None:
    """Entries behind a file or line."""
    log, (target,) = log_and_words(given, log_path, needs="PATH", most=1)
    if re.search(r":\d+[-,]\d+$", target):
        raise InputError("why explains one line at a time", "write PATH:LINE")
    path, line = path_and_line(target)
    entries = log.why(path, line)
    if line is not None and not entries and listing.style != "json":
        write(f"No log entry wrote {target}.\n")
    else:
        show_entries(log, entries[: listing.limit], listing)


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
        walk = log.path_between(named[0], to, inferred=inferred)
        if walk is None:
            write("" if style == "json" else "No path found.\n")
            return
    elif named:
        both = causes == effects
        walk = log.related(
            named[0], causes=causes or both, effects=effects or both, depth=depth, inferred=inferred
        )
    found = walk.graph if walk else log.graph(inferred=inferred)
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
