"""The data inside an exported page."""

from collections.abc import Container
from os.path import commonprefix

from lean_log.model.browsing import LEADS, TOP, Archive, Card, Stem
from lean_log.render.page.answers import links_json
from lean_log.render.page.diffs import HIGHLIGHTED_BYTES, diff_json
from lean_log.render.page.shapes import Json, whole
from lean_log.render.page.shell import path_argument

_HIGHLIGHTED_BYTES_A_PAGE = 25 * HIGHLIGHTED_BYTES


def archive_json(archive: Archive) -> Json:
    return links_json(archive.edges, archive.missing) | {
        "name": archive.name,
        "isMissing": archive.is_missing,
        "entries": _entries(archive),
        "pinned": archive.pinned,
        "files": [(path, path_argument(path), rows) for path, rows in archive.behind_files.items()],
        "labels": {group: [label._asdict() for label in labels] for group, labels in archive.labels.items()},
        "stems": list(map(_stem, archive.stems)),
        "most": {"top": TOP, "leads": LEADS},
    }


def _entries(archive: Archive) -> list[Json]:
    exported = {card.entry.id for card in archive.cards}
    entries = []
    highlighted_bytes = 0
    for card in archive.cards:
        shown = _naming_only(exported, card)
        if (patch := archive.diffs.get(card.entry.id)) is not None:
            shown["diff"] = diff_json(patch, highlight=highlighted_bytes < _HIGHLIGHTED_BYTES_A_PAGE)
            highlighted_bytes += min(len(patch), HIGHLIGHTED_BYTES)
        entries.append(shown)
    return entries


def _naming_only(exported: Container[str], card: Card) -> Json:
    shown = whole(card)
    for other in (shown["solvedBy"], shown["removedBy"], *shown["successors"]):
        if other and other["id"] not in exported:
            other["name"] = None
    return shown


def _stem(stem: Stem) -> tuple[str, str, list[int], list[float]]:
    """Compactly, as there are thousands: the start that its forms share, their endings, rows and scores."""
    start = commonprefix(stem.forms)  # noqa: RUF071 (words, not paths)
    endings = " ".join(form.removeprefix(start) for form in stem.forms)
    return start, endings, list(stem.scores), [float(f"{score:.3g}") for score in stem.scores.values()]
