"""Between test runs and the log: the last red run for `add`, and entries about a failure seen before."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from lean_log.model.errors import InputError, LeanLogError
from lean_log.model.schema import SHORT_ID_LENGTH
from lean_log.recall.english import STOP_WORDS
from lean_log.runs.lines import clipped, plural
from lean_log.runs.model import CUT_OFF, NO_TESTS, UNRECOGNISED, is_assertion
from lean_log.store.places import cache_folder, path_key

if TYPE_CHECKING:
    from lean_log.model.entry import Entry
    from lean_log.runs.causes import Cause
    from lean_log.runs.report import Report, Search

_MOST_CAUSES = 10
_MOST_NAMES = 4
_MOST_FILES = 20
_MOST_WORDS = 16
# So many words of a message identify it without help.
_TELLING = 3
_TELLING_VALUE = 12


def _last_red(root: Path) -> Path:
    return cache_folder() / "runs" / f"{path_key(root)}.json"


def remember(report: Report) -> None:
    """Keep a red run for `last_red_fields`. Input that was no test run does not displace one."""
    if report.run.ok or not (report.run.runner or report.run.exit_code):
        return
    lines = [_problem_line(cause) for cause in report.causes[:_MOST_CAUSES]] or [", ".join(report.counts)]
    if more := report.causes[_MOST_CAUSES:]:
        lines.append(f"and {plural(len(more), 'more cause')}")
    origins = [cause.origin.file for cause in report.causes if cause.origin]
    named = dict.fromkeys([*origins, *(finding.failure.file for finding in report.findings)])
    files = [report.project.from_root(file) for file in named if file]
    files = [file for file in files if not re.match(r"/|\.\./|\w:/", file) and "," not in file]
    path = _last_red(report.project.root)
    path.parent.mkdir(parents=True, exist_ok=True)
    fields = {"problem": "\n".join(lines), "files": ",".join(files[:_MOST_FILES])}
    # Runs of one project may end at the same moment.
    scratch = path.with_suffix(f".{os.getpid()}.tmp")
    scratch.write_text(json.dumps(fields), "utf-8")
    scratch.replace(path)


def _problem_line(cause: Cause) -> str:
    names = [clipped(finding.short_name, 100) for finding in cause.findings[:_MOST_NAMES]]
    more = len(cause.findings) - len(names)
    place = f" at {cause.origin.place}" if cause.origin else ""
    said = clipped(" ".join(cause.headline.split()), 240)
    return f"{said}{place} ({', '.join(names)}{f' and {more} more' * bool(more)})"


def last_red_fields(root: Path) -> dict[str, str]:
    """`problem` and `files` for an entry about the project's last red run."""
    try:
        return dict(json.loads(_last_red(root).read_bytes()))
    except (OSError, ValueError):
        raise InputError("no red test run is known here", "run l-log test first, or give --problem") from None


def recall(report: Report, search: Search) -> None:
    """Give each of the first causes the newest entry about it, a solved one if there is any."""
    for cause in report.causes[:_MOST_CAUSES]:
        if cause.first.failure.type in (CUT_OFF, NO_TESTS, UNRECOGNISED):
            continue
        sign = _Signature(cause)
        try:
            entries = [entry for query in sign.queries() for entry in search(query) if sign.fits(entry)]
        except LeanLogError as error:
            report.notes.append(f"the log was not searched: {error}")
            return
        if entries:
            best = max(
                entries, key=lambda entry: (bool(entry.solution), entry["created-at"], entry.index or 0)
            )
            cause.logged = (best.id[:SHORT_ID_LENGTH], best.solution)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class _Signature:
    """What an entry has to say to be about a cause. A wrong match costs more than a missed one."""

    def __init__(self, cause: Cause) -> None:
        failure = cause.first.failure
        line = re.sub(r"0x[0-9a-f]+|\d{4,}", "", cause.first.message.partition("\n")[0][:200])
        self._said = [word for word in dict.fromkeys(_words(line)) if word not in STOP_WORDS][:_MOST_WORDS]
        self._quoted = set(_words(" ".join(re.findall(r"""(?<!\w)["'`]([^"'`]+)["'`]""", line)))) & {
            *self._said
        }
        self._type = _words(failure.type.rpartition(".")[2]) if failure.type != "Error" else []
        self._names = [" ".join(_words(finding.short_name)) for finding in cause.findings[:_MOST_NAMES]]
        self._files = {file.rpartition("/")[2] for finding in cause.findings[:50] for file in finding.files}
        actual = cause.first.values.actual.strip("'\"") if cause.first.values else ""
        # A long wrong value identifies a failure as well as its test's name does.
        self._wrong_value = actual if len(actual) >= _TELLING_VALUE else ""
        self._has_values = cause.first.values is not None or is_assertion(failure)
        # Any test can say these, so only its name tells one from another.
        self._needs_name = self._has_values or not self._said or bool(re.search(r"(?i)timed? ?out", line))

    def queries(self) -> list[str]:
        if self._needs_name:
            return [name for name in (*self._names[:2], self._wrong_value[:200]) if name]
        return [" ".join(self._said + self._type * (len(self._said) < _TELLING))]

    def fits(self, entry: Entry) -> bool:
        # `add --from-tests` gives each cause a line.
        lines = [f"{entry.name} {line} {entry.cause}" for line in entry.problem.split("\\n")]
        is_near = any(file in f"{entry.problem} {entry['files']}" for file in self._files)
        return any(
            self._fits_line(line, is_near, is_elsewhere=bool(entry.files) and not is_near) for line in lines
        )

    def _fits_line(self, line: str, is_near: bool, *, is_elsewhere: bool) -> bool:
        words = _words(line)
        spaced = f" {' '.join(words)} "
        has_name = any(
            f" {name} " in spaced and (" " in name or len(name) > 9 or is_near) for name in self._names
        )
        has_name = has_name or bool(self._wrong_value and self._wrong_value in line)
        found = set(self._said).intersection(words)
        has_message = len(found) >= 0.8 * len(self._said) and self._quoted <= found
        if self._needs_name:
            # The same test can fail again for another reason.
            crashed = re.search(r"\b(?!Assertion)[A-Z]\w+(?:Error|Exception)\b|\bpanic\b", line)
            return has_name and (not crashed if self._has_values else has_message)
        has_type = bool(self._type) and set(self._type) <= set(words)
        return has_message and (len(found) >= _TELLING or has_name or (has_type and not is_elsewhere))
