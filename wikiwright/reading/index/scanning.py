"""Finds which pages there are, and tells when one has changed."""

import hashlib
import marshal
import os
import stat
import time
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.vault.folders import page_files

# What changes when a page is edited, and its place.
Stamp = tuple[int, int, int, str]

_STATE = attrgetter("st_mode", "st_mtime_ns", "st_ctime_ns", "st_size")
_MANY_PAGES = 2000
_LONGEST_TRUST_SECONDS = 60


def pages_digest(vault: Path) -> str:
    """It changes with each commit and whenever `scan_pages` would, and costs less."""
    if not (vault / "articles").is_dir() and not (vault / ".wikiwright").is_dir():
        raise WikiwrightError(
            f"{vault} isn't a vault. Name one with --vault, or make one with `wikiwright run`."
        )
    return _digest(vault / "articles", follows=False) + str(_last_changes(vault))


def sources_digest(vault: Path) -> str:
    return _digest(vault / "sources", follows=True)


def _digest(folder: Path, follows: bool) -> str:
    """`follows` is for links. Every read comes here, so little Python runs for each file."""
    if not folder.is_dir():
        return ""
    try:
        opened = os.open(folder, os.O_RDONLY)
        try:
            # The folder's own times tell of a file that came and went.
            own = _STATE(os.fstat(opened))
            names = os.listdir(opened)  # noqa: PTH208
            states = [_STATE(os.stat(n, dir_fd=opened, follow_symlinks=follows)) for n in names]
        finally:
            os.close(opened)
    except OSError:
        # Unlike any other, so that the full scan decides what the fault means.
        return os.urandom(16).hex()
    folders = (name for name, state in zip(names, states, strict=True) if stat.S_ISDIR(state[0]))
    within = [] if follows else [_digest(folder / n, False) for n in folders if n[0] != "."]
    # Format 2 writes equal values as equal bytes, and is several times faster than repr.
    return hashlib.sha256(marshal.dumps((own, names, states, within), 2)).hexdigest()


def _last_changes(vault: Path) -> list[int]:
    """A commit ends by bringing git's index up to date."""
    watched = (vault / "articles", vault / ".git" / "index")
    return [path.stat().st_mtime_ns for path in watched if path.exists()]


def scan_pages(vault: Path) -> dict[str, Stamp]:
    files: dict[str, Stamp] = {}
    for place, entry in page_files(vault, is_text):
        try:
            # Links are not followed: one could point outside the vault.
            found = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            continue
        if stat.S_ISREG(found.st_mode):
            stamp = found.st_mtime_ns, found.st_ctime_ns, found.st_size, place
            files.setdefault(entry.name[:-3], stamp)
    return files


def scan_sources(vault: Path) -> dict[str, int]:
    """When each source page last changed, by its stem."""
    stamps = {}
    with suppress(FileNotFoundError), os.scandir(vault / "sources") as entries:
        for entry in entries:
            # Not `suppress`, whose cost tells among thousands of files.
            try:
                if entry.name.endswith(".md"):
                    stamps[entry.name[:-3]] = entry.stat().st_ctime_ns
            except FileNotFoundError:
                continue
    return stamps


def is_text(file_name: str) -> bool:
    return file_name == file_name.encode("utf-8", "replace").decode()


class BesideACommitter:
    """Scans a large vault only after a commit, since a hub commits each edit within seconds."""

    def __init__(self) -> None:
        self._last: tuple[list[int], float, str] = ([], 0, "")

    def __call__(self, vault: Path) -> str:
        marks, now = _last_changes(vault), time.monotonic()
        known, trusted_until, digest = self._last
        if marks != known or now >= trusted_until:
            digest = pages_digest(vault)
            is_large = any(islice(page_files(vault), _MANY_PAGES - 1, None))
            self._last = marks, now + _LONGEST_TRUST_SECONDS * is_large, digest
        return digest
