"""Whether `why` and `search --diffs` take the same time among 200 diffs and among 20,000.

Usage: python tests/benchmarks/bench_diffs.py
Every diff adds a function and two blank lines to app.py, which today holds the last 100 of them.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from generate import write_log
from timing import L_LOG, duration, median, print_row, run

from lean_log import open_log

SIZES = (200, 20_000)
KEPT = 100
RUNS = 7
OLD_LINES = ['"""An application."""', "", "import decimal", "", "VERSION = 1", "", ""]
QUESTIONS = {
    "a line that an entry wrote": ("why", "app.py:9"),
    "a line that no entry wrote": ("why", "app.py:3"),
    "an old blank line": ("why", "app.py:4"),
    "a blank line that an entry wrote": ("why", "app.py:12"),
    "30 lines": ("why", "app.py:10-40"),
    "the file, `--limit 5`": ("why", "app.py", "--limit=5"),
    "`search --diffs`": ("search", "--diffs", "handle_150(request"),
}


def function(number):
    return [
        f"def handle_{number}(request):",
        f"    total = look_up(request, {number})",
        "    return total",
        "",
        "",
    ]


def patch(number):
    above = function(number - 1)[-3:] if number else OLD_LINES[-3:]
    start = len(OLD_LINES) + 5 * number - 2
    lines = ["diff --git a/app.py b/app.py", "--- a/app.py", "+++ b/app.py", f"@@ -{start},3 +{start},8 @@"]
    lines += [*(f" {line}" for line in above), *(f"+{line}" for line in function(number))]
    return "".join(f"{line}\n" for line in lines)


def make_project(root, size):
    write_log(root / "logs/chat.csv", size)
    (root / "logs/diff").mkdir()
    for number, entry in enumerate(open_log(cwd=root)):
        (root / f"logs/diff/{entry.id}.diff").write_text(patch(number))
    kept = [line for number in range(size - KEPT, size) for line in function(number)]
    (root / "app.py").write_text("".join(f"{line}\n" for line in OLD_LINES + kept))
    (root / ".gitignore").write_text("logs/\n")
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
    for command in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", *command], cwd=root, check=True)


def main(folder):
    os.environ["LLM_LOG_CACHE_DIR"] = str(folder / "cache")
    roots = [folder / str(size) for size in SIZES]
    for root, size in zip(roots, SIZES, strict=True):
        make_project(root, size)
    # The indexes trust a file's time only once it is two seconds old.
    time.sleep(2)
    print_row("Question", *(f"{size:,} diffs" for size in SIZES), "Ratio", "Bar")
    print_row(*["---"] * 5)
    first = [run([*L_LOG, "why", "app.py:9"], cwd=root).seconds for root in roots]
    print_row("the first, which builds both indexes", *map(duration, first), "", "")
    for name, arguments in QUESTIONS.items():
        turns = [[run([*L_LOG, *arguments], cwd=root) for root in roots] for _ in range(RUNS)]
        small, large = (median(costs).seconds for costs in zip(*turns, strict=True))
        print_row(name, duration(small), duration(large), f"{large / small:.2f}", 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
