"""Finding the circles in a directed graph."""

from collections import defaultdict
from collections.abc import Iterable

_Neighbours = defaultdict[str, list[str]]


def circles(edges: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Each group of nodes whose edges lead back to themselves.

    Kosaraju's two passes, without recursion: a chain can be as deep as the log is long.
    """
    forward: _Neighbours = defaultdict(list)
    backward: _Neighbours = defaultdict(list)
    for source, target in edges:
        forward[source].append(target)
        backward[target].append(source)
    finished = _in_finishing_order(forward)
    unassigned = set(finished)
    groups = []
    for root in reversed(finished):
        if root in unassigned:
            groups.append(_claim_reachable(root, backward, unassigned))
    return [group for group in groups if len(group) > 1 or group[0] in forward[group[0]]]


def _in_finishing_order(forward: _Neighbours) -> list[str]:
    finished: list[str] = []
    seen: set[str] = set()
    # The first item stands for a root that leads to every node.
    stack = [("", iter(list(forward)))]
    while stack:
        node, targets = stack[-1]
        following = next((target for target in targets if target not in seen), None)
        if following is None:
            finished.append(node)
            stack.pop()
        else:
            seen.add(following)
            stack.append((following, iter(forward[following])))
    return finished[:-1]


def _claim_reachable(root: str, backward: _Neighbours, unassigned: set[str]) -> list[str]:
    unassigned.remove(root)
    group = [root]
    for member in group:
        for source in backward[member]:
            if source in unassigned:
                unassigned.remove(source)
                group.append(source)
    return group
