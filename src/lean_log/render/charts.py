"""Statistics for people: bars, and activity over time."""

from datetime import date

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from lean_log.model.stats import Stats
from lean_log.render.human import text

_TITLES = {
    "state": "States",
    "tag": "Tags",
    "tech": "Tech stack",
    "model": "Models",
    "agent": "Agents",
    "file": "Files",
}
_COLOURS = {
    "state": "green",
    "tag": "cyan",
    "tech": "magenta",
    "model": "yellow",
    "agent": "green",
    "file": "blue",
}
_LEVELS = " ▁▂▃▄▅▆▇█"
_CHART_HEIGHT = 4


def stats_view(stats: Stats, top: int | None, width: int) -> RenderableType:
    share = stats.solved / stats.total if stats.total else 0
    summary = Text.assemble(
        (f"{stats.total:,}", "bold"), " entries, ", (f"{share:.0%}", "bold green"), " solved"
    )
    parts: list[RenderableType] = [summary]
    if stats.days:
        parts.append(_activity(stats.days, width))
    panel_width = width if width < 76 else width // 2 - 1
    groups = {group: counts[:top] for group, counts in stats.counts.items() if counts}
    files = groups.pop("file", None)
    parts.append(Columns([_bars(*group, panel_width) for group in groups.items()], padding=(0, 1)))
    if files:
        parts.append(_bars("file", files, width))
    return Group(*parts)


def _activity(days: dict[str, int], width: int) -> Panel:
    first, last = date.fromisoformat(min(days)), date.fromisoformat(max(days))
    span, room = (last - first).days + 1, max(width - 4, 1)
    days_per_bar = -(-span // room)
    counts = [0] * -(-span // days_per_bar)
    for day, count in days.items():
        counts[(date.fromisoformat(day) - first).days // days_per_bar] += count
    step = min(4, room // len(counts))
    # Any activity at all shows as at least the lowest mark.
    heights = [-(-count * 8 * _CHART_HEIGHT // max(counts)) for count in counts]
    lines = [
        "".join(
            (_LEVELS[max(0, min(8, height - 8 * row))] * max(1, step - 1)).ljust(step) for height in heights
        )
        for row in reversed(range(_CHART_HEIGHT))
    ]
    axis = f"{first} {last!s:>{max(0, step * len(counts) - 12)}}" if last > first else str(first)
    unit = "day" if days_per_bar == 1 else f"{days_per_bar} days"
    chart = Text.assemble(("\n".join(lines), "green"), "\n", (axis, "dim"))
    return Panel(
        chart, title=f"Entries per {unit}, at most {max(counts):,}", title_align="left", border_style="dim"
    )


def _bars(group: str, counts: list[tuple[str, int]], width: int) -> Panel:
    most = max(count for _, count in counts)
    label_width = max(1, min(max(text(name).cell_len for name, _ in counts), (width - 4) * 3 // 5))
    room = max(1, width - 6 - label_width - len(str(most)))
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=label_width, overflow="fold")
    grid.add_column(justify="right")
    grid.add_column(style=_COLOURS[group], no_wrap=True)
    for name, count in counts:
        grid.add_row(text(name), str(count), "━" * max(1, count * room // most))
    return Panel(grid, title=_TITLES[group], title_align="left", border_style="dim", width=width)
