"""A leaked value, and each kind of file without it."""

import base64
import io
import json
import re
import zlib
from pathlib import Path
from urllib.parse import quote, quote_plus

from lean_log.model.errors import InputError, LogFormatError
from lean_log.model.masks import MASK, SHORTEST_SECRET, TEXT_COLUMNS
from lean_log.model.patch import FilePatch, split_patch
from lean_log.model.schema import COLUMNS
from lean_log.store.leaks import masked
from lean_log.store.snapshot import Snapshot

_LONGEST_TEXT = 2**16


class Leaked:
    """Each line of the text is a value, since a diff breaks a key into lines. No message repeats one."""

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST_TEXT:
            raise InputError("the text is over the limit of 64 KB", "give only the secret")
        lines = {line.strip() for line in text.splitlines()}
        values = [line for line in lines if len(line) >= SHORTEST_SECRET and not line.startswith("-----")]
        if not values:
            raise InputError(
                f"the text is shorter than {SHORTEST_SECRET} characters, so ordinary words would be masked",
                "give it with its label, such as pin=1234",
            )
        if any(value in word or MASK in value for value in values for word in (MASK, *COLUMNS)):
            raise InputError("the text is a word that l-log itself writes", "give the secret itself")
        try:
            self.spellings = {form.encode() for value in values for form in _spellings(value)}
        except UnicodeEncodeError:
            raise InputError("the text is not valid Unicode", "pass it as UTF-8") from None
        self._wide = [form.decode().encode("utf-16-le") for form in self.spellings]

    def is_in(self, data: bytes) -> bool:
        return any(form in data for form in (*self.spellings, *self._wide))

    def mask(self, data: bytes) -> bytes:
        return masked(masked(data, self._wide, "utf-16-le"), self.spellings)

    def mask_log(self, path: Path, data: bytes) -> bytes:
        """Every other byte stays, so damaged rows and unreadable backups are masked too."""
        hidden = self.mask(data)
        if hidden != data and _frame(path, hidden) != _frame(path, data):
            raise InputError(
                f"the text is part of the header, an id or a time in {path}",
                "nothing changed; give the whole secret, or remove that entry",
            )
        return hidden

    def mask_patch(self, patch: bytes) -> bytes:
        """A binary file's part is compressed, so it goes whole."""
        for file in split_patch(patch) if b"\nGIT binary patch" in patch else ():
            if file.is_binary and self.is_in(_binary_content(file)):
                patch = f"# left out, {MASK}: {file.path!r}\n".encode() + patch.replace(file.data, b"")
        return self.mask(patch)

    def mask_git_object(self, data: bytes) -> bytes:
        """The object keeps its id, which git does not check on reading, so that checkpoints stay whole."""
        header, _, content = _inflated(data).partition(b"\0")
        if not (header.startswith(b"blob") and self.is_in(content)):
            return data
        content = self.mask(content)
        return zlib.compress(b"blob %d\0" % len(content) + content)


def _spellings(value: str) -> set[str]:
    """As typed, and as CSV, JSON and URLs write it."""
    in_json = {json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
    in_urls = {quote(value, ""), quote(value, "!*'()"), quote(value), quote_plus(value)}
    return {value, value.replace('"', '""'), *in_json, *in_urls}


def _frame(path: Path, data: bytes) -> list[list[str]] | None:
    """What masking must not change: the columns, and each row's id, links and times."""
    columns = [column for column in COLUMNS if column not in TEXT_COLUMNS]
    try:
        with Snapshot(path, file=io.BytesIO(data)) as log:
            scan = log.scan()
            rows = [[row.entry[column] for column in columns[not row.is_whole :]] for row in scan]
            return [*rows, *(layout.columns for layout in scan.layouts)]
    except LogFormatError:
        return None


def _binary_content(file: FilePatch) -> bytes:
    """Both sides of a binary patch. Each line starts with a letter for its length."""
    hunks = re.split(rb"\n(?:literal|delta) \d+\n", file.data.replace(b"\r\n", b"\n"))[1:]
    try:
        packed = [b"".join(base64.b85decode(line[1:]) for line in hunk.split()) for hunk in hunks]
    except ValueError:
        return b""
    return b"".join(map(_inflated, packed))


def _inflated(data: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(data)
    except zlib.error:
        return b""
