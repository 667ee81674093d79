"""What meaning adds to `context --budget 400` on chat-97.csv, and what it costs.

Usage: PYTHONPATH=tests python tests/benchmarks/bench_meaning.py [ROWS]
Needs the extra `semantic`, and downloads the model if the hub's cache lacks it. With ROWS, the cost is also
measured on a generated log of that size, whose first reading takes a second for each 100 rows.
"""

import csv
import os
import sys
import tempfile
from pathlib import Path

from generate import write_log
from support import shared
from timing import L_LOG, duration, median, print_row, run

from lean_log import open_log
from lean_log.render.context import context_text, hits_for

HERE = Path(__file__).parent
BUDGET = 400


def labelled(*paths, half=None):
    """Each question with the id prefixes of its right answers."""
    rows = [
        row for path in paths for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
    ]
    wanted = [row for row in rows if half in (None, row.get("half"))]
    return {row["question"]: tuple(row["answer-ids"].replace(",", " ").split()) for row in wanted}


def printed(log, question):
    _, text = context_text(log.context(question, limit=hits_for(BUDGET)), BUDGET)
    return text


def tally(log, questions):
    """How many have a right entry in the first three rows, and how many of those say it is a close match."""
    found = vouched_for = 0
    for question, right in questions.items():
        text = printed(log, question)
        rows = [line for line in text.splitlines() if not line.startswith(("#", "id,"))]
        is_found = any(row.startswith(right) for row in rows[:3])
        found += is_found
        vouched_for += is_found and "no close match" not in text
    return f"{found} ({vouched_for})"


def answers(log):
    paraphrases = HERE / "paraphrases.tsv"
    existing = labelled(shared("real-logs/questions.tsv"), HERE / "questions.tsv")
    unrelated = (HERE / "unrelated.txt").read_text("utf-8").splitlines()
    return {
        ("20 paraphrases used for tuning", ""): tally(log, labelled(paraphrases, half="tuning")),
        ("20 paraphrases held out", "15"): tally(log, labelled(paraphrases, half="held-out")),
        (f"{len(existing)} questions near the log's own words", ""): tally(log, existing),
        (f"{len(unrelated)} unrelated tasks that say `no close match`", f"{len(unrelated) * 0.9:.0f}"): sum(
            "no close match" in printed(log, task) for task in unrelated
        ),
    }


def print_cost(label, log):
    """An entry's own title is sure on words, and the paraphrase is not."""
    questions = log.get("last").name, "a picture to represent the brand"
    commands = [[*L_LOG, "context", log.path, question, f"--budget={BUDGET}"] for question in questions]
    rounds = [[run(command, cwd=tempfile.gettempdir()) for command in commands] for _ in range(12)]
    words, model = map(median, zip(*rounds[1:], strict=True))
    assert model.megabytes > 2 * words.megabytes, "only the second question should load the model"
    ratio = f"{model.seconds / words.seconds:.1f} (bar: 5)"
    print_row(
        label, duration(words.seconds), duration(model.seconds), ratio, f"{model.megabytes:.0f} MB (bar: 200)"
    )


def main(scratch, sizes):
    os.environ.update(XDG_CONFIG_HOME=str(scratch / "config"), LLM_LOG_CACHE_DIR=str(scratch / "cache"))
    log = open_log(shared("real-logs/chat-97.csv"), cwd=scratch)
    on_words = answers(log)
    log.enable_semantic()
    print_row("Right entry in the top three (and called close)", "Words", "With meaning", "Bar")
    print_row(*["---"] * 4)
    for (label, bar), figure in answers(log).items():
        print_row(label, on_words[label, bar], figure, bar)

    print()
    print_row("Log", "Sure on words", "Needs the model", "Times", "Memory")
    print_row(*["---"] * 5)
    print_cost("chat-97.csv", log)
    for rows in sizes:
        write_log(scratch / f"{rows}.csv", rows)
        notes = ["entries are left to read"]
        large = open_log(scratch / f"{rows}.csv", cwd=scratch, on_note=notes.append)
        while notes:
            notes.clear()
            large.enable_semantic()
        print_cost(f"{rows:,} entries", large)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), list(map(int, sys.argv[1:])))
