"""The `Log` that the CLI, the hooks, the MCP server and the viewer use.

It adds the calls that only they need, which are no part of the public API and may change.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lean_log.log import Log, StrPath, open_as
from lean_log.model.problems import ignore, no_progress
from lean_log.model.schema import POSITION
from lean_log.store.diffs import DiffFolder

if TYPE_CHECKING:
    from lean_log.model.filters import Filter
    from lean_log.model.hits import Context
    from lean_log.model.origins import Explanation
    from lean_log.model.outcomes import Synced
    from lean_log.model.review import Review
    from lean_log.recall.browsing.browse import Browser as Browser
    from lean_log.runs.pipeline import Tests


def open_front(
    path: StrPath | None = None,
    *,
    cwd: StrPath | None = None,
    on_note: Callable[[str], None] = ignore,
    on_progress: Callable[[int, int], None] = no_progress,
    wait: bool = True,
) -> FrontLog:
    """Like `open_log`."""
    return open_as(FrontLog, path, cwd, on_note, on_progress, wait)


class FrontLog(Log):
    def own_columns(self) -> list[str]:
        """The names in the header that are none of the standard 16."""
        with self._source.quiet().read() as log:
            return [name for name in log.head.layout.columns if name not in POSITION] if log.head else []

    def explain(self, place: str, *, limit: int | None = None, commits: bool = True) -> Explanation:
        """What `why` shows for `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`."""
        from lean_log.recall.origins.why import explain

        return explain(self._source, place, limit, commits=commits)

    def about_edit(self, file: Path, replacements: Sequence[tuple[str, str]]) -> Context:
        """The entries behind replaced texts, and the file's warnings."""
        from lean_log.recall.edits import about_edit

        return about_edit(self._source, file, replacements)

    def about_error(self, output: str) -> Context:
        """The fixes and dead ends for the errors in a command's output."""
        from lean_log.recall.fixes import about_error

        def logged_ids() -> list[str]:
            return [cause.logged.id for cause in self.tests().explain(output).causes if cause.logged]

        return about_error(self._source.quiet(), output, logged_ids)

    def review(self, revisions: str | None = None, where: Filter | None = None) -> Review:
        """What `report` tells of a range such as `main..HEAD`, or a period."""
        from lean_log.recall.review import review

        return review(self._source, revisions, where)

    def unlogged_files(self, since: float = 0) -> list[str]:
        """The files that the next `add` would record, of those changed after the Unix time `since`."""
        from lean_log.record.capture.unlogged import unlogged_files

        return unlogged_files(self.repository, self.path, since, self._source.wait) if self.repository else []

    def sync_unattended(self) -> Synced | None:
        """A hook's sync of a shared log. A failure is a note."""
        sharing = self._sharing()
        if not (self.repository and sharing and sharing.hooks_sync):
            return None
        from lean_log.record.syncing.sync import sync_unattended

        return sync_unattended(self.repository, sharing, self._source.note)

    def tests(self) -> Tests:
        """Runs test commands, and reads their output."""
        from lean_log.runs.pipeline import Tests

        return Tests(self._source.quiet())

    def browse(self, dropped: tuple[str, bytes] | None = None) -> Browser:
        """The viewer's questions, of this log or of a file's name and bytes."""
        from lean_log.index.source import MemorySource
        from lean_log.recall.browsing.browse import Browser

        if dropped:
            return Browser(MemorySource(*dropped, self._source.note), None)
        return Browser(self._source, DiffFolder(self.path))
