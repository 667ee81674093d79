"""How often `context QUESTION --budget 400` shows a right entry of chat-97.csv, or admits that it has none.

Usage: PYTHONPATH=tests python tests/benchmarks/bench_questions.py
The ranking was tuned on the first, third, fifth... question of each set; the other half is the fair figure.
"""

import csv
import os
import tempfile
from pathlib import Path

from support import count_tokens, shared
from timing import print_row

from lean_log import open_log
from lean_log.render.context import NO_MATCH, context_text, hits_for

BUDGET = 400
HERE = Path(__file__).parent


def read_questions(path):
    with open(path, encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [(row["question"], tuple(row["answer-ids"].replace(",", " ").split())) for row in rows]


def print_halves(label, outcomes, bar=""):
    parts = (outcomes[::2], outcomes[1::2], outcomes)
    print_row(label, *(f"{sum(part)} of {len(part)}" for part in parts), bar)


def main(log):
    def ask(question):
        return context_text(log.context(question, limit=hits_for(BUDGET)), BUDGET)

    questions = read_questions(shared("real-logs/questions.tsv")) + read_questions(HERE / "questions.tsv")
    answers = [ask(question) for question, _ in questions]
    right = [
        [row.id.startswith(ids) for row in answer.rows]
        for answer, (_, ids) in zip(answers, questions, strict=True)
    ]
    unrelated = [ask(task).text for task in (HERE / "unrelated.txt").read_text().splitlines()]
    print_row("Measure", "Tuning half", "Other half", "All", "Bar")
    print_row(*["---"] * 5)
    print_halves("a right entry shown", [any(rows) for rows in right], "as many as 1.0")
    print_halves("shown first", [any(rows[:1]) for rows in right])
    print_halves("without `no close match`", [NO_MATCH not in answer.text for answer in answers], "75%")
    print_halves("unrelated tasks with `no close match`", [NO_MATCH in text for text in unrelated], "90%")
    tokens = count_tokens(*(answer.text for answer in answers))
    refusals = count_tokens(*(text for text in unrelated if NO_MATCH in text))
    print(f"\nTokens: {sum(tokens) // len(tokens)} on average, at most {max(tokens)} (bar: {BUDGET}).")
    print(f"With `no close match`: at most {max(refusals)} (bar: 120).")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LLM_LOG_CACHE_DIR"] = scratch
        main(open_log(shared("real-logs/chat-97.csv"), cwd=scratch))
