"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from lean_log.cli.options import (
    Agents,
    LogOption,
    Since,
    Tags,
    Until,
    Words,
    filter_options,
    log_and_words,
    with_options,
    words,
)
from lean_log.cli.output import note, write
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter
from lean_log.store.places import shown_path

_FORMATS = {
    "jsonl": "jsonl",
    "json-lines": "jsonl",
    "md": "md",
    "markdown": "md",
    "obsidian": "md",
    "html": "html",
}


def _filters_and_files(
    since: Since = None,
    until: Until = None,
    tag: Tags = None,
    file: Annotated[
        Words,
        typer.Option(metavar="PATH", help="A file, folder or glob. For jsonl without --out: the output."),
    ] = None,
    agent: Agents = None,
) -> tuple[Filter, Filter, list[str]]:
    """The filter with and without `--file`, which the original takes as the output of `jsonl`."""
    return (
        filter_options(since, until, tag, file, agent),
        filter_options(since, until, tag, None, agent),
        file or [],
    )


@with_options(filters=_filters_and_files)
def export(
    *,
    given: Annotated[Words, words("jsonl|md|html", "It may also follow the format.")] = None,
    out: Annotated[
        str | None,
        typer.Option(
            "--out", "--path", "--vault", metavar="PATH", help="A file, - for stdout, or md's vault."
        ),
    ] = None,
    filters: tuple[Filter, Filter, list[str]],
    log_path: LogOption = None,
) -> None:
    """Export entries.

    jsonl (or json-lines) is an object a line, md (or markdown, obsidian) a note an entry, and html one page.
    """
    from lean_log.export import files

    log_first = sorted(given or [], key=lambda word: not word.strip().lower().endswith(".csv"))
    log, rest = log_and_words(log_first, log_path)
    form = _FORMATS.get(rest[0].lower()) if rest else None
    if form is None:
        raise InputError(
            f"unknown format '{rest[0]}'" if rest else "the format is missing", "use jsonl, md or html"
        )
    if rest[1:]:
        raise InputError(f"unexpected argument '{rest[1][:60]}'", "give the output as --out PATH")
    where, without_files, named_files = filters
    if form == "jsonl" and out is None and named_files:
        out, where = files.output_named_by_file_option(log, named_files), without_files
    if out is not None and not out.strip():
        raise InputError("the output path is empty", "give one: --out PATH")
    target = None if out in (None, "-") else Path(str(out)).expanduser().absolute()
    if not log.path.exists():
        note(f"{shown_path(log.path)} does not exist")

    if form == "md":
        from lean_log.export.vault import export_vault

        if target is None:
            raise InputError("md needs a folder", "give one: l-log export md --vault PATH")
        target, count = export_vault(log, where, target)
    else:
        if target:
            files.check_output(log, target)
        if form == "html":
            from lean_log.export.html import export_html

            if out is None:
                raise InputError("html needs a file", "give one: l-log export html --out FILE")
            page, count = export_html(log, where)
            files.save(target, [page]) if target else write(page)
        else:
            lines = files.JsonLines(log.filter(where))
            files.save(target, lines) if target else write(lines)
            count = lines.count
            if lines.own_columns:
                note(f"left out your own columns: {', '.join(lines.own_columns)}; see: l-log list --columns")
    if target:
        write(f"Exported {count} logs to {shown_path(target)}\n")
