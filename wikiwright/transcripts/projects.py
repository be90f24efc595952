"""A project's name, from the folder that a coding agent worked in."""

import os
import posixpath
import re
from pathlib import Path

_PATH_CHARACTERS = 4096
# A drive, as Windows, WSL, Cygwin and Git Bash spell it, or a network share.
_VOLUME = re.compile(
    r"(?://[?.]/)?[a-z]:|//(?:\?/unc/)?[^/]+/[^/]+|(?:/mnt|/cygdrive)?/[a-z](?=/|$)", re.I
)
_WORKTREE = re.compile(r"/(?:\.(?:claude|gemini)/worktrees|\.worktrees)(?:/|$)")
# By shape, since the log may come from another machine. What lies directly in a temp folder is
# scratch, often with a random name.
_NO_PROJECT = re.compile(
    r"""/ | /root | ~[^/]*
    | (?:/var|/usr|/export)?/(?:home|users)(?:/[^/]+)?
    | (?: (?:/private)?(?:/var)?/te?mp | /dev/shm | /windows/temp | .*/appdata/local/temp
        | (?:/private)?/var/folders/[^/]+/[^/]+/t
      )(?:/[^/]+)?
    | (?:~|/(?:home|users)/[^/]+)/te?mp""",
    re.I | re.X,
)


def project_name(folder: object) -> str:
    """The last part of a POSIX or Windows path, or "" if that folder is no project."""
    if not isinstance(folder, str) or len(folder) > _PATH_CHARACTERS:
        return ""
    path = _WORKTREE.split(folder.strip().replace("\\", "/"))[0]
    if volume := _VOLUME.match(path):
        path = "/" + path[volume.end() :].lstrip("/")
    path = posixpath.normpath(path)
    if _NO_PROJECT.fullmatch(path) or path == os.environ.get("HOME"):
        return ""
    name = posixpath.basename(path)
    return "" if name in (".", "..") else name


def project_holding(file: str, within: str = "") -> str:
    """The project that has this file in its subfolder `within`. `file` may lead through zips."""
    folder = f"{_folder_of(file)}/".replace("\\", "/")
    if not within:
        return project_name(folder)
    project, found, _ = folder.rpartition(f"/{within}/")
    return project_name(project) if found else ""


def _folder_of(file: str) -> str:
    """Absolute, with an archive as the root: where a zip lies says nothing of what it holds."""
    path = Path(os.path.normpath(Path(file).absolute()))
    # Unlike Path.is_file, this takes a member's name of any length.
    is_file = os.path.isfile
    if not is_file(path):
        for parent in path.parents:
            is_piped = parent.name == "standard input"
            if is_piped or parent.suffix.lower() == ".zip" or is_file(parent):
                return "/" + path.parent.relative_to(parent).as_posix()
    return str(path.parent)
