"""Seeded logs of any size, shaped like real ones.

Usage: python tests/benchmarks/generate.py PATH ROWS
Words follow Zipf's law over about 11,000 words of real software prose, with identifiers and paths mixed in.
"""

import csv
import random
import sys
import uuid
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from lean_log.model import tokens
from lean_log.model.schema import COLUMNS
from lean_log.model.times import format_time

COMMON = """
the to and in for of a with test add update fix file error from is on was when not it config build type
function use new package that user missing return request cache import remove version query release handle
server path check data list call value client create response database token timeout coverage lint schema
route retry parse module session default option deploy migration index render event queue memory login
upload search worker
"""
TECH = ["python", "typescript", "react", "postgres", "redis", "docker", "go", "bun", "sqlite", "fastapi"]
AGENTS = ["Claude Code", "Codex", "Cursor", "OpenCode", "Gemini CLI"]


def vocabulary(rng):
    groups = Path(tokens.__file__).with_name("token_prices.txt").read_text("utf-8").splitlines()[1:]
    rare = sorted({word for group in groups for word in group.split() if word.isalpha() and len(word) > 3})
    rng.shuffle(rare)
    return list(dict.fromkeys([*COMMON.split(), *rare]))


def write_log(path, rows, seed=1):
    rng = random.Random(seed)
    words = vocabulary(rng)
    weights = list(accumulate(1 / (rank + 2) for rank in range(len(words))))
    topics = words[8:400]
    files = [
        f"src/{rng.choice(topics[:40])}/{rng.choice(topics)}_{rng.choice(topics)}.py" for _ in range(3000)
    ]

    def sentence(shortest, longest):
        chosen = rng.choices(words, cum_weights=weights, k=rng.randint(shortest, longest))
        if rng.random() < 0.2:
            chosen[-1] = rng.choice(topics) + rng.choice(topics).title()
        if rng.random() < 0.3:
            chosen[len(chosen) // 2] += ","
        if rng.random() < 0.01:
            chosen.append(rng.choice(["→ café", '"quoted"', "数据库", "\\nsecond line"]))
        return " ".join(chosen)

    moment = datetime(2024, 1, 1, tzinfo=UTC)
    recent = []
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for _ in range(rows):
            moment += timedelta(milliseconds=rng.randint(1000, 120_000))
            entry = {
                "id": str(uuid.UUID(int=rng.getrandbits(128), version=4)),
                "name": sentence(3, 7).capitalize(),
                "tags": ",".join(rng.sample(topics[:80], rng.randint(1, 4))),
                "problem": sentence(6, 18),
                "solution": sentence(8, 24) if rng.random() < 0.95 else "",
                "action": sentence(4, 14),
                "files": ",".join(rng.sample(files, rng.randint(1, 3))),
                "tech-stack": ",".join(rng.sample(TECH, rng.randint(1, 3))),
                "cause": sentence(4, 10) if rng.random() < 0.2 else "",
                "causeIds": rng.choice(recent) if recent and rng.random() < 0.2 else "",
                "last-commit-short-sha": f"{rng.getrandbits(28):07x}",
                "created-at": format_time(moment),
                "created-by-agent": rng.choice(AGENTS),
            }
            writer.writerow(entry)
            recent = [*recent[-19:], entry["id"]]


if __name__ == "__main__":
    write_log(sys.argv[1], int(sys.argv[2]))
