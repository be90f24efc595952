"""The vault's git repository. Commits are made without the index, so nothing is swept in."""

import getpass
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any
from unicodedata import normalize

import psutil
from filelock import FileLock

from wikiwright.access import close_to_others
from wikiwright.errors import WikiwrightError
from wikiwright.vault.errors import VaultBusyError, VaultMissingError
from wikiwright.vault.folders import is_plain_name, page_files
from wikiwright.vault.record.stored import FORMAT_PATH, FORMAT_VERSION, format_marker

COMMITTER, _EMAIL = "wikiwright", "wikiwright@localhost"
_FOLDERS = ("articles", "sources", "Meta", "Talk")
# What a folder may hold and still count as empty.
_HARMLESS = {".git", ".obsidian", ".DS_Store", ".wikiwright"}
_SCRATCH_REF = "refs/wikiwright/scratch"
_LOCK_GRACE_SECONDS = 2.0
_SETTINGS = {
    # Or a page that is renamed by letter case alone would keep its old path in git.
    "core.ignorecase": "false",
    # By default git leaves new objects and moved branches in the system's cache.
    "core.fsync": "committed,index",
    # On a Mac, git's default stops at the drive's cache. A batch flushes that once.
    "core.fsyncMethod": "batch" if sys.platform == "darwin" else "fsync",
}
_UNFINISHED = {
    "MERGE_HEAD": ("merge", " with `wikiwright mend`"),
    "rebase-merge": ("rebase", ""),
    "rebase-apply": ("rebase", ""),
    "CHERRY_PICK_HEAD": ("cherry-pick", ""),
    "REVERT_HEAD": ("revert", ""),
}
# Joined line by line, two records could make a valid one that is wrong.
_NEVER_MERGED = ".wikiwright/** merge=binary\n"
_ADOPT = "To make one of the Markdown pages in it, use `wikiwright adopt`."


class Repository:
    def __init__(self, root: Path) -> None:
        try:
            import git  # raises ImportError if there is no git program
        except ImportError:
            raise WikiwrightError("git was not found. Install it, and run this again.") from None
        self.root = root.resolve()
        self.git_dir = self.root / ".git"
        self._failure = git.GitCommandError, git.GitCommandNotFound
        self._git = git.Git(self.root)
        # Explicit, so that a surrounding repository or hook can't redirect a command.
        self._git.update_environment(
            GIT_DIR=str(self.git_dir),
            GIT_WORK_TREE=str(self.root),
            GIT_INDEX_FILE=str(self.git_dir / "index"),
            GIT_AUTHOR_NAME=COMMITTER,
            GIT_AUTHOR_EMAIL=_EMAIL,
            GIT_COMMITTER_NAME=COMMITTER,
            GIT_COMMITTER_EMAIL=_EMAIL,
            **_settings_as_variables(),
        )

    @property
    def work_dir(self) -> Path:
        """Holds the committer's lock and journal, out of sight of git and Obsidian."""
        return self.git_dir / "wikiwright"

    def run(self, *arguments: str, stdin: bytes = b"") -> str:
        with tempfile.TemporaryFile() as stream:
            stream.write(stdin)
            stream.seek(0)
            try:
                output: Any = self._git.execute(["git", *arguments], istream=stream)
            except self._failure as error:
                detail = " ".join(str(error.stderr).split()).removeprefix("stderr: ")
                raise VaultBusyError(f"git failed in {self.root}: {detail}") from None
        return str(output)

    def resolve(self, revision: str) -> str | None:
        found = self.run("cat-file", "--batch-check=%(objectname)", stdin=f"{revision}\n".encode())
        return None if found.endswith(" missing") else found

    def head(self) -> str | None:
        return self.resolve("HEAD")

    def write_commit(
        self, parent: str | None, contents: Mapping[str, bytes | None], message: str
    ) -> tuple[str, dict[str, str]]:
        """Stores a commit that no branch has yet. Returns its id, and each file's blob id."""
        written = {path: content for path, content in contents.items() if content is not None}
        marks = {path: number for number, path in enumerate(written, start=2)}
        stream = [b"blob\nmark :%d\n%s" % (marks[p], _data(c)) for p, c in written.items()]
        signature = f"{COMMITTER} <{_EMAIL}> {int(time.time())} {time.strftime('%z')}"
        stream += [f"commit {_SCRATCH_REF}\nmark :1\ncommitter {signature}\n".encode()]
        stream += [_data(message.encode()), f"from {parent}\n".encode() if parent else b""]
        for path in contents:
            action = f"M 100644 :{marks[path]}" if path in marks else "D"
            quoted = json.dumps(self._spelled(path), ensure_ascii=False)
            stream.append(f"{action} {quoted}\n".encode())
        stream += [b"\n", *(b"get-mark :%d\n" % mark for mark in (1, *marks.values()))]
        stream.append(f"reset {_SCRATCH_REF}\ndone\n".encode())
        commit, *blobs = self.run(
            "fast-import", "--quiet", "--done", stdin=b"".join(stream)
        ).split()
        return commit, dict(zip(written, blobs, strict=True))

    def advance(self, parent: str | None, commit: str) -> None:
        """Moves the branch, unless someone else has moved it."""
        self.run("update-ref", "-m", "wikiwright", "HEAD", commit, parent or "")

    def stage(self, blobs: Mapping[str, str | None], id_length: int) -> None:
        """Makes the index agree with a commit on these paths, and leaves the rest of it alone."""
        entries = [
            (f"100644 {blob}" if blob else f"0 {'0' * id_length}") + f"\t{self._spelled(path)}\0"
            for path, blob in blobs.items()
        ]
        self.run("update-index", "-z", "--index-info", stdin="".join(entries).encode())

    def contains(self, commit: str) -> bool:
        return bool(self.resolve(commit)) and not self.run("rev-list", "-1", commit, "^HEAD")

    def merge_base(self, first: str, second: str) -> str:
        """The empty tree, for histories with nothing in common."""
        try:
            return self.run("merge-base", first, second)
        except VaultBusyError:
            return self.run("hash-object", "-t", "tree", "--stdin")

    def has_uncommitted(self, *folders: str) -> bool:
        return bool(
            self.run("--no-optional-locks", "status", "--porcelain", "-uno", "--", *folders)
        )

    def changed_paths(self, since: str, folder: str, until: str = "HEAD") -> list[str]:
        listed = self.run("diff-tree", "-r", "-z", "--name-only", since, until, "--", folder)
        return [path for path in listed.split("\0") if path]

    def read_files(self, commit: str, paths: Iterable[str]) -> list[bytes | None]:
        contents: list[bytes | None] = []
        try:
            for path in paths:
                try:
                    contents.append(self._git.get_object_data(f"{commit}:{self._spelled(path)}")[3])
                except ValueError:
                    contents.append(None)
        finally:
            self._git.clear_cache()
        return contents

    def last_changes(self, folder: str) -> dict[str, datetime]:
        """When each path was last committed."""
        log = self.run("log", "--format=/%ct", "-z", "--name-only", "--no-renames", "--", folder)
        dates: dict[str, datetime] = {}
        for item in (item.lstrip("\n") for item in log.split("\0")):
            if item.startswith("/"):
                date = datetime.fromtimestamp(int(item[1:]), UTC)
            elif item:
                dates.setdefault(item, date)
        return dates

    def staged_paths(self) -> set[str]:
        return set(self.run("diff-index", "--cached", "-z", "--name-only", "HEAD").split("\0"))

    def trailers(self, since: str | None, key: str) -> set[str]:
        span = f"{since}..HEAD" if since else "HEAD"
        return set(self.run("log", f"--format=%(trailers:key={key},valueonly)", span).split())

    def owners_name(self) -> str:
        return self.run("config", "--default=", "user.name") or getpass.getuser()

    def tidy(self) -> None:
        self.run("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    def require_no_merge(self) -> None:
        for name, (operation, remedy) in _UNFINISHED.items():
            if (self.git_dir / name).exists():
                raise VaultBusyError(
                    f"A {operation} is under way in {self.root}. Finish it{remedy}, or undo it "
                    f"with `git {operation} --abort`."
                )

    def wait_for_owner(self) -> None:
        """Clears locks that a dead git left behind. Raises while a living one is at work."""
        self.require_no_merge()
        locks = [self.git_dir / "index.lock", self.git_dir / "HEAD.lock"]
        for lock in (*locks, *(self.git_dir / "refs" / "heads").rglob("*.lock")):
            try:
                age = time.time() - lock.stat().st_mtime
            except FileNotFoundError:
                continue
            if abs(age) < _LOCK_GRACE_SECONDS or self._git_is_running():
                raise VaultBusyError(f"Another git command holds {lock}. Waiting for it.")
            lock.unlink(missing_ok=True)

    def _spelled(self, path: str) -> str:
        """On a Mac, git composes the accents in the names that it reads from a folder."""
        return normalize("NFC", path) if not path.isascii() and self._composes else path

    @cached_property
    def _composes(self) -> bool:
        return self.run("config", "--bool", "--default=false", "core.precomposeunicode") == "true"

    def _git_is_running(self) -> bool:
        return any(
            process.info["name"] == "git"
            and process.info["cwd"]
            and Path(process.info["cwd"]).is_relative_to(self.root)
            for process in psutil.process_iter(["name", "cwd"])
        )


def require_vault(path: Path) -> None:
    """Raises unless the folder is a vault of a format that this version can read."""
    try:
        version = json.loads((path / FORMAT_PATH).read_bytes())["version"]
    except (FileNotFoundError, NotADirectoryError):
        remedy = _ADOPT if _holds_notes(path) else "Name one with --vault, or make one with `run`."
        raise WikiwrightError(f"{path} is not a wikiwright vault. {remedy}") from None
    except (ValueError, KeyError, TypeError):
        raise WikiwrightError(
            f"{path / FORMAT_PATH} is damaged. Bring it back with `git restore`."
        ) from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise WikiwrightError(
            f"{path} has vault format {version}, and this wikiwright reads format "
            f"{FORMAT_VERSION}. Upgrade wikiwright."
        )


def require_in_place(path: Path) -> None:
    """For a vault that is in use, which must not be made anew."""
    if not (path / FORMAT_PATH).parent.is_dir():
        raise VaultMissingError(path)


def is_wiki(path: Path) -> bool:
    """Whether a folder keeps its pages as a vault does, so that adopting it moves nothing."""
    return any(page_files(path))


def prepare_vault(path: Path, adopting: bool = False) -> None:
    """Makes a vault of a new or empty folder or of a wiki, or checks the one that is there."""
    try:
        if not (path / FORMAT_PATH).exists():
            _claim_folder(path, adopting or is_wiki(path))
        require_vault(path)
        for folder in _FOLDERS:
            (path / folder).mkdir(exist_ok=True)
        repository = Repository(path)
        _require_own_clone(path)
        repository.work_dir.mkdir(parents=True, exist_ok=True)
        with FileLock(repository.work_dir / "prepare.lock"):
            if not (repository.git_dir / "objects").exists():
                repository.run("init", "--quiet", "--initial-branch=main")
            if not repository.resolve(f"HEAD:{FORMAT_PATH}"):
                _first_commit(repository)
            _keep_records_whole(repository)
    except OSError as error:
        raise WikiwrightError(
            f"Can't write the vault {path}: {error.strerror}. Name another folder with --vault."
        ) from None


def _settings_as_variables() -> dict[str, str]:
    """After any that the user passes in the same way."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(_SETTINGS))}
    for number, (key, value) in enumerate(_SETTINGS.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def _keep_records_whole(repository: Repository) -> None:
    path = repository.git_dir / "info" / "attributes"
    path.parent.mkdir(exist_ok=True)
    if _NEVER_MERGED not in (text := path.read_text("utf-8") if path.exists() else ""):
        path.write_text(_NEVER_MERGED + text, "utf-8")


def _holds_notes(path: Path) -> bool:
    return any(path.glob("*.md")) or any(path.glob("*/*.md"))


def _require_own_clone(path: Path) -> None:
    if (path / ".git").is_file():
        raise WikiwrightError(
            f"{path} is a git submodule or linked worktree. Use a clone of its own."
        )


def _claim_folder(path: Path, adopting: bool) -> None:
    is_free = adopting or not path.exists()
    if not is_free and (not path.is_dir() or {p.name for p in path.iterdir()} - _HARMLESS):
        raise WikiwrightError(
            f"{path} holds something other than a wikiwright vault. "
            f"Name a new or empty folder with --vault.{f' {_ADOPT}' * _holds_notes(path)}"
        )
    _require_own_clone(path)
    marker = path / FORMAT_PATH
    marker.parent.mkdir(parents=True, exist_ok=True)
    if not adopting:
        close_to_others([path])
    unfinished = marker.with_suffix(".new")
    unfinished.write_bytes(format_marker())
    unfinished.replace(marker)


def _first_commit(repository: Repository) -> None:
    """Also takes in a vault that was copied without its history."""
    root = repository.root
    starter = files("wikiwright.vault") / "starter"
    for page in starter.iterdir() if starter.is_dir() else ():
        copy = root / "Meta" / page.name
        if page.name.endswith(".md") and not (copy.exists() and copy.stat().st_size):
            copy.write_bytes(page.read_bytes())
    paths: Iterable[Path] = [
        *(root / ".wikiwright").rglob("*.json"),
        *(page for folder in _FOLDERS for page in (root / folder).glob("*.md")),
    ]
    contents = {
        name: path.read_bytes()
        for path in paths
        if path.is_file() and not path.is_symlink()
        if is_plain_name(name := path.relative_to(root).as_posix())
    }
    while True:
        try:
            repository.wait_for_owner()
            break
        except VaultBusyError:
            if repository.head():
                raise
            time.sleep(_LOCK_GRACE_SECONDS)
    parent = repository.head()
    commit, blobs = repository.write_commit(parent, contents, "Start the wiki\n")
    repository.stage(blobs, len(commit))
    repository.advance(parent, commit)


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
