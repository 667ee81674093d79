"""The answers behind `/api/<name>`. They are internal to the viewer; `embedded.js` mirrors them."""

from collections.abc import Callable

from starlette.datastructures import QueryParams

from lean_log.index.entries import Index
from lean_log.model.entry import Entry
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter, fold
from lean_log.recall import browse
from lean_log.render.page.diffs import diff_json
from lean_log.render.page.shapes import Json, card, headline, whole
from lean_log.web import overview as counts
from lean_log.web.sources import Source

_MOST_A_PAGE = 1000
_MOST_NEIGHBOURS = 500


def _number(asked: QueryParams, name: str, default: int, most: int = 10**9) -> int:
    text = asked.get(name) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 11 and int(text) <= most):
        raise InputError(f"{name} cannot be '{text[:60]}'", f"give a whole number from 0 to {most}")
    return int(text)


def _by_agent(name: str) -> Filter:
    where = Filter()
    # Set apart, because `Filter` would split a name at its commas.
    where.agents = frozenset([fold(name)])
    return where


def _selection(asked: QueryParams) -> browse.Selection:
    filters = [Filter(tags=tag) for tag in asked.getlist("tag")]
    filters += [Filter(files=path) for path in asked.getlist("file")]
    filters += map(_by_agent, filter(None, asked.getlist("agent")))
    since, until = asked.get("since"), asked.get("until")
    return browse.Selection(
        asked.get("q", "").strip(),
        filters,
        browse.moment(since) if since else None,
        browse.moment(until, end_of_day=True) if until else None,
        bool(asked.get("open")),
    )


def _named(index: Index, reference: str) -> tuple[int, Entry]:
    """An id comes first: the page links by id, and ids can look like indexes."""
    n = index.number(reference)
    found = index.get(reference) if n is None else index.entry(n)
    return found.index or 0, found


def _has_diff(source: Source, entry: Entry) -> bool:
    return source.diffs is not None and source.diffs.has(entry.id)


def _counted(page: browse.Page) -> Json:
    return {"matching": page.matching, "isCut": page.is_cut, "areClosest": page.are_closest}


def entries(source: Source, asked: QueryParams, index: Index) -> Json:
    orders: dict[str | None, browse.Order] = {"newest": "newest", "oldest": "oldest"}
    offset, limit = _number(asked, "offset", 0), _number(asked, "limit", 30, _MOST_A_PAGE)
    page = browse.page(index, _selection(asked), orders.get(asked.get("order"), "best"), offset, limit)
    cards = [card(index, found, has_diff=_has_diff(source, found)) for found in index.entries(page.numbers)]
    return _counted(page) | {"entries": cards}


def entry(source: Source, asked: QueryParams, index: Index) -> Json:
    n, found = _named(index, asked.get("id", ""))
    edges = browse.edges_at(index, [n])
    ends = list(dict.fromkeys(end for edge in edges for end in edge[:2]))
    known = browse.numbers_of(index, ends)
    nearest = [known[end] for end in ends if end in known][:_MOST_NEIGHBOURS]
    return {
        "entry": whole(index, found, has_diff=_has_diff(source, found)),
        "nodes": [headline(index, other) for other in index.entries(nearest)],
        "edges": edges,
        "missing": [end for end in ends if end not in known],
        "newer": browse.beside(index, n, newer=True),
        "older": browse.beside(index, n, newer=False),
    }


def diff(source: Source, asked: QueryParams, index: Index) -> Json:
    _, found = _named(index, asked.get("id", ""))
    return diff_json((source.diffs and source.diffs.read(found.id)) or b"")


def graph(source: Source, asked: QueryParams, index: Index) -> Json:
    inferred, limit = asked.get("inferred") != "0", _number(asked, "limit", 200, _MOST_A_PAGE)
    focus = None
    if reference := asked.get("focus"):
        n, found = _named(index, reference)
        focus = found.id
        depth = _number(asked, "depth", 0, _MOST_A_PAGE) or None
        page = browse.neighbourhood(index, n, depth, limit, inferred=inferred)
    else:
        page = browse.page(index, _selection(asked), "newest", _number(asked, "offset", 0), limit)
    edges = browse.edges_at(index, page.numbers, inferred=inferred)
    ends = {end for edge in edges for end in edge[:2]}
    return _counted(page) | {
        "focus": focus,
        "nodes": [headline(index, found) for found in index.entries(page.numbers)],
        "edges": edges,
        "missing": sorted(ends - browse.numbers_of(index, list(ends)).keys()),
    }


def overview(source: Source, asked: QueryParams, index: Index) -> Json:
    return counts.overview(index, _selection(asked))


def activity(source: Source, asked: QueryParams, index: Index) -> Json:
    starts = [browse.moment(start) for start in asked.getlist("start")]
    return {"counts": counts.activity(index, _selection(asked), starts)}


ANSWERS: dict[str, Callable[[Source, QueryParams, Index], Json]] = {
    answer.__name__: answer for answer in (entries, entry, diff, graph, overview, activity)
}
