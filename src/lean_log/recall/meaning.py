"""The ranking's way to the model. Whatever is wrong with it, the answer on words stands."""

from collections.abc import Collection, Sequence

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.store.model_choice import ModelError, missing_extra, read_choice
from lean_log.store.model_files import files_in

# An entry's number, its score and its confidence.
Rated = tuple[int, float, float]


def with_meaning(
    source: Source, index: Index, question: str, by_words: Sequence[Rated], allowed: Collection[int] | None
) -> Sequence[Rated]:
    """`by_words`, ranked again with the entries that say the same in other words."""
    try:
        choice = read_choice()
        files = files_in(choice.folder)
        from lean_log.index.encoder import loaded
        from lean_log.recall.fusion import fused

        return fused(index, loaded(files), choice.floors, question, by_words, allowed)
    except ImportError:
        problem = missing_extra()
    except ModelError as error:
        problem = error
    source.note(f"answered on words alone: {problem}")
    return by_words
