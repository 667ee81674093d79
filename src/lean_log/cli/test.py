"""The command that reports a test run."""

import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lean_log.cli.options import Human, LogOption, Words, valued_option
from lean_log.cli.output import console, note, write
from lean_log.log import open_log
from lean_log.model.errors import InputError
from lean_log.store.places import repository_root

if TYPE_CHECKING:
    from lean_log.runs.model import Run
    from lean_log.runs.report import Report

_FORMATS = ("text", "reporter", "compact", "full")


def run_tests(
    context: typer.Context,
    given: Annotated[
        Words, typer.Argument(metavar="[FILE... | -- COMMAND...]", help="Default: stdin.", show_default=False)
    ] = None,
    form: Annotated[str, valued_option("--format", "text, reporter, compact or full.", "NAME")] = "text",
    details: Annotated[
        Words, valued_option("--with", "code, diff, stack, history, causes, coverage, links or all.", "A,B")
    ] = None,
    budget: Annotated[int | None, valued_option("--budget", "At most N tokens.", "N")] = None,
    out_dir: Annotated[
        Path | None, valued_option("--out-dir", "Also write JSON reports here.", "DIR")
    ] = None,
    coverage: Annotated[Path | None, valued_option("--coverage", metavar="FILE")] = None,
    meta: Annotated[Words, valued_option("--meta", metavar="KEY=VALUE")] = None,
    human: Human = False,
    log_path: LogOption = None,
) -> None:
    """Run tests, or read their output.

    Reads pytest, Jest, Vitest, go test, cargo test and JUnit XML. Also accepts --coverage FILE, and
    --meta KEY=VALUE for the full report.
    """
    from lean_log.render.runs import searcher
    from lean_log.runs.documents import COMPACT_FILE, FULL_FILE, compact, full, write_document
    from lean_log.runs.history import keep
    from lean_log.runs.report import build_report, detail_names

    command: Words = context.meta["after_dashes"]
    files = [word.strip() for word in (given or [])[: len(given or []) - len(command or [])]]
    if files and files[0].lower().endswith(".csv") and log_path is None:
        log_path = files.pop(0)
    form = form.strip().lower()
    _check(form, budget, human, coverage)
    wanted = detail_names([*(details or []), *(["coverage"] if coverage else [])])
    metadata = _metadata(meta)
    cwd = Path.cwd()

    run = _obtain(files, command, human)
    report = build_report(run, repository_root(cwd) or cwd, cwd, searcher(open_log(log_path)))
    keep(report, [Path(name).resolve() for name in files], look_back="history" in wanted)
    if wanted:
        from lean_log.runs.details import add_details

        add_details(report, wanted, coverage)
    code = run.exit_code or int(not run.ok)
    try:
        _show(report, form, budget, human, metadata)
        sys.stdout.flush()
    except (BrokenPipeError, SystemExit):
        # Rich answers a closed pipe with SystemExit. The verdict must outlive the reader.
        from lean_log.cli.main import silence_stdout

        silence_stdout()
    with suppress(BrokenPipeError):
        for message in report.notes:
            note(message)
    if out_dir is not None:
        write_document(compact(report), out_dir / COMPACT_FILE)
        write_document(full(report, metadata), out_dir / FULL_FILE, indent=2)
    raise typer.Exit(code)


def _check(form: str, budget: int | None, human: bool, coverage: Path | None) -> None:
    """Before the tests run, which may take long."""
    from lean_log.render.runs.text import check_budget
    from lean_log.runs.history import days_kept

    if form not in _FORMATS:
        raise InputError(f"unknown format '{form[:40]}'", f"choose from {', '.join(_FORMATS)}")
    if human and form != "text":
        raise InputError("--human and --format exclude each other", "choose one")
    if budget is not None and (human or form != "text"):
        raise InputError("--budget trims only the lean text", "leave out --human and --format")
    if coverage is not None and coverage.is_dir():
        raise InputError(f"{coverage} is a folder", "give --coverage a file")
    check_budget(budget)
    days_kept()


def _metadata(pairs: Words) -> dict[str, object]:
    for pair in pairs or []:
        if "=" not in pair:
            raise InputError(f"--meta '{pair[:40]}' has no value", "write KEY=VALUE")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs or [])}


def _obtain(files: list[str], command: Words, human: bool) -> "Run":
    if command is not None:
        from lean_log.runs.command import run_command

        if files or not command:
            raise InputError("give files, or a command after --", "for example: l-log test -- pytest")
        is_watched = human and sys.stderr.isatty()
        with console(stderr=True).status("Running the tests") if is_watched else nullcontext():
            return run_command(command)
    from lean_log.runs.reading import read_files

    if not files and sys.stdin.isatty():
        raise InputError("there is no test output to read", "name a file, or run: l-log test -- COMMAND")
    return read_files(files or ["-"])


def _show(report: "Report", form: str, budget: int | None, human: bool, metadata: dict[str, object]) -> None:
    if human:
        from lean_log.render.runs.human import report_view

        console().print(report_view(report))
    elif form == "text":
        from lean_log.render.runs.text import lean_text

        write(lean_text(report, budget))
    else:
        from lean_log.render.machine import json_line
        from lean_log.runs.documents import compact, full, reporter

        short = reporter if form == "reporter" else compact
        write(json_line(full(report, metadata) if form == "full" else short(report)))
