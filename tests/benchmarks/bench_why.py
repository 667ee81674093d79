"""How often `why` and `gone` agree with git's blame on a real history.

Usage: python tests/benchmarks/bench_why.py REPOSITORY [FOLDER]
The last 300 commits of REPOSITORY are replayed as entries, among formatter runs and squash merges. Blame is
taken on a straight line of commits with the same contents. FOLDER keeps the replay for the next run.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import print_row

from lean_log import open_log

COMMITS = 300
SAMPLE = 300
# At which commit each formatter run comes, whether it is logged, and the style that it brings.
FORMATTER_RUNS = {
    100: (True, ("line-length=72", "format.quote-style='single'")),
    200: (False, ("line-length=100", "format.quote-style='double'")),
}
SQUASH_EVERY, SQUASHED = 30, 3
IDENTITY = {f"GIT_{role}_{part}": "bench" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def git(folder, *arguments):
    result = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True, check=True)
    return result.stdout.decode(errors="replace").strip()


class Replay:
    def __init__(self, repository, folder):
        self.root, self.side = folder / "project", folder / "side"
        git(folder, "clone", "-q", "--shared", "--no-checkout", repository, self.root)
        start, *self.commits = git(
            self.root, "rev-list", "--first-parent", f"-{COMMITS + 1}", "HEAD"
        ).split()[::-1]
        (self.root / ".git/info/exclude").write_text("/logs/\n")
        self.straight = git(self.root, "commit-tree", "-m", "Start", f"{start}^{{tree}}")
        git(self.root, "checkout", "-q", "-B", "replay", self.straight)
        self.style = ()
        self.entry_of, self.formatting = {}, []
        self.diff_base = None

    def run(self):
        for number, commit in enumerate(self.commits):
            if number in FORMATTER_RUNS:
                self.reformat(self.commits[number - 1], *FORMATTER_RUNS[number])
            step = number % SQUASH_EVERY - SQUASH_EVERY // 2
            if step == 0:
                git(self.root, "worktree", "add", "-q", "-B", "side", self.side)
            folder = self.side if 0 <= step < SQUASHED else self.root
            self.check_out(folder, commit)
            self.record(folder, git(folder, "log", "-1", "--format=%s", commit))
            if step == SQUASHED - 1:
                self.squash(is_repeated=number // SQUASH_EVERY % 2)
        return {"tip": self.straight, "entry_of": self.entry_of, "formatting": self.formatting}

    def check_out(self, folder, commit):
        """The commit's files, in the style of the day."""
        git(folder, "read-tree", "--reset", "-u", commit)
        if self.style:
            settings = [f"--config={setting}" for setting in self.style]
            command = [sys.executable, "-m", "ruff", "format", "-q", "--isolated", "--no-cache", *settings]
            subprocess.run(command, cwd=folder, check=False, capture_output=True)
        git(folder, "add", "-u")

    def record(self, folder, name):
        log = open_log(self.root / "logs/chat.csv", cwd=folder)
        entry = log.add(name, "A replayed commit", solution="See the diff", diff_base=self.diff_base)
        self.diff_base = None
        git(folder, "commit", "-q", "--allow-empty", "-m", name)
        self.entry_of[self.extend_straight_line(folder)] = entry.id

    def extend_straight_line(self, folder):
        self.straight = git(folder, "commit-tree", "-m", "Step", "-p", self.straight, "HEAD^{tree}")
        return self.straight

    def reformat(self, commit, is_logged, style):
        self.style = style
        if is_logged:
            self.check_out(self.root, commit)
            self.record(self.root, "Run the formatter")
        else:
            git(self.root, "worktree", "add", "-q", "-B", "side", self.side)
            self.check_out(self.side, commit)
            git(self.side, "commit", "-q", "--allow-empty", "-m", "Run the formatter")
            self.extend_straight_line(self.side)
            git(self.root, "worktree", "remove", "--force", self.side)
            git(self.root, "merge", "-q", "side")
        self.formatting.append(self.straight)

    def squash(self, is_repeated):
        """Every other time, the next diff is made to repeat the squashed work."""
        self.diff_base = git(self.root, "rev-parse", "HEAD") if is_repeated else None
        git(self.root, "worktree", "remove", "--force", self.side)
        git(self.root, "merge", "-q", "--squash", "side")
        git(self.root, "commit", "-q", "--allow-empty", "-m", "Squash")


def blamed_lines(root, history, *options):
    """For each text file, the entry that blame gives each line, or None."""
    ignored = [f"--ignore-rev={sha}" for sha in history["formatting"]]
    found = {}
    for path in git(root, "grep", "-I", "-l", "-z", "").split("\0"):
        # A diff never holds a lock file.
        if path and not path.endswith(".lock"):
            output = git(root, "blame", "--porcelain", *options, *ignored, history["tip"], "--", path)
            found[path] = [
                history["entry_of"].get(sha) for sha in re.findall(r"(?m)^(\w{40}) \d+ \d+", output)
            ]
    return found


def judge_why(log, plain, with_moves):
    """Blame has two answers for a moved or copied line, so each is counted, and then either."""
    every_line = [(path, place) for path, writers in plain.items() for place in range(len(writers))]
    sample = random.Random(1).sample(every_line, SAMPLE)
    ours = [next((entry.id for entry in log.why(path, place + 1)), None) for path, place in sample]
    for name, blames in (("-w", [plain]), ("-w -M -C", [with_moves]), ("either", [plain, with_moves])):
        answers = [{blame[path][place] for blame in blames} for path, place in sample]
        pairs = list(zip(ours, answers, strict=True))
        agreed = [writer in theirs for writer, theirs in pairs]
        invented = [bool(writer) and theirs == {None} for writer, theirs in pairs]
        print_row(f"`why` agrees with blame: {name}", share(agreed), "97%")
        print_row("names an entry where that has none", share(invented), "at most 1%")


def share(marks):
    return f"{sum(marks)} of {len(marks)} ({sum(marks) / max(1, len(marks)):.1%})"


def judge_gone(log, history, blamed):
    alive = Counter(entry_id for writers in blamed.values() for entry_id in writers)
    gone = log.gone(log)
    checkout = "".join((log.repository / path).read_text("utf-8", "replace") for path in blamed)
    mostly_alive, dead, absent = [], [], []
    for sha, entry_id in history["entry_of"].items():
        sizes = re.findall(
            r"(?m)^(\d+)\t\d+\t(?!.*\.lock$)", git(log.repository, "show", "-w", "--numstat", sha)
        )
        added = sum(map(int, sizes))
        if added and sha not in history["formatting"]:
            if alive[entry_id] > added / 2:
                mostly_alive.append(entry_id in gone)
            elif not alive[entry_id]:
                dead.append(entry_id in gone)
                if not has_text_in(checkout, git(log.repository, "show", sha)):
                    absent.append(entry_id in gone)
    print_row("`gone`, of entries with most lines alive", share(mostly_alive), "at most 2%")
    print_row("`gone`, of entries with no line alive", share(dead), "at least 80%")
    print_row("the same, without those whose text is still there", share(absent), "")


def has_text_in(checkout, patch):
    """Blame loses a line that moved alone, as when a changelog is rewritten in another markup."""
    lines = [line.strip() for line in re.findall(r"(?m)^\+(?!\+\+ )(.*)", patch)]
    found = [line in checkout for line in lines if sum(map(str.isalnum, line)) >= 12]
    return 3 * sum(found) >= len(found) > 0


def main(repository, folder):
    os.environ.update(IDENTITY, GIT_CONFIG_GLOBAL=os.devnull, LLM_LOG_CACHE_DIR=str(folder / "cache"))
    kept = folder / "history.json"
    if not kept.exists():
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(Replay(repository, folder).run()))
    history, root = json.loads(kept.read_text()), folder / "project"
    log = open_log(cwd=root)
    with_moves = blamed_lines(root, history, "-w", "-M", "-C")
    print_row("Measure", "Result", "Bar")
    print_row("---", "---", "---")
    judge_why(log, blamed_lines(root, history, "-w"), with_moves)
    judge_gone(log, history, with_moves)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2] if sys.argv[2:] else scratch).resolve())
