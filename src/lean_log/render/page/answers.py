"""The viewer's answers as JSON. They are internal to the page; `embedded.js` gives the same shapes."""

from collections.abc import Sequence

from lean_log.model.browsing import (
    CardPage,
    EntryPage,
    FilePage,
    FileText,
    GraphPage,
    Leads,
    Matches,
    Neighbours,
    Overview,
    Shortlist,
)
from lean_log.model.graph import Edge
from lean_log.render.page.diffs import HIGHLIGHTED_BYTES
from lean_log.render.page.highlight import highlighted, lexer_for
from lean_log.render.page.shapes import Json, card_json, headline, whole
from lean_log.render.page.shell import path_argument
from lean_log.render.text import visible


def _matches(matches: Matches) -> Json:
    return {
        "matching": matches.total,
        "isCut": matches.is_cut,
        "areClosest": matches.are_closest,
        "forms": matches.forms,
    }


def links_json(edges: Sequence[Edge], missing: list[str]) -> Json:
    return {
        "edges": [edge for edge in edges if edge.kind != "replaces"],
        "replacements": [edge[:2] for edge in edges if edge.kind == "replaces"],
        "missing": missing,
    }


def _neighbours(shown: Neighbours) -> Json:
    return {"nodes": list(map(headline, shown.cards))} | links_json(shown.edges, shown.missing)


def _shortlist(shortlist: Shortlist) -> Json:
    return {"total": shortlist.total, "entries": list(map(headline, shortlist.cards))}


def cards_json(page: CardPage) -> Json:
    return _matches(page.matches) | {"entries": list(map(card_json, page.cards))}


def leads_json(leads: Leads) -> Json:
    return {"pinned": _shortlist(leads.pinned), "open": _shortlist(leads.open)}


def entry_json(page: EntryPage) -> Json:
    return _neighbours(page.neighbours) | {
        "entry": whole(page.card),
        "newer": page.newer,
        "older": page.older,
    }


def file_json(page: FilePage) -> Json:
    return _shortlist(page.behind) | {"path": page.path, "argument": path_argument(page.path)}


def lines_json(text: FileText) -> Json:
    """A run is its first line, its last, and its writer's place in `writers`."""
    places = {card.entry: place for place, card in enumerate(text.writers)}
    is_short = sum(map(len, text.lines)) <= HIGHLIGHTED_BYTES
    lexer = lexer_for(text.path.rpartition("/")[2]) if is_short else None
    return {
        "lines": highlighted(list(map(visible, text.lines)), lexer),
        "runs": [(first, last, writer and places[writer]) for first, last, writer in text.runs],
        "writers": list(map(headline, text.writers)),
    }


def graph_json(page: GraphPage) -> Json:
    return _matches(page.matches) | _neighbours(page.shown) | {"focus": page.focus, "offset": page.offset}


def overview_json(overview: Overview) -> Json:
    return {
        "matching": overview.matches.total,
        "areClosest": overview.matches.are_closest,
        "first": min(overview.times, default=None),
        "last": max(overview.times, default=None),
        "undated": overview.matches.total - len(overview.times),
        "states": overview.states,
        "open": overview.open.total,
        "openEntries": list(map(headline, overview.open.cards)),
        **{group: commonest._asdict() for group, commonest in overview.commonest.items()},
    }
