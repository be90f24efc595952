"""Fetches a model's weights into the Hugging Face cache, with progress, and resumes after a break.

The hub's client starts a broken download again from nothing, and a model can be 17 GB.
"""

import hashlib
import io
import logging
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from filelock import FileLock

from wikiwright.errors import ModelLoadError
from wikiwright.home import home_folder, write_private

log = logging.getLogger(__name__)

_WEIGHTS = "model*.safetensors"
_GB = 10**9
_SPARE_BYTES = _GB // 2
_SECONDS_BETWEEN_LOG_LINES = 15
_STALE_SECONDS = 60


@dataclass(frozen=True)
class _Blob:
    url: str
    size: int
    # Its name in the cache is its SHA-256.
    path: Path

    @property
    def part(self) -> Path:
        return self.path.with_suffix(".part")

    @property
    def had(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0


def fetch_weights(model: str) -> None:
    """Leaves the small files, and a name that the hub doesn't know, to the model's loader."""
    if Path(model).is_dir() or not (blobs := _missing(model)):
        return
    folder = blobs[0].path.parent
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "wikiwright.lock"):
        blobs = [blob for blob in blobs if not blob.path.exists()]
        total, had = sum(blob.size for blob in blobs), sum(blob.had for blob in blobs)
        if (free := shutil.disk_usage(folder).free) < total - had + _SPARE_BYTES:
            raise ModelLoadError(
                f"{model} needs {(total - had) / _GB:.1f} GB more, and {folder} has only "
                f"{free / _GB:.1f} GB free. Free some space, or set HF_HOME to a larger disk."
            )
        meter = _Meter(model, total, had)
        try:
            for blob in blobs:
                _download(model, blob, meter.add)
        finally:
            _note_path().unlink(missing_ok=True)


def download_under_way() -> str | None:
    """In words, if a process of this home is at one."""
    with suppress(FileNotFoundError):
        if time.time() - _note_path().stat().st_mtime < _STALE_SECONDS:
            return _note_path().read_text("utf-8")
    return None


def _missing(model: str) -> list[_Blob]:
    # Imported here, because they are slow to import.
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, list_repo_files
    from huggingface_hub.file_download import repo_folder_name

    try:
        cache = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=model, repo_type="model"))
        if any(cache.glob(f"snapshots/*/{_WEIGHTS}")) and not any(cache.glob("blobs/*.part")):
            return []
        urls = [hf_hub_url(model, f) for f in list_repo_files(model) if fnmatch(f, _WEIGHTS)]
        found = [(url, get_hf_file_metadata(url)) for url in urls]
    except Exception:  # The hub's errors share no base class, and the loader will name this one.
        return []
    blobs = (
        _Blob(url, about.size, cache / "blobs" / about.etag)
        for url, about in found
        if about.size and about.etag and about.etag.isalnum() and len(about.etag) == 64
    )
    return [blob for blob in blobs if not blob.path.exists()]


def _download(model: str, blob: _Blob, on_written: Callable[[int], None]) -> None:
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import (  # type: ignore[attr-defined]
        build_hf_headers,
        disable_progress_bars,
    )

    class Metered(io.FileIO):
        def write(self, data: Any, /) -> int:
            on_written(written := super().write(data))
            return written

    disable_progress_bars("huggingface_hub.http_get")
    blob.part.touch()
    try:
        with io.BufferedWriter(Metered(blob.part, "r+")) as file:
            had, headers = file.seek(0, os.SEEK_END), build_hf_headers()
            http_get(blob.url, file, resume_size=had, headers=headers, expected_size=blob.size)
    except Exception as error:
        raise ModelLoadError(
            f"The download of {model} broke off ({type(error).__name__}). Check the network and "
            "the disk. The same command goes on from where it stopped."
        ) from error
    with blob.part.open("rb") as done:
        is_whole = hashlib.file_digest(done, "sha256").hexdigest() == blob.path.name
    if not is_whole:
        blob.part.unlink()
        raise ModelLoadError(f"A file of {model} arrived damaged. Run this again to fetch it anew.")
    blob.part.replace(blob.path)


class _Meter:
    def __init__(self, model: str, total: int, had: int) -> None:
        self._model, self._total, self._had, self._done = model, total, had, had
        self._started = time.monotonic()
        self._logged_at = float("-inf")
        self.add(0)

    def add(self, written: int) -> None:
        self._done = min(self._done + written, self._total)
        now, new = time.monotonic(), self._done - self._had
        line = f"Downloading {self._model}: {self._done / _GB:.1f} of {self._total / _GB:.1f} GB"
        if new:
            seconds = (self._total - self._done) * (now - self._started) / new
            line += f", {timedelta(seconds=round(seconds))} left"
        write_private(_note_path(), line)
        if now - self._logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            self._logged_at = now
            log.warning("%s.", line)


def _note_path() -> Path:
    return home_folder() / "downloading"
