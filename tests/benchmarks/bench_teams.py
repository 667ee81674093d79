"""The team simulation at length, with a tracked log and a shared one: bench_teams.py [STEPS] [SEED]"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from team_simulation import WEIGHTS, faults, simulate
from timing import print_row

ROWS = {
    "entries": "Entries at the end",
    "erasures": "Erasures noted and undone",
    "unnoticed": "Entries, edits or diffs erased unnoticed",
    "false alarms": "False alarms",
    "differing": "Worktrees that end up different",
    "lost": "Entries lost",
    "lost edits": "Edits lost",
    "lost diffs": "Diffs lost",
    "replaced but current": "Replaced entries shown as current",
    "came back": "Removed entries that came back",
    "conflicts": "Pull requests that conflict on the log",
}


def run(shared, steps, seed):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("LLM_LOG_PATH", None)
        os.environ.update(LLM_LOG_CACHE_DIR=f"{folder}/cache", GIT_CONFIG_GLOBAL=os.devnull)
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"})
        return simulate(Path(folder, "team").resolve(), shared=shared, steps=steps, seed=seed)


def main(steps=1000, seed=1):
    with ProcessPoolExecutor(2) as pool:
        tracked, shared = pool.map(run, (False, True), [steps] * 2, [seed] * 2)
    print_row(f"{steps} steps, seed {seed}", "Tracked", "Shared")
    print_row("---", "---", "---")
    for kind, label in {**{action: action for action in WEIGHTS}, **ROWS}.items():
        print_row(label, tracked[kind], shared[kind])
    found = {"tracked": faults(tracked, shared=False), "shared": faults(shared, shared=True)}
    if any(found.values()):
        sys.exit(f"These should be 0: {found}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
