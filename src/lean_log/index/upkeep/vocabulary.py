"""The words that the log uses, as they are spelled. It holds no more of them than a new index would."""

import re
from collections.abc import Collection

from lean_log.index.database import IN_LIST, Database
from lean_log.index.words import unaccented

_ALL_TEXT = "name || ' ' || tags || ' ' || problem || ' ' || rest || ' ' || forms"


def start_spelling(db: Database) -> None:
    """What `spell` is given from now on shows in `temp.terms`, split by the rules of the search itself."""
    db.run(
        """CREATE VIRTUAL TABLE IF NOT EXISTS temp.spelling USING fts5(
           words, content='', detail=none, columnsize=0, tokenize='unicode61 remove_diacritics 2')"""
    )
    db.run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(spelling, row)")
    db.run("INSERT INTO spelling(spelling) VALUES('delete-all')")


def spell(db: Database, number: int, text: str) -> None:
    """`number` must be new since `start_spelling`."""
    db.run("INSERT INTO spelling(rowid, words) VALUES(?, ?)", number, text)


def learn_spelled(db: Database) -> None:
    db.run("INSERT OR IGNORE INTO vocabulary SELECT term FROM terms")


def words_of(db: Database, numbers: Collection[int]) -> set[str]:
    start_spelling(db)
    spell(db, 1, " ".join(db.column(f"SELECT {_ALL_TEXT} FROM text WHERE rowid {IN_LIST}", numbers)))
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
