"""How often `context --budget 400`, with no log, shows the commit that a later commit cites; and its time.

Usage: PYTHONPATH=tests python tests/benchmarks/bench_commits.py REPOSITORY CUT [YEAR]
The history is cut at the commit CUT. Each later commit (of YEAR) that cites one of the 20,000 before the cut,
and is no revert, asks its title. The ranking was tuned on every other question of git/git at bc2c65770dca.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import L_LOG, duration, median, print_row, run

from lean_log import open_log
from lean_log.render.context import context_text, hits_for

BUDGET = 400
BARS = {"title": 0.45, "title and 8 file names": 0.53}
UNRELATED = Path(__file__).with_name("unrelated.txt").read_text().splitlines()


def git(root, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=root).decode(errors="replace")


def citing_commits(root, tip, year):
    """Each one's title, its files, and the SHAs that it cites."""
    earlier = {sha[:7]: sha for sha in git(root, "rev-list", "--no-merges", "-20000", "HEAD").split()}
    listing = ("--no-merges", "--name-only", "--date=format:%Y", "--format=%x01%cd%x00%s%x00%b%x00")
    for record in git(root, "log", *listing, f"HEAD..{tip}").split("\x01")[1:]:
        committed, title, body, files = record.split("\0")
        mentions = re.findall(r"\b[0-9a-f]{7,64}\b", body)
        cited = {earlier[sha[:7]] for sha in mentions if earlier.get(sha[:7], "").startswith(sha)}
        if cited and year in (None, committed) and not title.lower().startswith("revert"):
            yield title, files.split(), cited


def measure_answers(root, questions):
    log = open_log(cwd=root)

    def is_shown(question, cited):
        rows = context_text(log.context(question, limit=hits_for(BUDGET), commits=True), BUDGET).rows
        return any(sha.startswith(row.id) for row in rows for sha in cited)

    print_row(f"{len(questions)} questions", "Tuning half", "Other half", "All", "Bar")
    print_row(*["---"] * 5)
    for label, count in zip(BARS, (0, 8), strict=True):
        shown = [is_shown(" ".join([title, *files[:count]]), cited) for title, files, cited in questions]
        shares = (f"{sum(part) / len(part):.2f}" for part in (shown[::2], shown[1::2], shown) if part)
        print_row(label, *shares, BARS[label])
    admitted = [not log.context(task, commits=True).has_close_match for task in UNRELATED]
    shares = (f"{sum(part) / len(part):.2f}" for part in (admitted[::2], admitted[1::2], admitted))
    print_row("unrelated tasks with `no close match`", *shares, "")


def measure_time(root, cache, question):
    ask = [*L_LOG, "context", question, f"--budget={BUDGET}"]
    first, plain_log, warm, without = [], [], [], []
    for _ in range(3):
        shutil.rmtree(cache, ignore_errors=True)
        first.append(run(ask, cwd=root))
        plain_log.append(run(["git", "log", "--no-merges", "-20000", "--name-only"], cwd=root))
    for _ in range(11):
        warm.append(run(ask, cwd=root))
        without.append(run([*ask, "--no-commits"], cwd=root))
    print_row("Work", "Time", "Beside", "Its time", "Ratio", "Bar")
    print_row(*["---"] * 6)
    for label, ours, other, theirs, bar in (
        ("first `context`", first, "`git log --name-only`", plain_log, 4),
        ("warm", warm, "`--no-commits`", without, 2),
    ):
        own, beside = median(ours).seconds, median(theirs).seconds
        print_row(label, duration(own), other, duration(beside), f"{own / beside:.2f}", bar)


def main(repository, cut, year=None):
    with tempfile.TemporaryDirectory() as scratch:
        root, cache = Path(scratch, "clone"), Path(scratch, "cache")
        os.environ["LLM_LOG_CACHE_DIR"] = str(cache)
        git(".", "clone", "--quiet", "--shared", "--no-checkout", repository, root)
        tip = git(root, "rev-parse", "HEAD").strip()
        git(root, "checkout", "--quiet", cut)
        questions = list(citing_commits(root, tip, year))
        if not questions:
            sys.exit("no commit after the cut cites one before it")
        measure_answers(root, questions)
        print()
        measure_time(root, cache, questions[0][0])


if __name__ == "__main__":
    main(*sys.argv[1:])
