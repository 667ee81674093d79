"""Statistics as a table."""

from lean_log.model.stats import Stats

STATS_HEADER = ("group", "name", "value")


def stats_rows(stats: Stats, top: int | None) -> list[tuple[str, str, object]]:
    share = f"{stats.solved / stats.total:.1%}" if stats.total else "0.0%"
    rows: list[tuple[str, str, object]] = [("total", "entries", stats.total)]
    if stats.first:
        rows += [("span", "first", stats.first), ("span", "last", stats.last)]
    rows += [("solved", "entries", stats.solved), ("solved", "share", share)]
    return rows + [
        (group, name, count) for group, counts in stats.counts.items() for name, count in counts[:top]
    ]
