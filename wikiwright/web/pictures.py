"""Pictures that the owner has put in the vault. No other file is served, and none from outside."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

# Not SVG, which may hold scripts.
_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp")


def is_picture(name: str) -> bool:
    return name.lower().endswith(_ENDINGS)


def picture_file(vault: Path, path: str) -> Path | None:
    if not is_picture(path) or any(part[:1] in ("", ".") for part in path.split("/")):
        return None
    file = vault.resolve() / path
    try:
        return file if file.is_file() and file.resolve() == file else None
    except OSError:
        return None


def find_picture(files: Iterable[str], written: str) -> str | None:
    """As in Obsidian, a link may give just the end of a path."""
    end = "/" + posixpath.normpath(written).lstrip("./")
    return min((path for path in files if f"/{path}".endswith(end)), key=len, default=None)
