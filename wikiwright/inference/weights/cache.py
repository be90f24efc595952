"""Finds a model on this machine, with no network request."""

import json
import re
from pathlib import Path

from wikiwright.inference.weights.identity import (
    folder_digest,
    measured_digests,
    weight_files,
    weights_id,
)

_HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")


def find_model(model: str) -> Path | None:
    """A folder, or a whole snapshot in the Hugging Face cache. A measured model's name stands
    for the measured weights, wherever another program has since moved the cache's `main`."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if not (cache := cache_folder(model)):
        return None
    main, measured = cache / "refs" / "main", measured_digests().get(model)
    latest = main.read_text("ascii").strip() if main.exists() else ""
    for snapshot in sorted(cache.glob("snapshots/*"), key=lambda one: (one.name != latest, one)):
        if _is_whole(snapshot) and measured in (None, folder_digest(snapshot)):
            return snapshot
    return None


def known_weights(model: str) -> str | None:
    """The id of the weights that this name stands for, if that is known without a download."""
    if model in measured_digests():
        return model
    folder = find_model(model)
    return weights_id(folder) if folder and weight_files(folder) else None


def cache_folder(model: str) -> Path | None:
    """None if no model on the hub could have this name."""
    # Imported here, because it is slow to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    if not _HUB_NAME.fullmatch(model):
        return None
    return Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")


def _is_whole(snapshot: Path) -> bool:
    index = snapshot / "model.safetensors.index.json"
    found = {path.name for path in weight_files(snapshot)}
    if index.exists() and "model.safetensors" not in found:
        has_weights = found >= set(json.loads(index.read_bytes())["weight_map"].values())
    else:
        has_weights = bool(found)
    has_tokenizer = any(snapshot.glob("tokenizer*"))
    return has_weights and has_tokenizer and (snapshot / "config.json").exists()
