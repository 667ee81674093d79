"""The user's choice of an embedding model, which turns meaning on. No project has a say in it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lean_log.model.errors import LeanLogError, storage_errors
from lean_log.store.durable import replace_file
from lean_log.store.places import model_setting


class ModelError(LeanLogError):
    """A model that cannot be fetched, found or run."""


def missing_extra() -> ModelError:
    return ModelError(
        "meaning needs the extra 'semantic'",
        "install l-log again with it, as in: pipx install --force '.[semantic]'",
    )


class Floors(NamedTuple):
    """How alike a model finds unrelated texts, and their tokens. It is near 0 for some and 0.8 for others."""

    whole: float
    token: float


class ModelChoice(NamedTuple):
    """`name` is a model of the hub, or a folder."""

    name: str
    folder: Path
    floors: Floors


def read_choice() -> ModelChoice:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(model_setting().read_bytes())
        choice = ModelChoice(str(saved["name"]), Path(saved["folder"]), Floors(*map(float, saved["floors"])))
        # A relative folder would be looked for in whatever project is open.
        if choice.folder.is_absolute() and all(-1 < floor < 1 for floor in choice.floors):
            return choice
    raise ModelError(f"cannot read {model_setting()}", "run: l-log init --semantic")


def save_choice(choice: ModelChoice) -> None:
    path = model_setting()
    text = json.dumps(choice._asdict(), default=str, indent=2) + "\n"
    with storage_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, [text.encode()])


def clear_choice() -> bool:
    """Returns whether there was one."""
    path = model_setting()
    with storage_errors("remove", path):
        was_on = path.exists()
        path.unlink(missing_ok=True)
    return was_on
