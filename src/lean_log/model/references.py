"""How people name an entry, or a place in a file."""

from collections.abc import Sequence

from lean_log.model.errors import EntryNotFoundError
from lean_log.model.schema import SHORT_ID_LENGTH

# For an id that would read as an index, or as `last`.
ID_PREFIX = "id:"
# Shorter ids were chosen by someone, and read best whole.
OPAQUE_ID = 32


def id_start(entry_id: str) -> str:
    """The usual short form of an id. Only the log can tell whether another id starts the same."""
    if len(entry_id) < OPAQUE_ID:
        return entry_id
    return entry_id[:SHORT_ID_LENGTH]


def index_in(reference: str) -> int | None:
    """The index that `reference` spells. Eight digits or more are an id prefix."""
    is_index = reference.isascii() and reference.isdigit() and len(reference) < SHORT_ID_LENGTH
    return int(reference) if is_index else None


def names_id(reference: str, entry_id: str) -> bool:
    return entry_id == reference or (len(reference) >= SHORT_ID_LENGTH and entry_id.startswith(reference))


def no_entries() -> EntryNotFoundError:
    return EntryNotFoundError("No log entries found", "add one with: l-log add NAME --problem=TEXT")


def not_found(reference: str, count: int, matches: Sequence[str]) -> EntryNotFoundError:
    if not count:
        return no_entries()
    if matches:
        return EntryNotFoundError(
            f"'{reference}' starts {len(matches)} ids ({', '.join(sorted(matches)[:3])})",
            "give more of the id",
        )
    if index_in(reference.removeprefix("-")) is not None:
        return EntryNotFoundError(
            f"Index {reference} out of range (0-{count - 1})", "give one in range, or 'last'"
        )
    return EntryNotFoundError(
        f"no entry '{reference}'", "give an index, an id, 8 or more of its first characters, or 'last'"
    )
