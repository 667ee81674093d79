"""From a test command, or its output, to a report with all that was asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lean_log.index.source import Source
from lean_log.model.errors import InputError
from lean_log.runs.history import days_kept, keep
from lean_log.runs.last_red import last_red_fields
from lean_log.runs.model import Run
from lean_log.runs.report import Report, build_report, detail_names
from lean_log.store.places import repository_root


class Tests:
    """The project's test runs. `details` are the names that `--with` takes."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._root = repository_root(source.cwd) or source.cwd

    def run(
        self, command: Sequence[str], details: Iterable[str] = (), coverage: Path | None = None
    ) -> Report:
        from lean_log.runs.command import run_command

        wanted = _wanted(details, coverage)
        return self._record(run_command(list(command)), [], wanted, coverage)

    def read(self, files: Sequence[str], details: Iterable[str] = (), coverage: Path | None = None) -> Report:
        """`-` is stdin."""
        from lean_log.runs.reading import read_files

        wanted = _wanted(details, coverage)
        outputs = [Path(name).resolve() for name in files if name != "-"]
        return self._record(read_files(list(files)), outputs, wanted, coverage)

    def explain(self, output: str) -> Report:
        """Nothing is run or recorded."""
        from lean_log.runs.reading import read_text

        return self._report(read_text(output))

    def last_red_fields(self) -> dict[str, str]:
        """`problem` and `files` for an entry about the last red run."""
        return last_red_fields(self._root)

    def _report(self, run: Run) -> Report:
        report = build_report(run, self._root, self._source.cwd)
        if report.findings:
            from lean_log.runs.logged import add_logged

            add_logged(report, self._source)
        return report

    def _record(self, run: Run, outputs: list[Path], wanted: frozenset[str], coverage: Path | None) -> Report:
        report = self._report(run)
        keep(report, outputs, look_back="history" in wanted)
        if wanted:
            from lean_log.runs.details import add_details

            add_details(report, wanted, coverage)
        return report


def _wanted(details: Iterable[str], coverage: Path | None) -> frozenset[str]:
    """Refuses bad options before the tests run, which may take long."""
    days_kept()
    if coverage is None:
        return detail_names(details)
    if coverage.is_dir():
        raise InputError(f"{coverage} is a folder", "give --coverage a file")
    return detail_names([*details, "coverage"])
