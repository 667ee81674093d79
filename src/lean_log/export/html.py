"""The viewer as one file, with its entries and their diffs inside."""

from lean_log.index.entries import IN_LIST, Index
from lean_log.log import Log, ask_index
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter
from lean_log.recall.browse import edges_at, in_time_order, numbers_of
from lean_log.render.page.diffs import HIGHLIGHTED_BYTES, diff_json
from lean_log.render.page.document import build_page
from lean_log.render.page.shapes import Json, whole
from lean_log.store.diffs import DiffFolder

# A browser cannot parse much over 500 MB of JSON, and text grows on its way into the page.
MAX_EXPORTED_BYTES = 100 * 2**20
_HIGHLIGHTED_BYTES = 25 * HIGHLIGHTED_BYTES


def export_html(log: Log, where: Filter) -> tuple[str, int]:
    """The page and its number of entries. Of those that `where` leaves out it holds only linked ids."""
    data = ask_index(log, lambda index: _everything(log, index, where))
    return build_page(data).html, len(data["entries"])


def _everything(log: Log, index: Index, where: Filter) -> Json:
    numbers = in_time_order(index, list(index.matching(where))) if where else index.by_time()
    _refuse_too_much(log, index, numbers)
    entries: dict[str, Json] = {}
    diff_bytes = 0
    for entry in index.entries(numbers):
        patch = log.diff(entry)
        entries[entry.id] = shown = whole(index, entry, has_diff=patch is not None)
        if patch is not None:
            shown["diff"] = diff_json(patch, highlight=diff_bytes < _HIGHLIGHTED_BYTES)
            diff_bytes += min(len(patch), HIGHLIGHTED_BYTES)
    for shown in entries.values():
        if shown["solvedBy"] and shown["solvedBy"]["id"] not in entries:
            shown["solvedBy"]["name"] = None
    edges = [
        edge
        for edge in edges_at(index, numbers)
        if not edge.is_inferred or (edge.cause in entries and edge.effect in entries)
    ]
    outside = {end for edge in edges for end in edge[:2]} - entries.keys()
    return {
        "name": log.path.name,
        "entries": list(entries.values()),
        "edges": edges,
        "missing": sorted(outside - numbers_of(index, list(outside)).keys()),
    }


def _refuse_too_much(log: Log, index: Index, numbers: list[int]) -> None:
    diffs = DiffFolder(log.path)
    chosen = numbers_of(index, diffs.ids()).items()
    wanted = set(numbers)
    size = index.column(f"SELECT total(stop - start) FROM entries WHERE n {IN_LIST}", numbers)[0]
    size += sum(diffs.path(name).stat().st_size for name, n in chosen if n in wanted and diffs.has(name))
    if size > MAX_EXPORTED_BYTES:
        raise InputError(
            "these entries and their diffs are over the limit of 100 MB for one page",
            "export fewer with --since, --tag or --file, or use: l-log web",
        )
