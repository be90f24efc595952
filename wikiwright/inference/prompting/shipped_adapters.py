"""The LoRA adapters that ship with wikiwright, for the default model and the checker."""

import hashlib
from functools import cache
from pathlib import Path

import yaml

from wikiwright.inference.engine import Adapter
from wikiwright.inference.prompting.recipes import FOLDER, RECIPE_FILE, Recipe, load_recipe


@cache
def reader_recipe(name: str = "reader") -> Recipe:
    return load_recipe(name)


@cache
def checker_recipe() -> Recipe:
    return Recipe(**yaml.safe_load((FOLDER / "checker" / RECIPE_FILE).read_bytes()))


@cache
def reader_adapter(name: str = "reader") -> Adapter:
    return _shipped(FOLDER / name)


@cache
def checker_adapter() -> Adapter:
    return _shipped(FOLDER / "checker")


@cache
def checked_reader() -> Adapter:
    """Names the reader's adapter and the checker, answering together."""
    return _shipped(FOLDER / "checker", reader_adapter().checksum)


def _shipped(folder: Path, partner: str = "") -> Adapter:
    parts = [(folder / name).read_bytes() for name in ("adapters.safetensors", RECIPE_FILE)]
    return Adapter(hashlib.sha256(b"".join([*parts, partner.encode()])).hexdigest(), folder)
