"""Commands that find what matters: `search` and `context`."""

from typing import Annotated

import typer

from lean_log.cli.listing import Listing, listing_options, show_answer, show_latest
from lean_log.cli.options import (
    LogOption,
    Words,
    filter_options,
    log_and_query,
    style_options,
    with_options,
    words,
)
from lean_log.cli.output import Style, console, note, write
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter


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
        show_answer(log, log.search(query, where, limit=listing.limit), listing)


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
    from lean_log.render.context import context_text, hits_for

    log, question = log_and_query(given, log_path)
    rows, text = context_text(
        log.context(question, limit=hits_for(budget), commits=True), budget, as_json=style == "json"
    )
    if style == "human" and rows:
        from lean_log.render.context_human import context_table

        console().print(context_table(rows))
        write(text.splitlines(keepends=True)[-1] if "\n# " in text else "")
    elif text or style == "json":
        write(text)
    else:
        note("raise --budget")
