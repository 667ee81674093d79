"""Every word of some entries with its scores, for a page that must search them without an index."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from lean_log.index.counts import IndexedText
from lean_log.index.database import Database
from lean_log.index.forms import word_forms
from lean_log.index.text import WEIGHTS, Words
from lean_log.index.words import unaccented
from lean_log.model.browsing import Stem

_TABLE = """CREATE VIRTUAL TABLE text USING fts5(
    name, tags, problem, rest, forms, content='', tokenize='porter unicode61 remove_diacritics 2')"""
_INSERT = "INSERT INTO text(rowid, name, tags, problem, rest, forms) VALUES(?, ?, ?, ?, ?, ?)"
_WORD = re.compile(r"[^\W_]+")


def word_scores(texts: Sequence[IndexedText]) -> list[Stem]:
    """BM25 adds up word by word, so these rank any query. The rest of the log has no part in them."""
    typed = {word for text in texts for word in _WORD.findall(" ".join(text))}
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(_TABLE)
        connection.executemany(_INSERT, ((row, *text) for row, text in enumerate(texts)))
        connection.commit()
        words = Words(Database(connection))
        return [
            Stem(forms, dict(words.scored([forms[:1]], WEIGHTS, None, -1)))
            for forms in word_forms(set(map(unaccented, typed)))
        ]
