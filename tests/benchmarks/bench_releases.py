"""Each command's time beside that of an earlier release, and a search right after an `update`.

Usage: PYTHONPATH=tests python tests/benchmarks/bench_releases.py EARLIER_L_LOG [ROWS...]
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from bench_cli import LOG, SEARCH, WORK, make_project
from timing import L_LOG, duration, median, print_row, run

AFTER_UPDATE = "search after `update`"


def prepare(name, command, project, turn):
    os.environ["LLM_LOG_CACHE_DIR"] = str(project.with_suffix(".cache"))
    (project / "work.py").write_text(f"turn = {turn}\n")
    if name == "first index build":
        shutil.rmtree(os.environ["LLM_LOG_CACHE_DIR"], ignore_errors=True)
    if name == AFTER_UPDATE:
        run([*command, "update", LOG, 3 * turn, f"--solution=Edit number {turn}"], cwd=project)


def measure(folder, rows, earlier):
    projects = {folder / "now": L_LOG, folder / "earlier": earlier}
    for project in projects:
        make_project(project, rows)
    time.sleep(2)
    for name, arguments, *_ in [*WORK, (AFTER_UPDATE, [*SEARCH, "--limit=10"])]:
        costs = {project: [] for project in projects}
        for turn in range(21 if rows <= 1000 else 5):
            for project, command in projects.items():
                prepare(name, command, project, turn)
                costs[project].append(run([*command, *arguments], cwd=project))
        now, before = (median(own).seconds for own in costs.values())
        print_row(f"{rows:,}", name, duration(now), duration(before), f"{now / before:.2f}")


if __name__ == "__main__":
    print_row("Rows", "Work", "Now", "Earlier", "Ratio")
    print_row(*["---"] * 5)
    for size in map(int, sys.argv[2:] or (100, 100_000)):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), size, [sys.argv[1]])
