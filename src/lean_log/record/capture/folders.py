"""A long list of paths in few words."""

from collections.abc import Sequence

MOST_PATHS = 50


def in_short(paths: Sequence[str], most: int = MOST_PATHS) -> list[str]:
    """At most `most` names, where a folder stands for its files. Earlier paths are the last to give way."""
    if len(paths) <= most:
        return list(paths)
    groups = dict(list(_by_next_name(paths, "").items())[:most])
    closed = [name for name in groups if name.endswith("/")]
    while closed:
        folder = min(closed, key=lambda name: len(groups[name]))
        closed.remove(folder)
        inside = _by_next_name(groups[folder], folder)
        if folder not in inside and len(groups) + len(inside) - 1 <= most:
            del groups[folder]
            groups |= inside
            closed += [name for name in inside if name.endswith("/")]
    return list(groups)


def _by_next_name(paths: Sequence[str], folder: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        end = path.find("/", len(folder)) + 1 or len(path)
        groups.setdefault(path[:end], []).append(path)
    return groups
