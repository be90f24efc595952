"""Fetches a model into the Hugging Face cache, with progress, and resumes after a break.

The hub's `snapshot_download` starts a broken download again from nothing, though a model is
gigabytes, and over HTTP it keeps a damaged file. So the weights are read in ranges, and hashed.
"""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import filter as filter_names
from pathlib import Path

from filelock import FileLock

from wikiwright.errors import ModelLoadError
from wikiwright.home import home_folder, write_private
from wikiwright.inference.weights.cache import cache_folder, find_model
from wikiwright.inference.weights.identity import (
    SHA_256,
    WEIGHT_FILES,
    joint_digest,
    measured_digests,
)

log = logging.getLogger(__name__)

# All that the loaders read beside the weights. A model's own code is never run.
_SMALL_FILES = ("*.json", "*.txt", "*.jinja", "*.model", "*.tiktoken")
_OLDER_WEIGHT_FILES = "pytorch_model*.bin"
_GB = 10**9
_SPARE_BYTES = _GB // 2
# Each is one request, which the hub's client repeats if it fails.
_RANGE_BYTES = 32 * 2**20
_SECONDS_BETWEEN_LOG_LINES = 15
_STALE_SECONDS = 60


@dataclass(frozen=True)
class _Blob:
    file: str
    commit: str
    size: int
    # Its name in the cache is its SHA-256.
    path: Path

    @property
    def part(self) -> Path:
        return self.path.with_suffix(".part")

    @property
    def had(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0


def model_folder(model: str) -> Path:
    """The model's files, which are downloaded only if this machine lacks them."""
    if folder := find_model(model):
        return folder
    if not (cache := cache_folder(model)):
        raise ModelLoadError(f"{model} is neither a folder nor a Hugging Face name.")
    try:
        _fetch(model, cache)
    except ModelLoadError:
        raise
    except Exception as error:  # The hub's errors share no base class.
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise ModelLoadError(
            f"{model} can't be downloaded ({type(error).__name__}: {cause}). Check its name. Its "
            "first use needs the network and room in HF_HOME, and a gated model needs HF_TOKEN."
        ) from error
    if not (folder := find_model(model)):
        raise ModelLoadError(f"{model} lacks a config.json, a tokenizer or safetensors weights.")
    return folder


def download_under_way() -> str | None:
    """In words, if a process of this home is at one."""
    with suppress(FileNotFoundError):
        if time.time() - _note_path().stat().st_mtime < _STALE_SECONDS:
            return _note_path().read_text("utf-8")
    return None


def _fetch(model: str, cache: Path) -> None:
    # Imported here, because it is slow to import.
    from huggingface_hub import hf_hub_download

    commit, files, blobs = _release(model, cache)
    (cache / "blobs").mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "blobs" / "wikiwright.lock"):
        if find_model(model):
            return
        _download_all(model, [blob for blob in blobs if not blob.path.exists()])
        # The weights come last, so that a snapshot which has them is whole.
        for file in files:
            if file not in (blob.file for blob in blobs):
                hf_hub_download(model, file, revision=commit)
        for blob in blobs:
            _place(blob, cache / "snapshots" / commit / blob.file)


def _release(model: str, cache: Path) -> tuple[str, list[str], list[_Blob]]:
    """The commit to fetch, its files with the weights last, and the blobs of those."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, list_repo_files

    measured = measured_digests().get(model)
    for revision in _revisions(model):
        names = [name for name in list_repo_files(model, revision=revision) if "/" not in name]
        weights = filter_names(names, WEIGHT_FILES) or filter_names(names, _OLDER_WEIGHT_FILES)
        about = {f: get_hf_file_metadata(hf_hub_url(model, f, revision=revision)) for f in weights}
        if about and measured in (None, joint_digest(str(one.etag) for one in about.values())):
            commit = str(about[weights[0]].commit_hash)
            small = [name for pattern in _SMALL_FILES for name in filter_names(names, pattern)]
            blobs = [
                _Blob(f, commit, one.size, cache / "blobs" / one.etag)
                for f, one in about.items()
                if one.size and one.etag and SHA_256.fullmatch(one.etag)
            ]
            return commit, [*small, *weights], blobs
        if not measured:
            raise ModelLoadError(f"{model} has no safetensors weights. Choose another model.")
    raise ModelLoadError(
        f"The hub no longer has the weights of {model} that wikiwright's adapters were trained on "
        f"(SHA-256 {measured}). Upgrade wikiwright, or copy {cache} from a machine that has them."
    )


def _revisions(model: str) -> Iterator[str]:
    """`main`, and then its history, for measured weights that have since been replaced."""
    from huggingface_hub import list_repo_commits

    yield "main"
    yield from (commit.commit_id for commit in list_repo_commits(model)[1:])


def _download_all(model: str, blobs: list[_Blob]) -> None:
    if not blobs:
        return
    folder = blobs[0].path.parent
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


def _place(blob: _Blob, path: Path) -> None:
    """Left to the hub's client, a blob is copied where links can't be made, and is fetched again
    if the hub then gives it another tag."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        try:
            path.symlink_to(os.path.relpath(blob.path, path.parent))
        except OSError:
            blob.path.replace(path)
    # What was left of a download, if another program finished it or was killed at it.
    blob.part.unlink(missing_ok=True)
    for left in blob.path.parent.glob(f"{blob.path.name}*.incomplete"):
        if time.time() - left.stat().st_mtime > _STALE_SECONDS:
            left.unlink()


def _download(model: str, blob: _Blob, on_written: Callable[[int], None]) -> None:
    from huggingface_hub import HfFileSystem

    try:
        with (
            HfFileSystem().open(
                f"{model}/{blob.file}", revision=blob.commit, size=blob.size, cache_type="none"
            ) as source,
            blob.part.open("ab") as part,
        ):
            source.seek(blob.had)
            while piece := source.read(_RANGE_BYTES):
                on_written(part.write(piece))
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
