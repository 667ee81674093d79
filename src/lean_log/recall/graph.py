"""The cause graph: stated links, read from either end, and "follows" edges inferred from shared files."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lean_log.index.entries import OPAQUE_ID, Index
from lean_log.model.schema import SHORT_ID_LENGTH

Direction = Literal["cause", "effect"]
BOTH: tuple[Direction, ...] = ("cause", "effect")


class Node(NamedTuple):
    """`position` is the entry's index, or None for an id that a link names and the log lacks."""

    id: str
    name: str
    time: str
    position: int | None
    short_id: str


class Edge(NamedTuple):
    """`shared_file` is empty for a stated link."""

    cause: str
    effect: str
    shared_file: str = ""

    @property
    def is_inferred(self) -> bool:
        return bool(self.shared_file)


class Step(NamedTuple):
    """`node` is a cause or an effect of `origin`, `depth` edges from where the walk began."""

    relation: Direction
    depth: int
    node: Node
    origin: str
    edge: Edge


class Graph(NamedTuple):
    nodes: dict[str, Node]
    edges: list[Edge]

    def cycles(self) -> list[list[str]]:
        """Each group of entries whose stated links lead back to themselves."""
        stated = [edge for edge in self.edges if not edge.is_inferred]
        loops = {edge.cause for edge in stated if edge.cause == edge.effect}
        return [group for group in _strong_components(stated) if len(group) > 1 or group[0] in loops]


class Walk(NamedTuple):
    """The steps from `start`, and the part of the graph that they cover."""

    start: Node
    steps: list[Step]
    graph: Graph


def node(index: Index, entry_id: str) -> Node:
    row = index.db.execute("SELECT id, name, time, n FROM entries WHERE id = ?", [entry_id]).fetchone()
    return Node._make((*row, index.short_id(entry_id))) if row else _missing(entry_id)


def _missing(entry_id: str) -> Node:
    return Node(entry_id, "", "", None, entry_id)


def whole(index: Index, *, inferred: bool = True) -> Graph:
    rows = index.db.execute("SELECT id, name, time, n FROM entries ORDER BY n").fetchall()
    starts = Counter(row[0][:SHORT_ID_LENGTH] for row in rows)
    nodes: dict[str, Node] = {}
    for entry_id, name, time, n in rows:
        # Asking the index is slow, and only needed where two ids start alike.
        start = entry_id[:SHORT_ID_LENGTH]
        short_id = start if starts[start] == 1 and len(entry_id) >= OPAQUE_ID else index.short_id(entry_id)
        nodes[entry_id] = Node(entry_id, name, time, n, short_id)
    ids = list(nodes)
    stated = set(index.db.execute("SELECT cause, effect FROM links"))
    for entry_id in sorted({end for pair in stated for end in pair} - nodes.keys()):
        nodes[entry_id] = _missing(entry_id)
    edges = [Edge(*pair) for pair in stated]
    if inferred:
        sql = "SELECT previous, n, min(path) FROM touches WHERE previous IS NOT NULL GROUP BY n, previous"
        pairs = ((ids[earlier], ids[later], path) for earlier, later, path in index.db.execute(sql))
        edges += [Edge(a, b, path) for a, b, path in pairs if (a, b) not in stated and (b, a) not in stated]
    order = {entry_id: place for place, entry_id in enumerate(nodes)}
    return Graph(nodes, sorted(edges, key=lambda edge: (order[edge.effect], order[edge.cause])))


def _edges(index: Index, origin: Node, relation: Direction, inferred: bool) -> Iterator[tuple[str, Edge]]:
    """The ids one edge away from `origin`, stated ones first."""
    near, far = ("effect", "cause") if relation == "cause" else ("cause", "effect")
    others = [(other, "") for other in index.column(f"SELECT {far} FROM links WHERE {near} = ?", origin.id)]
    if inferred and origin.position is not None:
        near, far = ("n", "previous") if relation == "cause" else ("previous", "n")
        others += index.db.execute(
            f"""SELECT id, min(path) FROM touches JOIN entries ON entries.n = touches.{far}
                WHERE touches.{near} = :n AND NOT EXISTS (
                    SELECT 1 FROM links WHERE cause = id AND effect = :id OR cause = :id AND effect = id)
                GROUP BY entries.n""",
            {"n": origin.position, "id": origin.id},
        )
    for other, path in others:
        yield other, Edge(other, origin.id, path) if relation == "cause" else Edge(origin.id, other, path)


def _walk(
    index: Index, start: str, relations: tuple[Direction, ...], depth: float, inferred: float
) -> Iterator[Step]:
    """Breadth first, each entry once. Inferred edges are taken in the first `inferred` steps."""
    seen = {start}
    queue = deque([(node(index, start), 0)])
    while queue and queue[0][1] < depth:
        origin, distance = queue.popleft()
        for relation in relations:
            for other, edge in _edges(index, origin, relation, distance < inferred):
                if other not in seen:
                    seen.add(other)
                    queue.append((node(index, other), distance + 1))
                    yield Step(relation, distance + 1, queue[-1][0], origin.id, edge)


def related(
    index: Index,
    entry_id: str,
    relations: tuple[Direction, ...] = BOTH,
    depth: int | None = None,
    *,
    inferred: bool = True,
) -> list[Step]:
    """Causes, then effects. Without `depth`: stated links to their end, and inferred ones one step."""
    # Unlimited, inferred edges would soon reach the whole log.
    inferred_depth = (depth or 1) if inferred else 0
    limit = float("inf") if depth is None else depth
    return [
        step for relation in relations for step in _walk(index, entry_id, (relation,), limit, inferred_depth)
    ]


def shortest_path(index: Index, start: str, goal: str, *, inferred: bool = True) -> list[Step] | None:
    """Along the arrows or against them if possible, else mixed; by stated links if they suffice."""
    if start == goal:
        return []
    unlimited = float("inf")
    for inferred_depth in (0, unlimited) if inferred else (0,):
        for relations in (BOTH[1:], BOTH[:1], BOTH):
            reached: dict[str, Step] = {}
            for step in _walk(index, start, relations, unlimited, inferred_depth):
                reached[step.node.id] = step
                if step.node.id == goal:
                    path = [step]
                    while path[-1].origin != start:
                        path.append(reached[path[-1].origin])
                    return path[::-1]
    return None


def walk_of(index: Index, start: str, steps: list[Step]) -> Walk:
    """Its graph has the edges that were walked, and every stated link among the entries."""
    nodes = {start: node(index, start)} | {step.node.id: step.node for step in steps}
    stated = (
        edge for n in nodes.values() for other, edge in _edges(index, n, "effect", False) if other in nodes
    )
    edges = list(dict.fromkeys([*(step.edge for step in steps), *stated]))
    return Walk(nodes[start], steps, Graph(nodes, edges))


def _strong_components(edges: list[Edge]) -> list[list[str]]:
    """Kosaraju's two passes, without recursion: chains can be as deep as the log is long."""
    forward: defaultdict[str, list[str]] = defaultdict(list)
    backward: defaultdict[str, list[str]] = defaultdict(list)
    for cause, effect, _ in edges:
        forward[cause].append(effect)
        backward[effect].append(cause)
    finished: list[str] = []
    unassigned: set[str] = set()
    stack = [("", iter(list(forward)))]
    while stack:
        following = next((other for other in stack[-1][1] if other not in unassigned), None)
        if following is None:
            finished.append(stack.pop()[0])
        else:
            unassigned.add(following)
            stack.append((following, iter(forward[following])))
    groups = []
    for root in reversed(finished):
        if root in unassigned:
            unassigned.remove(root)
            group = [root]
            for member in group:
                fresh = [other for other in backward[member] if other in unassigned]
                unassigned.difference_update(fresh)
                group += fresh
            groups.append(group)
    return groups
