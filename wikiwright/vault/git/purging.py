"""Rewrites the vault's history without what was forgotten, with git-filter-repo.

A past version of a file that holds any of it is dropped whole. The present files stay as they are.
"""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from wikiwright.errors import WikiwrightError
from wikiwright.names import fold
from wikiwright.text import readable
from wikiwright.vault.git.history import note_run, stores_between
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.markdown.source_links import NAMED
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.forgotten import FORGETTING, Forgotten, conversation_hash, name_hash
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import read_decisions

_ID = re.compile(r'(?:conv:|sources/|"(?:id|conversation)": ")([\w-]+)')
_QUOTED = re.compile(r'"([\w-]+)"')
_TRAILER = re.compile(rb"(?:Edit|Created-By-Edit): ")
_ORDER = "wikiwright/purge-due"
# Git won't clone what another account owns, as under Docker, unless a global file says so.
_CONFIG = "[safe]\n\tdirectory = *\n"


def purge_obstacle(repository: Repository) -> str | None:
    if repository.resolve("refs/stash"):
        return "The vault has a git stash, which a purge would destroy. Apply or drop it first."
    if not repository.run("branch", "--show-current"):
        return "The vault is on no git branch, so a purge would miss it. Switch to one first."
    return None


def remotes_of(repository: Repository) -> list[str]:
    return repository.run("remote").split()


def order_purge(repository: Repository) -> None:
    """The order stands until a purge has finished, whatever is killed meanwhile."""
    (repository.git_dir / _ORDER).touch()


def is_purge_due(repository: Repository) -> bool:
    return (repository.git_dir / _ORDER).exists()


def purge_history(repository: Repository) -> None:
    """It works on a copy, so the vault is either as it was or purged."""
    repository.wait_for_owner()
    if obstacle := purge_obstacle(repository):
        raise WikiwrightError(obstacle)
    # Always the same folder, so that one which a killed purge left behind goes too.
    shutil.rmtree(folder := repository.work_dir / "purge", ignore_errors=True)
    folder.mkdir()
    try:
        copy = _purged_copy(repository, folder)
        flags = "--quiet", "--update-head-ok", "--no-write-fetch-head"
        repository.run("fetch", *flags, str(copy), "+refs/*:refs/*")
    finally:
        shutil.rmtree(folder)
    # Against a past commit that has lost some files, old facts would pass for new.
    note_run(repository.root, repository.head())
    for leftover in ("ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "COMMIT_EDITMSG"):
        (repository.git_dir / leftover).unlink(missing_ok=True)
    # The index remembers both sides of a resolved conflict, which keeps them from being pruned.
    repository.run("update-index", "--clear-resolve-undo")
    repository.run("reflog", "expire", "--expire=now", "--all")
    repository.run("-c", "gc.autoDetach=false", "gc", "--quiet", "--prune=now")
    (repository.git_dir / _ORDER).unlink(missing_ok=True)


def _purged_copy(repository: Repository, folder: Path) -> Path:
    (copy := folder / "copy").mkdir()
    (config := folder / "config").write_text(_CONFIG)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_CONFIG_GLOBAL"] = str(config)

    def run(*command: str) -> str:
        done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
        if done.returncode:
            lines = done.stderr.strip().splitlines() or [f"It ended with {done.returncode}."]
            cause = next((line for line in lines if line.startswith("fatal:")), lines[-1])
            raise WikiwrightError(f"The history is as it was: the purge failed. {cause}")
        return done.stdout.strip()

    source = str(repository.git_dir)
    run("git", "clone", "--quiet", "--mirror", "-c", "core.ignorecase=false", source, ".")
    # The library keeps its state in globals, and works in the current folder.
    run(sys.executable, "-P", "-m", __name__, str(repository.root))
    if run("git", "rev-parse", "HEAD^{tree}") != repository.resolve("HEAD^{tree}"):
        raise WikiwrightError("The history is as it was: the purge would have changed a page.")
    return copy


def _filter(vault: Path) -> None:
    import git_filter_repo as filtering

    listed = subprocess.check_output(["git", "ls-tree", "-r", "-z", "HEAD"]).split(b"\0")[:-1]
    blobs = {entry.split()[2] for entry in listed}
    paths = {entry.partition(b"\t")[2] for entry in listed}

    titles, claims = _what_went(vault)
    names = set(map(name_hash, titles))
    forgotten = Forgotten({*read_decisions(vault).forgotten, *names}, Index())

    @cache
    def is_tainted(line: bytes) -> bool:
        text = readable(line)
        ids = [*_ID.findall(text), *NAMED.findall(text), text.removeprefix("Conversation: ")]
        is_cited = not forgotten.hashes.isdisjoint(map(conversation_hash, ids))
        # Another chat's file may hold a sentence that was joined with one of these claims.
        is_cited |= not claims.isdisjoint(_QUOTED.findall(text))
        return is_cited or forgotten.is_named_in(
            re.sub(r"\\n|[_/]|\.(?:md|[0-9a-f]{12,})\b", " ", text)
        )

    def on_path(path: bytes) -> bytes | None:
        # A source page's former name may spell a title in part, so it goes whatever it says.
        is_former_name = path.startswith(b"sources/") and NAMED.search(readable(path))
        return None if path not in paths and (is_former_name or is_tainted(path)) else path

    def on_blob(blob: Any, _: object) -> None:
        is_past_text = blob.original_id not in blobs and b"\0" not in blob.data
        if is_past_text and any(map(is_tainted, blob.data.splitlines())):
            blob.skip()

    def on_message(message: bytes) -> bytes:
        subject, *body = message.split(b"\n")
        kept = (line for line in body if _TRAILER.match(line) or not is_tainted(line))
        return b"\n".join([b"Update" if is_tainted(subject) else subject, *kept])

    # An emptied commit stays, for its trailers tell the ledger what has landed.
    options = ["--force", "--quiet", "--partial", "--prune-empty=never", "--prune-degenerate=never"]
    filtering.RepoFilter(
        filtering.FilteringOptions.parse_args([*options, "--preserve-commit-hashes"]),
        blob_callback=on_blob,
        message_callback=on_message,
        filename_callback=on_path,
    ).run()


def _what_went(vault: Path) -> tuple[set[str], set[str]]:
    """Titles, and claims' ids.

    A thing that went with a forgotten conversation has its name in old links and messages. It may
    have had no page, or have stayed under another name.
    """
    log = [
        "git",
        "log",
        "--all",
        "--min-parents=1",
        "--format=%H",
        "--fixed-strings",
        f"--grep={FORGETTING}",
    ]
    titles: set[str] = set()
    claims: set[str] = set()
    for commit in subprocess.check_output(log, text=True).split():
        before, after = stores_between(vault, f"{commit}^", commit)
        claims |= before.claims.keys() - after.claims.keys()
        for entity, old in before.sheets.items():
            if not ((new := after.sheets.get(entity)) and new.title == old.title):
                titles |= {old.title, old.stem.replace("_", " ")}
    # One that the wiki still speaks of is no secret, and may be a word in many a past page.
    present = {fold(name) for record in read_records(vault) for name in record.names}
    return {t for t in titles if fold(t) not in present and not _is_on_a_page(t)}, claims


def _is_on_a_page(name: str) -> bool:
    search = ["git", "grep", "--quiet", "-iwF", "-e", name, "HEAD", "--", "articles"]
    return subprocess.run(search).returncode == 0


if __name__ == "__main__":
    _filter(Path(sys.argv[1]))
