"""The ranking's way to the model. Whatever is wrong with it, the answer on words stands."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.hits import CLOSE
from lean_log.store.model_choice import ModelError, missing_extra, read_choice
from lean_log.store.model_files import files_in

if TYPE_CHECKING:
    from lean_log.recall.matching.fusion import Rated

# Before a question the model reads what is new among the last entries, and a few older ones.
_LAST_ALWAYS_READ = 128
_OLDER_READ_EACH_TIME = 4


def with_meaning(
    source: Source, index: Index, question: str, by_words: Sequence[Rated], allowed: Collection[int] | None
) -> Sequence[Rated]:
    """`by_words`, ranked again with the entries that say the same in other words."""
    try:
        return _ask_model(source, index, question, by_words, allowed)
    except ImportError:
        problem = missing_extra()
    except ModelError as error:
        problem = error
    source.note(f"answered on words alone: {problem}")
    return by_words


def _ask_model(
    source: Source, index: Index, question: str, by_words: Sequence[Rated], allowed: Collection[int] | None
) -> Sequence[Rated]:
    from lean_log.index.meaning.encoder import loaded
    from lean_log.index.meaning.meanings import Meanings
    from lean_log.recall.matching.fusion import fused

    choice = read_choice()
    encoder = loaded(files_in(choice.folder))
    if not encoder.knows_language_of(question):
        return by_words
    meanings = Meanings(index, encoder)
    step = len(meanings.unread(_LAST_ALWAYS_READ)) + _OLDER_READ_EACH_TIME
    unread = meanings.unread()
    for number in unread[:step]:
        meanings.of(number)
    ranked = fused(meanings, encoder.read(question), choice.floors, by_words, allowed)
    meanings.save()
    if unread[step:] and not any(confidence >= CLOSE for _, _, confidence in ranked):
        source.note(
            f"the model has yet to read {len(unread) - step} older entries; run: l-log init --semantic"
        )
    return ranked
