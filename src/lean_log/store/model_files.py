"""An embedding model's two files: finding them in a folder, and downloading them."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lean_log.store.model_choice import ModelError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
# The smallest first.
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


class ModelFiles(NamedTuple):
    """`stamp` changes when either file does."""

    network: Path
    tokenizer: Path
    stamp: str


def is_hub_name(name: str) -> bool:
    """By its shape alone, so that no folder of a project can pose as a model of the hub."""
    return bool(_HUB_NAME.fullmatch(name))


def files_in(folder: Path) -> ModelFiles:
    network = next((folder / name for name in _NETWORKS if os.path.isfile(folder / name)), None)
    tokenizer = folder / _TOKENIZER
    if network is None or not os.path.isfile(tokenizer):
        raise ModelError(f"{folder} lacks {_TOKENIZER} or model.onnx", "run: l-log init --semantic")
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in (network, tokenizer)]
    return ModelFiles(network, tokenizer, repr(stamps))


def downloaded(name: str) -> Path | None:
    """The model's folder, if the hub client's cache has it. That takes no network."""
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    return Path(tokenizer).parent if isinstance(tokenizer, str) else None


def download(name: str, announce: Callable[[str], None]) -> Path:
    """Returns the model's folder in the hub client's cache. What was there is replaced."""
    import httpx2
    from huggingface_hub import HfApi

    hub = HfApi()
    try:
        offered = {file.rfilename for file in hub.model_info(name, timeout=30).siblings or []}
        network = next((file for file in _NETWORKS if file in offered), None)
        if network is None or _TOKENIZER not in offered:
            raise ModelError(f"{name} has no ONNX export", f"name a model that has, such as {DEFAULT_MODEL}")
        size = hub.hf_hub_download(name, network, dry_run=True).file_size or 0
        announce(f"fetching {network} ({size / 1e6:.0f} MB) and {_TOKENIZER} from {hub.endpoint}/{name}")
        hub.hf_hub_download(name, network, force_download=True)
        return Path(hub.hf_hub_download(name, _TOKENIZER, force_download=True)).parent
    except (OSError, ValueError, httpx2.HTTPError) as error:
        reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise ModelError(
            f"cannot download {name} from {hub.endpoint}: {reason}",
            "check the name and the network, or give a folder, as in ./FOLDER",
        ) from error
