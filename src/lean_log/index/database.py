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

    def insert(self, start: str, width: int, values: list[object]) -> None:
        """`values` holds rows of `width` cells. One statement takes many, and runs without the GIL."""
        step = min(self.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER), 32766) // width * width
        row = f"({','.join('?' * width)})"
        for first in range(0, len(values), step):
            part = values[first : first + step]
            self.connection.execute(f"{start} VALUES {','.join([row] * (len(part) // width))}", part)


def _bound(value: object) -> object:
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps(list(value))
    return value
