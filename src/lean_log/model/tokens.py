"""An upper estimate of a text's o200k_base tokens, without a tokenizer.

The text is cut where that encoding always cuts. Common words, punctuation and characters have a measured
price (`token_prices.txt`, from `tests/benchmarks/measure_prices.py`); the rest is priced as random text.
"""

import re
from functools import cache
from pathlib import Path

PIECE = re.compile(
    r"(?P<lead>[ -/:-@\[-`{-~\t])?(?P<word>[A-Z]*[a-z]+|[A-Z]+)(?![^\W\d_a-zA-Z])(?<![^\W\d_a-zA-Z])"
    r"|(?P<digits>[0-9]{1,3})"
    r"|(?P<marks> ?[!-/:-@\[-`{-~]+\n?)"
    r"|(?P<spaces> {1,16}(?= ))"
    r"|(?P<other>[^\W\d_]+|.)",
    re.DOTALL,
)


@cache
def _prices() -> tuple[dict[str, str], frozenset[str]]:
    """Prices by piece, and the characters that are one token each.

    A word has four digits: after a space, elsewhere, and both again with a capital.
    """
    characters, *groups = Path(__file__).with_name("token_prices.txt").read_text("utf-8").splitlines()
    prices: dict[str, str] = {}
    for group in groups:
        price, *pieces = group.split(" ")
        prices.update(dict.fromkeys(pieces, price))
    return prices, frozenset(characters)


def marks_key(marks: str) -> str:
    """Punctuation as the price list spells it, without white space."""
    return marks.replace(" ", "␣").replace("\n", "↵")


def estimate_tokens(text: str) -> int:
    prices, single_characters = _prices()
    total = 0
    for lead, word, _, marks, _, other in PIECE.findall(text):
        if word:
            listed = prices.get(word.lower()) if len(word) == 1 or word[1:].islower() else None
            price = int(listed[2 * word[0].isupper() + (lead != " ")]) if listed else len(word) * 2 // 3 + 1
            total += price + (lead not in ("", " "))
        elif marks:
            total += int(prices.get(marks_key(marks), len(marks)))
        elif other:
            total += sum(1 if c in single_characters else len(c.encode(errors="replace")) for c in other)
        else:
            total += 1
    return total
