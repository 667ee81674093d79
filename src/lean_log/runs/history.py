"""Earlier runs of a project, in SQLite beside the other caches."""

import hashlib
import os
import sqlite3
import time
from array import array
from bisect import bisect_left
from collections.abc import Collection
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from lean_log.model.errors import InputError
from lean_log.runs.causes import shape, with_type
from lean_log.runs.code_state import code_state
from lean_log.runs.findings import Finding
from lean_log.runs.last_red import remember
from lean_log.runs.model import Failure, identity
from lean_log.runs.report import Report
from lean_log.store.places import cache_folder, path_key

DAYS_VARIABLE = "LLM_LOG_HISTORY_DAYS"
_MOST_SIMILAR = 5
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, time REAL, code TEXT, size TEXT, passes BLOB);
-- Most runs pass the same tests as the one before, so each such set is kept once.
CREATE TABLE IF NOT EXISTS passes (digest BLOB PRIMARY KEY, tests BLOB);
CREATE TABLE IF NOT EXISTS failures (run INTEGER, test TEXT, name TEXT, pattern TEXT);
CREATE INDEX IF NOT EXISTS by_test ON failures (test);
CREATE INDEX IF NOT EXISTS by_pattern ON failures (pattern);
CREATE INDEX IF NOT EXISTS by_run ON failures (run);
"""


class _Past(NamedTuple):
    id: int
    time: float
    code: str
    size: str
    passes: "array[int]"


def days_kept() -> float:
    given = os.environ.get(DAYS_VARIABLE, "").strip() or "30"
    if not (given.isascii() and given.replace(".", "", 1).isdigit()):
        raise InputError(f"{DAYS_VARIABLE} is '{given[:40]}'", "set it to a number of days, or 0 for none")
    return float(given)


def keep(report: Report, outputs: Collection[Path], *, look_back: bool) -> None:
    """Record the run that was read from `outputs`. With `look_back`, fill the `history` detail."""
    try:
        remember(report)
        if report.run.runner:
            _record_or_restart(report, code_state(report.project.root, outputs), look_back)
    except OSError as error:
        report.notes.append(f"the run was not recorded: {error}")


def _record_or_restart(report: Report, code: str, look_back: bool) -> None:
    path = cache_folder() / "runs" / f"{path_key(report.project.root)}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        _record(path, report, code, look_back)
    except sqlite3.OperationalError as error:
        report.notes.append(f"the run was not added to the history: {error}")
    except sqlite3.DatabaseError:
        report.notes.append("the history was damaged, and starts again")
        path.unlink()
        _record(path, report, code, look_back)


def _record(path: Path, report: Report, code: str, look_back: bool) -> None:
    run, now = report.run, time.time()
    # An empty set means that the output names no passed test, so "none passed" needs a member.
    passes = array("Q", [0] if run.passed == 0 else sorted(run.passes)).tobytes()
    digest = hashlib.sha256(passes).digest()
    size = "" if run.passed is None else f"{run.runner} {run.passed + run.failed} {run.skipped}"
    with closing(sqlite3.connect(path, timeout=10)) as db, db:
        db.executescript(f"PRAGMA synchronous=OFF; BEGIN IMMEDIATE; {_SCHEMA}")
        db.execute("INSERT OR IGNORE INTO passes VALUES (?, ?)", (digest, passes))
        number = db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)", (now, code, size, digest)).lastrowid
        rows = (
            (number, _key(original), _storable(finding.failure.name), _pattern(finding))
            for original, finding in zip(run.failures, report.findings, strict=True)
        )
        db.executemany("INSERT INTO failures VALUES (?, ?, ?, ?)", rows)
        _forget(db, now - days_kept() * 86400, before=number)
        if look_back:
            _look_back(db, report)
        if not days_kept():
            _forget(db, float("inf"))


def _forget(db: sqlite3.Connection, until: float, before: int | None = None) -> None:
    if db.execute("DELETE FROM runs WHERE time <= ? AND id IS NOT ?", (until, before)).rowcount:
        db.execute("DELETE FROM failures WHERE run NOT IN (SELECT id FROM runs)")
        db.execute("DELETE FROM passes WHERE digest NOT IN (SELECT passes FROM runs)")


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _key(failure: Failure) -> str:
    return str(identity(failure.suite, failure.name))


def _pattern(finding: Finding) -> str:
    """Equal for similar failures. Mismatches are similar only on one line."""
    place = finding.failure.origin.place if finding.failure.origin else finding.failure.name
    return _storable(
        place if finding.values or not finding.message else with_type(finding, shape(finding.message))
    )


def _look_back(db: sqlite3.Connection, report: Report) -> None:
    passes = {digest: array("Q", tests) for digest, tests in db.execute("SELECT * FROM passes")}
    runs = [_Past(*row[:4], passes[row[4]]) for row in db.execute("SELECT * FROM runs ORDER BY id")]  # type: ignore[call-arg]
    failing = {finding.failure.name for finding in report.findings}
    similar: dict[str, list[str]] = {}
    for original, finding in zip(report.run.failures, report.findings, strict=True):
        pattern = _pattern(finding)
        if pattern not in similar:
            sql = "SELECT name FROM failures WHERE pattern = ? GROUP BY name ORDER BY max(run) DESC"
            similar[pattern] = [name for (name,) in db.execute(sql, [pattern]) if name not in failing]
        failed_in = {
            run for (run,) in db.execute("SELECT run FROM failures WHERE test = ?", [_key(original)])
        }
        finding.details["history"] = _outcomes(original, runs, failed_in)
        finding.details["history"]["similar"] = similar[pattern][:_MOST_SIMILAR]


def _outcomes(failure: Failure, runs: list[_Past], failed_in: set[int]) -> dict[str, Any]:
    marks = (identity(failure.suite, failure.name), identity(failure.suite, ""))
    red = [run for run in runs if run.id in failed_in]
    sizes = {run.size for run in red} - {""}
    # Output that names no passed test still shows a pass, if just as many tests ran as when this one failed.
    green = [
        run
        for run in runs
        if run.id not in failed_in
        and (any(_holds(run.passes, mark) for mark in marks) if run.passes else run.size in sizes)
    ]
    last = datetime.fromtimestamp(green[-1].time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if green else None
    is_flaky = bool({run.code for run in red} & {run.code for run in green} - {""})
    return {"lastPassed": last, "failures": len(red), "runs": len(red) + len(green), "flaky": is_flaky}


def _holds(tests: "array[int]", test: int) -> bool:
    at = bisect_left(tests, test)
    return at < len(tests) and tests[at] == test
