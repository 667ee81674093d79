"""The words that the log uses, as they are spelled. It holds no more of them than a new index would."""

import re
import string
from collections.abc import Collection

from lean_log.index.database import IN_LIST, Database
from lean_log.index.words import unaccented

_ALL_TEXT = "name || ' ' || tags || ' ' || problem || ' ' || rest || ' ' || forms"
_WORDS_REMEMBERED = 200_000
_PUNCTUATION = string.punctuation.encode()
_ROUGHLY_TOKENISED = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class NewWords:
    """Spares SQLite the words that it has been given before, which are nearly all."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()

    def of(self, text: str) -> str:
        if len(self._seen) > _WORDS_REMEMBERED:
            self._seen.clear()
        new = set(text.encode().translate(_ROUGHLY_TOKENISED).split()) - self._seen
        self._seen |= new
        return b" ".join(new).decode()


def _tokenise(db: Database, text: str) -> None:
    """Into `temp.terms`, by the rules of the search itself."""
    db.run(
        """CREATE VIRTUAL TABLE IF NOT EXISTS temp.spelling USING fts5(
           words, content='', detail=none, columnsize=0, tokenize='unicode61 remove_diacritics 2')"""
    )
    db.run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(spelling, row)")
    db.run("INSERT INTO spelling(spelling) VALUES('delete-all')")
    db.run("INSERT INTO spelling(rowid, words) VALUES(1, ?)", text)


def learn_words(db: Database, text: str) -> None:
    _tokenise(db, text)
    db.run("INSERT OR IGNORE INTO vocabulary SELECT term FROM terms")


def words_of(db: Database, numbers: Collection[int]) -> set[str]:
    _tokenise(db, " ".join(db.column(f"SELECT {_ALL_TEXT} FROM text WHERE rowid {IN_LIST}", numbers)))
    return set(db.column("SELECT term FROM terms"))


def forget_unused(db: Database, words: Collection[str]) -> None:
    db.run(f"DELETE FROM vocabulary WHERE term {IN_LIST}", [word for word in words if not _is_used(db, word)])


def _is_used(db: Database, word: str) -> bool:
    # The search finds every ending of the word, so the spelling is checked here.
    sql = f"SELECT {_ALL_TEXT} AS said FROM text WHERE text MATCH ? AND (instr(lower(said), ?) OR ?)"
    bare = unaccented(word)
    for (text,) in db.run(sql, f'"{word}"', word, not word.isascii()):
        if bare in re.findall(r"[^\W_]+", unaccented(text)):
            return True
    return False
