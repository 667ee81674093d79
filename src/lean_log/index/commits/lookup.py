"""Looking commits up in their index. Ranking asks it the same questions as the entries' index."""

from collections.abc import Collection, Iterable
from functools import cached_property

from lean_log.index.commits.messages import bare_title, reverted_by
from lean_log.index.database import IN_LIST, LAST_CHARACTER, Database
from lean_log.index.text import Words
from lean_log.model.commit import Commit, CommitFacts

# `text` and `vocabulary` are shaped like the entries'. Any change to this text rebuilds older caches.
TABLES = """
CREATE TABLE meta(head TEXT, shallow_file TEXT, boundary BLOB, size INT);
CREATE TABLE commits(
    n INTEGER PRIMARY KEY, sha TEXT UNIQUE, parent TEXT, time INT, author TEXT, subject TEXT, body TEXT,
    files TEXT, may_revert INT);
CREATE INDEX reverts ON commits(n) WHERE may_revert;
CREATE TABLE touches(path TEXT, n INT, PRIMARY KEY(path, n)) WITHOUT ROWID;
CREATE TABLE paths(path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE text USING fts5(
    name, tags, problem, rest, forms, content='', tokenize='porter unicode61 remove_diacritics 2');
INSERT INTO text(text, rank) VALUES('hashsize', 8000000);
CREATE VIRTUAL TABLE spelling USING fts5(
    words, content='', detail=none, tokenize='unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(spelling, row)
"""
_FACTS = "SELECT sha, parent, time, author, subject, body, files FROM commits"


class CommitIndex:
    def __init__(self, db: Database, size: int) -> None:
        self.size = size
        self.text = Words(db)
        self._db = db

    def entry(self, number: int) -> Commit:
        facts = self.facts(number)
        return Commit(facts, reverted_by(facts, self._citing))

    def facts(self, number: int) -> CommitFacts:
        return self._where("n = ?", number)[0]

    def with_commit(self, prefix: str) -> list[int]:
        sql = "SELECT n FROM commits WHERE sha BETWEEN ? AND ?"
        return self._db.column(sql, prefix, prefix + LAST_CHARACTER)

    def by_time(self, among: Collection[int]) -> list[int]:
        """Newest first."""
        sql = f"SELECT n FROM commits WHERE n {IN_LIST} ORDER BY time DESC, n DESC"
        return self._db.column(sql, list(among))

    def paths(self) -> list[str]:
        return self._db.column("SELECT path FROM paths")

    def touching(self, paths: Iterable[str]) -> list[int]:
        """Last first."""
        sql = f"SELECT DISTINCT n FROM touches WHERE path {IN_LIST} ORDER BY n DESC"
        return self._db.column(sql, list(paths))

    def _citing(self, commit: CommitFacts) -> list[CommitFacts]:
        sha, title = commit.sha[:7], bare_title(commit)
        return [later for later in self._reverts if sha in later.body or title in later.subject]

    @cached_property
    def _reverts(self) -> list[CommitFacts]:
        return self._where("may_revert")

    def _where(self, condition: str, *parameters: object) -> list[CommitFacts]:
        rows = self._db.rows(f"{_FACTS} WHERE {condition}", *parameters)
        return [CommitFacts(*row)._replace(files=row[-1].splitlines()) for row in rows]
