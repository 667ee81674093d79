"""Turning meaning on: getting the model, proving that it runs, and reading the log with it."""

import os
from contextlib import suppress
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from statistics import fmean

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.store.model_choice import (
    Floors,
    ModelChoice,
    ModelError,
    missing_extra,
    read_choice,
    save_choice,
)
from lean_log.store.model_files import DEFAULT_MODEL, download, downloaded, files_in, is_hub_name

_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
# About half a minute's work.
_READ_AT_ONCE = 3000
_READ_BETWEEN_SAVES = 50
_UNRELATED = (
    "Retry the payment when the bank times out",
    "The tooltip covers the legend on narrow screens",
    "Why does the compiler reject this lifetime?",
    "Sensor readings drift after the firmware sleeps",
    "Document how translators add a new language",
    "Old backups are never deleted from the bucket",
)


def turn_on(source: Source, model: str | os.PathLike[str] | None) -> str:
    """Returns the model's name. Without `model`, that is the one chosen before, or the default."""
    if not all(map(find_spec, _PACKAGES)):
        raise missing_extra()
    name = str(source.cwd / model) if isinstance(model, os.PathLike) else model
    try:
        choice = _working_choice(source, name)
    except ImportError as error:  # Another program brought these packages, in versions that will not do.
        raise missing_extra() from error
    save_choice(choice)
    if left := source.ask(lambda index: _read_entries(source, index, choice)):
        source.note(f"the model has yet to read {left} older entries; run this again for more")
    return choice.name


def _working_choice(source: Source, name: str | None) -> ModelChoice:
    with suppress(ModelError):
        before = read_choice()
        name = name or before.name
        if name == before.name:
            return _tried(name, before.folder)
    name = name or DEFAULT_MODEL
    if not is_hub_name(name):
        folder = Path(os.path.realpath(source.cwd / os.path.expanduser(name)))
        return _tried(str(folder), folder)
    if here := downloaded(name):
        with suppress(ModelError):
            return _tried(name, here)
        source.note(f"the copy in {here} is incomplete or damaged")
    return _tried(name, download(name, source.note))


def _tried(name: str, folder: Path) -> ModelChoice:
    from lean_log.index.meaning.encoder import loaded

    try:
        encoder = loaded(files_in(folder))
        pairs = list(combinations(map(encoder.read, _UNRELATED), 2))
    except ModelError as error:
        raise ModelError(error.cause, f"name another model, such as {DEFAULT_MODEL}") from error
    whole = fmean(first.whole @ second.whole for first, second in pairs)
    token = fmean((first.tokens @ second.tokens.T).mean() for first, second in pairs)
    return ModelChoice(name, folder, Floors(round(whole, 3), round(token, 3)))


def _read_entries(source: Source, index: Index, choice: ModelChoice) -> int:
    """Returns how many are left."""
    from lean_log.index.meaning.encoder import loaded
    from lean_log.index.meaning.meanings import Meanings

    meanings = Meanings(index, loaded(files_in(choice.folder)))
    numbers = meanings.unread()[:_READ_AT_ONCE]
    try:
        for done, number in enumerate(numbers):
            source.progress(done, len(numbers))
            meanings.of(number)
            if done % _READ_BETWEEN_SAVES == 0:
                meanings.save()
    finally:
        source.progress(len(numbers), len(numbers))
        meanings.save()
    return len(meanings.unread())
