"""A file's lines, read in batches from any offset."""

from collections.abc import Iterator
from typing import BinaryIO

from lean_log.model.errors import LogFormatError
from lean_log.model.schema import COLUMNS, MAX_CELL_BYTES

# Every cell at its limit and made of quotes, which CSV doubles.
MAX_ROW_BYTES = 2 * MAX_CELL_BYTES * len(COLUMNS)
_BATCH_BYTES = 2**17


def line_batches(file: BinaryIO, start: int, stop: int) -> Iterator[list[bytes]]:
    """The lines between two offsets, each with its LF, CRLF or CR."""
    size = _BATCH_BYTES
    while start < stop:
        # Seeking each time lets several readers share one open file.
        file.seek(start)
        wanted = min(size, stop - start)
        data = file.read(wanted)
        lines = data.splitlines(keepends=True)
        if len(data) < wanted or start + wanted == stop:
            yield lines
            return
        unfinished = lines.pop()
        if lines:
            start += len(data) - len(unfinished)
            size = _BATCH_BYTES
            yield lines
        elif size - data.count(0) > MAX_ROW_BYTES:
            # NUL padding, which a crash can leave at any length, is no part of a row.
            number = 1 + sum(map(len, line_batches(file, 0, start)))
            raise LogFormatError(
                f"line {number} of the log is far over the limit of 1 MB a cell", "shorten it"
            )
        else:
            size *= 2


def ending(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]
