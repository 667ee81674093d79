"""One open SQLite database, with the few ways in which the index queries it."""

import json
import sqlite3
from typing import Any

# Takes a list or a set of any length as one parameter.
IN_LIST = "IN (SELECT value FROM json_each(?))"
LAST_CHARACTER = "\U0010ffff"


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, [_bound(value) for value in parameters])

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.run(sql, *parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.run(sql, *parameters).fetchone()
        return row and row[0]


def _bound(value: object) -> object:
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps(list(value))
    return value
