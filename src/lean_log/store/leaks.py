"""Values that `redact` took out, remembered by a salted hash so that no copy brings them back."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lean_log.model.entry import Entry, all_cells, entry_from
from lean_log.model.masks import MASK, TEXT_COLUMNS
from lean_log.model.schema import POSITION
from lean_log.store.durable import replace_file
from lean_log.store.private import homes, writable_home

LEAKS_FILE = "leaks.json"
_PARITY = bytes(b"01"[byte & 1] for byte in range(256))
_PARITY_BYTES = 16


class _Fingerprint(NamedTuple):
    """`parity` says which of the first bytes are odd, so that few places in a text need hashing."""

    length: int
    parity: str
    salt: str
    digest: str

    def places(self, data: bytes, parities: bytes) -> Iterator[bytes]:
        pattern, at = self.parity.encode(), -1
        while (at := parities.find(pattern, at + 1)) >= 0:
            yield data[at : at + self.length]

    def matches(self, value: bytes) -> bool:
        return _digest(self.salt, value) == self.digest


class Leaks:
    """Each method returns its argument with those values masked. With none known, they cost nothing."""

    def __init__(self, log_path: Path) -> None:
        self._log_path = log_path
        self._known = [known for home in homes(log_path) for known in _load(home / LEAKS_FILE)]

    def __bool__(self) -> bool:
        return bool(self._known)

    def remember(self, spellings: Iterable[bytes]) -> None:
        path = writable_home(self._log_path) / LEAKS_FILE
        new = [_fingerprint(value) for value in spellings if not self._knows(value)]
        replace_file(path, [json.dumps([*_load(path), *new]).encode()])
        self._known += new

    def mask_bytes(self, data: bytes) -> bytes:
        if not self._known:
            return data
        parities = data.translate(_PARITY)
        found = {v for known in self._known for v in set(known.places(data, parities)) if known.matches(v)}
        return masked(data, found)

    def mask_text(self, text: str) -> str:
        if not self._known:
            return text
        return self.mask_bytes(text.encode(errors="surrogateescape")).decode(errors="surrogateescape")

    def mask_entry(self, entry: Entry) -> Entry:
        if not self._known:
            return entry
        cells = all_cells(entry)
        texts = {c: cell for c, cell in cells.items() if c in TEXT_COLUMNS or c not in POSITION}
        whole = "\0".join(texts.values())
        if (hidden := self.mask_text(whole)) == whole:
            return entry
        return entry_from(cells | dict(zip(texts, hidden.split("\0"), strict=True)))

    def _knows(self, value: bytes) -> bool:
        return any(known.matches(value) for known in self._known)


def masked(data: bytes, values: Iterable[bytes], encoding: str = "utf-8") -> bytes:
    for value in sorted(values, key=len, reverse=True):
        data = data.replace(value, MASK.encode(encoding))
    return data


def _fingerprint(value: bytes) -> _Fingerprint:
    salt = os.urandom(16).hex()
    parity = value[:_PARITY_BYTES].translate(_PARITY).decode()
    return _Fingerprint(len(value), parity, salt, _digest(salt, value))


def _digest(salt: str, value: bytes) -> str:
    import hashlib

    return hashlib.sha256(salt.encode() + value).hexdigest()


def _load(path: Path) -> list[_Fingerprint]:
    try:
        return [_Fingerprint(*fields) for fields in json.loads(path.read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
