"""The user's choice of an embedding model, which turns meaning on. No project has a say in it."""

import json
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


class ModelChoice(NamedTuple):
    """`name` is a model of the hub, or a folder. `floor` is how alike it finds unrelated texts."""

    name: str
    folder: Path
    floor: float


def read_choice() -> ModelChoice:
    try:
        saved = json.loads(model_setting().read_bytes())
        choice = ModelChoice(str(saved["name"]), Path(saved["folder"]), float(saved["floor"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"cannot read {model_setting()}", "run: l-log init --semantic") from error
    # A relative folder would be looked for in whatever project is open.
    if not choice.folder.is_absolute() or not -1 < choice.floor < 1:
        raise ModelError(f"{model_setting()} was edited", "run: l-log init --semantic")
    return choice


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
