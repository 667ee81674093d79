"""What the model makes of a log's entries, each read when it is first needed."""

from itertools import islice

from lean_log.index.entries import Index
from lean_log.index.meaning.encoder import Encoder, Floats, Reading
from lean_log.index.meaning.vectors import Vectors
from lean_log.model.entry import Entry
from lean_log.model.schema import with_breaks

# Comparing a question with more would cost more time and memory than the model itself.
MOST_ENTRIES = 20_000


class Meanings:
    def __init__(self, index: Index, encoder: Encoder) -> None:
        self._index = index
        self._encoder = encoder
        self._vectors = Vectors(index.log.path, encoder.stamp)
        self._digests = dict(index.digests(MOST_ENTRIES))

    def unread(self, among_last: int = MOST_ENTRIES) -> list[int]:
        """The entries that have no vector yet, last first."""
        last = islice(self._digests.items(), among_last)
        return [number for number, digest in last if digest not in self._vectors]

    def of(self, number: int) -> Reading:
        digest = self._digests.get(number)
        if digest is not None and (kept := self._vectors.get(digest)):
            return kept
        reading = self._encoder.read(_text_of(self._index.entry(number)))
        return reading if digest is None else self._vectors.put(digest, reading)

    def similarities(self, whole: Floats) -> dict[int, float]:
        """For each entry that has a vector."""
        known = {number: digest for number, digest in self._digests.items() if digest in self._vectors}
        return dict(zip(known, self._vectors.cosines(known.values(), whole), strict=True))

    def save(self) -> None:
        self._vectors.save(keep=self._digests.values())


def _text_of(entry: Entry) -> str:
    return with_breaks(f"{entry.name}. {entry.problem} {entry.solution} {entry.cause} {entry['tags']}")
