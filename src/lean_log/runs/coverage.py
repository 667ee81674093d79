"""The `coverage` detail: which functions ran in the files of each failure."""

from pathlib import Path

from lean_log.model.errors import InputError
from lean_log.runs.formats.coverage import USUAL_NAMES, concerns, functions_that_ran
from lean_log.runs.report import Report


def add_coverage(report: Report, given: Path | None) -> None:
    project = report.project
    usual = [path for name in USUAL_NAMES if (path := project.file(name))]
    path = given or max(usual, key=lambda path: path.stat().st_mtime, default=None)
    if path is None:
        raise InputError("there is no coverage report", "write one, and name it with --coverage FILE")
    ran = functions_that_ran(path, project)
    known: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for finding in report.findings:
        files = tuple(finding.files)
        if files not in known:
            known[files] = {file: names for file, names in ran.items() if names and concerns(file, files)}
        if known[files]:
            finding.details["coverage"] = known[files]
    if not any(known.values()):
        raise InputError(f"{path.name} shows no function of the failures' files", "measure those files")
