"""The cause graph: stated links, replacements, and links inferred from shared files."""

from typing import Literal, NamedTuple

from lean_log.model.cycles import circles
from lean_log.model.state import State

Direction = Literal["cause", "effect"]
BOTH: tuple[Direction, ...] = ("cause", "effect")
EdgeKind = Literal["stated", "inferred", "replaces"]


class _NodeFields(NamedTuple):
    id: str
    name: str
    time: str
    position: int | None
    short_id: str


class Node(_NodeFields):
    """`position` is the entry's index. It and `state` are None for a linked id that the log lacks."""

    # No field, because programs unpack a node into five.
    state: State | None = None


class Edge(NamedTuple):
    """`shared_file` is empty for a stated link."""

    cause: str
    effect: str
    shared_file: str = ""

    @property
    def is_inferred(self) -> bool:
        return bool(self.shared_file)

    @property
    def kind(self) -> EdgeKind:
        return "inferred" if self.shared_file else "stated"


class Replacement(Edge):
    """`effect` replaces `cause`."""

    @property
    def kind(self) -> EdgeKind:
        return "replaces"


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
        return circles((edge.cause, edge.effect) for edge in self.edges if not edge.is_inferred)


class Walk(NamedTuple):
    """The steps from `start`, and the part of the graph that they cover."""

    start: Node
    steps: list[Step]
    graph: Graph
