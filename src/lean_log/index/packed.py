"""A list of entries that takes little memory."""

import marshal
from collections.abc import Iterable, Sequence
from typing import Any, Self

from lean_log.model.entry import Entry
from lean_log.model.state import Standing


class Packed(Sequence[Entry]):
    def __init__(self, packed: list[bytes]) -> None:
        self._packed = packed

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        return cls([_pack(entry) for entry in entries])

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return Packed(self._packed[place])
        cells, extra, position, standing = marshal.loads(self._packed[place])
        return Entry(cells.split("\n"), extra, position).with_standing(Standing(*standing))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


def _pack(entry: Entry) -> bytes:
    return marshal.dumps(("\n".join(entry.cells), dict(entry.extra), entry.index, tuple(entry.standing)))
