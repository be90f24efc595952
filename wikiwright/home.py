"""The folder that holds wikiwright's state, and its config.toml. Cheap to import."""

import os
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import platformdirs
import tomli_w

from wikiwright.errors import WikiwrightError

CONFIG_VERSION = 1
DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def home_folder() -> Path:
    named = os.environ.get("WIKIWRIGHT_HOME")
    return (
        Path(named).expanduser().resolve() if named else platformdirs.user_data_path("wikiwright")
    )


def indexes_folder() -> Path:
    """For what can always be made again."""
    return home_folder() / "indexes"


def private_folder(path: Path) -> Path:
    """Creates a folder that only its owner can enter. An existing one is left as it is."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WikiwrightError(
            f"Can't create {path}: {error.strerror}. Set WIKIWRIGHT_HOME to a folder you can write."
        ) from error
    return path


def write_private(path: Path, text: str) -> None:
    """Replaces a file in one step, readable by its owner alone."""
    folder = private_folder(path.parent)
    try:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder, delete=False) as draft:
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    except OSError as error:
        raise WikiwrightError(
            f"Can't write {path}: {error.strerror}. Check the folder's permissions and free space."
        ) from error


def read_config(home: Path) -> dict[str, Any]:
    path = home / "config.toml"
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise WikiwrightError(f"Can't read {path}: {error}. Correct it or delete it.") from error
    version = config.pop("version", CONFIG_VERSION)
    if version != CONFIG_VERSION:
        raise WikiwrightError(
            f"{path} has format version {version}, and this wikiwright reads {CONFIG_VERSION}. "
            "Upgrade wikiwright."
        )
    return config


def text_setting(name: str) -> str:
    """One setting, or "" if it is unset. Reading can't wait for `load_settings` to check all."""
    given = os.environ.get(f"WIKIWRIGHT_{name.upper()}")
    return str(given or read_config(home_folder()).get(name, ""))


def remember(home: Path, name: str, value: str | list[str]) -> None:
    config = read_config(home)
    if config.get(name) != value:
        updated = {"version": CONFIG_VERSION, **config, name: value}
        write_private(home / "config.toml", tomli_w.dumps(updated))
