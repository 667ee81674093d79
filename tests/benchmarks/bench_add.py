"""`add` beside an earlier release's, and beside files that no diff can hold.

Usage: python tests/benchmarks/bench_add.py EARLIER_L_LOG REPOSITORY
"""

import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from generate import write_log
from timing import L_LOG, duration, print_row

ROUNDS = 21
ADD = ["add", "logs/chat.csv", "Retry the upload", "--problem=It fails once in a while", "--solution=Retry"]


def git(root, *arguments):
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True).stdout


def clone(repository, root):
    git(root.parent, "clone", "-q", "--shared", repository, root)
    (root / ".git/info/exclude").write_text("logs/\n")
    write_log(root / "logs/chat.csv", 1000)
    return root


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def add_after_an_edit(command, root):
    """The processor time of l-log and of the git commands that it runs."""
    with next(root.glob("README*")).open("a") as file:
        file.write(f"Pass the token {random.randrange(1000)} to the next step.\n")
    before = processor_time()
    result = subprocess.run([*command, *ADD], cwd=root, check=True, capture_output=True, text=True)
    seconds = processor_time() - before
    assert ".diff" in result.stdout
    return seconds


def compare(label, sides, commit):
    times = [[], []]
    for _ in range(ROUNDS):
        for side, (command, root) in enumerate(sides):
            if commit:
                git(root, "commit", "-qam", "Work", "--allow-empty")
            times[side].append(add_after_an_edit(command, root))
    now, earlier = map(median, times)
    print_row(label, duration(now), f"the earlier release's {duration(earlier)}")


def beside_what_no_diff_holds(root):
    for number in range(5000):
        (root / f"modules/{number % 200}").mkdir(parents=True, exist_ok=True)
        (root / f"modules/{number % 200}/{number}.js").write_text(f"export default {number}\n" * 9)
    print_row("beside 5,000 untracked files", duration(add_after_an_edit(L_LOG, root)), "")
    (root / ".git/info/exclude").write_text("logs/\nmodules/\n")
    print_row("after they are ignored", duration(add_after_an_edit(L_LOG, root)), "300 ms")
    before = private_bytes(root)
    for _ in range(20):
        (root / "data.db").write_bytes(random.randbytes(10**7))
        add_after_an_edit(L_LOG, root)
    growth = private_bytes(root) - before
    print_row("stored by 20 adds beside a changing 10 MB binary", f"{growth / 1e6:.2f} MB", "none of it")


def private_bytes(root):
    return sum(path.stat().st_size for path in (root / ".git/l-log").rglob("*") if path.is_file())


if __name__ == "__main__":
    earlier_command, repository = sys.argv[1], Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (clone(repository, Path(folder, name)) for name in ("ours", "theirs"))
        print_row("`add`", "Measured", "Bar")
        sides = [(L_LOG, ours), ([earlier_command], theirs)]
        compare("after an edit", sides, commit=False)
        compare("after a commit and an edit", sides, commit=True)
        beside_what_no_diff_holds(ours)
