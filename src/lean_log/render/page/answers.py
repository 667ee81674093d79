"""The viewer's answers as JSON. They are internal to the page; `embedded.js` gives the same shapes."""

from lean_log.model.browsing import Archive, CardPage, EntryPage, GraphPage, Matches, Neighbours, Overview
from lean_log.render.page.diffs import HIGHLIGHTED_BYTES, diff_json
from lean_log.render.page.shapes import Json, card_json, headline, whole

_HIGHLIGHTED_BYTES_A_PAGE = 25 * HIGHLIGHTED_BYTES


def _matches(matches: Matches) -> Json:
    return {"matching": matches.total, "isCut": matches.is_cut, "areClosest": matches.are_closest}


def _neighbours(shown: Neighbours) -> Json:
    return {"nodes": list(map(headline, shown.entries)), "edges": shown.edges, "missing": shown.missing}


def cards_json(page: CardPage) -> Json:
    return _matches(page.matches) | {"entries": list(map(card_json, page.cards))}


def entry_json(page: EntryPage) -> Json:
    return _neighbours(page.neighbours) | {
        "entry": whole(page.card),
        "newer": page.newer,
        "older": page.older,
    }


def graph_json(page: GraphPage) -> Json:
    return _matches(page.matches) | _neighbours(page.shown) | {"focus": page.focus}


def overview_json(overview: Overview) -> Json:
    return {
        "matching": overview.matches.total,
        "areClosest": overview.matches.are_closest,
        "first": min(overview.times, default=None),
        "last": max(overview.times, default=None),
        "undated": overview.matches.total - len(overview.times),
        "open": overview.open_count,
        "openEntries": list(map(headline, overview.open_entries)),
        **{group: commonest._asdict() for group, commonest in overview.commonest.items()},
    }


def archive_json(archive: Archive) -> Json:
    inside = {card.entry.id for card in archive.cards}
    entries = []
    highlighted_bytes = 0
    for card in archive.cards:
        shown = whole(card)
        if card.solver and card.solver.id not in inside:
            shown["solvedBy"]["name"] = None
        if (patch := archive.diffs.get(card.entry.id)) is not None:
            shown["diff"] = diff_json(patch, highlight=highlighted_bytes < _HIGHLIGHTED_BYTES_A_PAGE)
            highlighted_bytes += min(len(patch), HIGHLIGHTED_BYTES)
        entries.append(shown)
    return {"name": archive.name, "entries": entries, "edges": archive.edges, "missing": archive.missing}
