"""From a run to its report: its failures, grouped by cause."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lean_log.model.errors import InputError
from lean_log.runs.causes import Cause, group_by_cause
from lean_log.runs.findings import Finding, finding_of
from lean_log.runs.lines import plural
from lean_log.runs.model import Run
from lean_log.runs.project import Project

DETAILS = ("code", "diff", "stack", "history", "causes", "coverage", "links")


@dataclass
class Report:
    run: Run
    project: Project
    findings: list[Finding]
    causes: list[Cause]
    # Why a detail is missing.
    notes: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return "PASS" if self.run.ok else "FAIL"

    @property
    def counts(self) -> list[str]:
        """Only those that the output holds, failures first."""
        run = self.run
        errors = sum(failure.is_error for failure in run.failures)
        counts = [f"{run.failed - errors} failed"] * (run.failed > errors)
        counts += [plural(errors, "error")] * bool(errors)
        counts += [f"{run.passed} passed"] * (run.passed is not None)
        others = {"skipped": run.skipped, **run.others}
        return counts + [f"{count} {word}" for word, count in others.items() if count]


def detail_names(given: Iterable[str]) -> frozenset[str]:
    names = {name for words in given for name in words.lower().replace(",", " ").replace(";", " ").split()}
    if unknown := sorted(names - {*DETAILS, "all"}):
        raise InputError(f"unknown detail '{unknown[0][:40]}'", f"choose from {', '.join(DETAILS)} and all")
    return frozenset(DETAILS if "all" in names else names)


def build_report(run: Run, root: Path, cwd: Path) -> Report:
    project = Project(root, cwd, run)
    findings = [finding_of(failure, project) for failure in run.failures]
    return Report(run, project, findings, group_by_cause(findings))
