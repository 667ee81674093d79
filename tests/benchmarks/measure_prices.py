"""Writes `token_prices.txt`: what common words, punctuation and characters cost in o200k_base.

Usage: python tests/benchmarks/measure_prices.py FOLDER...
The folders supply the vocabulary: the Markdown and Python files of any large set of packages will do.
"""

import sys
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from support import ROOT, count_tokens

from lean_log.model.tokens import PIECE, marks_key

WORDS, MARKS = 11_000, 400
LEADS = ["", *",./-_\"'(:`=[@\\\t"]
CSV_MARKS = [a + "," * n + b for a in ("", '"', ".", '."') for n in range(9) for b in ("", '"', "\n")]


def common_pieces(folders):
    words, marks = Counter(), Counter()
    for path in sorted(
        p for folder in folders for kind in ("*.md", "*.py") for p in Path(folder).rglob(kind)
    ):
        if path.is_file():
            pieces = set(PIECE.findall(path.read_text("utf-8", "replace")[:30_000]))
            words.update({piece[1].lower() for piece in pieces if piece[1]})
            marks.update({piece[3] for piece in pieces if piece[3]})
    in_ids = ["".join(letters) for size in (1, 2, 3) for letters in product("abcdef", repeat=size)]
    return (
        sorted({*(word for word, _ in words.most_common(WORDS)), *in_ids}),
        sorted({*(mark for mark, _ in marks.most_common(MARKS)), *filter(None, CSV_MARKS)}),
    )


def main(folders):
    words, marks = common_pieces(folders)
    characters = [c for c in map(chr, range(0xA1, 0xFFF0)) if c.isprintable()]
    texts = [lead + form for word in words for form in (word, word.title()) for lead in (" ", *LEADS)]
    texts += [*marks, *characters, *(c * 3 for c in characters)]
    count = dict(zip(texts, count_tokens(*texts), strict=True))
    groups = defaultdict(list)
    for word in words:
        # The estimate adds one for a leading mark, so the dearest mark sets the price.
        prices = [
            price
            for form in (word, word.title())
            for price in (count[f" {form}"], max(count[lead + form] - bool(lead) for lead in LEADS))
        ]
        if max(prices) < 10:
            groups["".join(map(str, prices))].append(word)
    for mark in marks:
        groups[str(count[mark])].append(marks_key(mark))
    lines = ["".join(c for c in characters if count[c] == 1 and count[c * 3] <= 3)]
    lines += [" ".join([price, *pieces]) for price, pieces in sorted(groups.items())]
    (ROOT / "src/lean_log/model/token_prices.txt").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
