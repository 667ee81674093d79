"""The cause graph for people, as Rich trees."""

from collections import defaultdict, deque
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from lean_log.model.graph import Edge, Graph, Node, Walk
from lean_log.render.graph import counts, name_of, state_of
from lean_log.render.human import STATE_STYLES, text

# Deeper branches start again at the left edge, where there is room for them.
_DEEPEST = 10
# By direction, and by whether the link is a replacement.
_NEIGHBOURS = {
    ("cause", True): "Replaces",
    ("effect", True): "Replaced by",
    ("cause", False): "Caused by",
    ("effect", False): "Led to",
}


def node_label(node: Node, edge: Edge | None = None) -> Text:
    number = "" if node.position is None else f"#{node.position} "
    label = Text.assemble((number, "dim"), text(node.short_id, "yellow"), " ", text(name_of(node)))
    if node.state and state_of(node):
        label.append(text(f"  {state_of(node)}", STATE_STYLES[node.state]))
    if edge and edge.is_inferred:
        label.append(text(f"  inferred from {edge.shared_file}", "dim"))
    elif edge and edge.kind == "replaces" and node.id == edge.effect:
        label.append(text("  replaces it", "dim"))
    return label


def _branches(top: Tree, root: Node, children: dict[str, list[tuple[Node, Edge]]]) -> Iterator[Tree]:
    """Fills `top`, and yields the trees that continue it. Each entry is expanded once."""
    queue = deque([(top, root, 0)])
    while queue:
        tree, parent, depth = queue.popleft()
        if depth == _DEEPEST and parent.id in children:
            tree, depth = Tree(text(f"{parent.short_id}, continued", "dim"), guide_style="dim"), 0
            yield tree
        for node, edge in children.pop(parent.id, []):
            queue.append((tree.add(node_label(node, edge)), node, depth + 1))


def walk_view(walk: Walk, *, is_path: bool) -> list[RenderableType]:
    start, steps, _ = walk
    top = Tree(node_label(start), guide_style="dim")
    if is_path:
        for step in steps:
            top.add(Text.assemble((f"{step.relation} ", "cyan"), node_label(step.node, step.edge)))
        return [top]
    trees: list[RenderableType] = [top]
    for relation, title in (("cause", "Causes"), ("effect", "Effects")):
        children = defaultdict(list)
        for step in steps:
            if step.relation == relation:
                children[step.origin].append((step.node, step.edge))
        if children:
            trees += _branches(top.add(Text(title, "bold cyan")), start, children)
    return trees


def graph_view(graph: Graph) -> list[RenderableType]:
    cycles = graph.cycles()
    summary = ", ".join(f"{what}: {count:,}" for what, count in counts(graph, cycles).items())
    parts: list[RenderableType] = [Text(summary.capitalize(), "bold")]
    parts += [
        text("Cycle: " + " ".join(graph.nodes[member].short_id for member in cycle), "red")
        for cycle in cycles
    ]
    children = defaultdict(list)
    for edge in graph.edges:
        children[edge.cause].append((graph.nodes[edge.effect], edge))
    has_cause = {edge.effect for edge in graph.edges}
    for node in sorted(graph.nodes.values(), key=lambda node: node.id in has_cause):
        if node.id in children:
            top = Tree(node_label(node), guide_style="dim")
            parts += [top, *_branches(top, node, children)]
    return parts


def neighbour_lines(walk: Walk) -> dict[str, list[Text]]:
    """For an entry's panel."""
    lines: dict[str, list[Text]] = {title: [] for title in _NEIGHBOURS.values()}
    for step in walk.steps:
        is_replacement = step.edge.kind == "replaces"
        label = node_label(step.node, None if is_replacement else step.edge)
        lines[_NEIGHBOURS[step.relation, is_replacement]].append(label)
    return lines
