"""The vault's past, from git."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from wikiwright.names import stable_id
from wikiwright.vault.git.repository import COMMITTER, Repository
from wikiwright.vault.record.finding import conversations_behind, record_named
from wikiwright.vault.record.former import FormerRecord, add_former_records
from wikiwright.vault.record.paths import (
    CLAIMS_FOLDER,
    FORMER_FOLDER,
    SHEETS_FOLDER,
    claims_path,
    sheet_path,
)
from wikiwright.vault.record.privacy import DECISIONS_PATH
from wikiwright.vault.record.records import Record, as_written
from wikiwright.vault.record.store import Conversation, Store
from wikiwright.vault.record.stored import STORE_FOLDER, Decisions, Sheet, Stored, page_path

_Stored = TypeVar("_Stored", bound=Stored)

# How the subject of a commit opens that holds the owner's own changes.
OWNERS = "Record the owner's"
_FOLLOWING = "Following"
_PLAIN_PATCH = ("--patch", "--no-color", "--no-ext-diff", "--no-renames")


@dataclass(frozen=True)
class Revision:
    commit: str
    date: datetime
    author: str
    subject: str
    # The page's change, as a unified diff.
    patch: str


def following_trailer(entity: str) -> str:
    """In a commit of the owner's, it says that this article's change is the committer's."""
    return f"{_FOLLOWING}: {stable_id(entity)}"


def pages_changed_since(vault: Path, commit: str) -> tuple[list[str], list[str]]:
    """The titles of the pages that were made, and of those that were changed."""
    listed = Repository(vault).run(
        *("diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=AMR"),
        *(commit, "HEAD", "--", "articles"),
    )
    made: list[str] = []
    changed: list[str] = []
    fields = iter(listed.rstrip("\0").split("\0") if listed else ())
    for status in fields:
        path = [next(fields) for _ in range(2 if status.startswith("R") else 1)][-1]
        (made if status == "A" else changed).append(Path(path).stem.replace("_", " "))
    return sorted(made, key=str.casefold), sorted(changed, key=str.casefold)


def note_run(vault: Path, commit: str | None) -> None:
    """`commit` is where the vault stood before an import that brought something new."""
    (Repository(vault).work_dir / "last-run").write_text(commit or "")


def last_run(vault: Path) -> str | None:
    repository = Repository(vault)
    with suppress(FileNotFoundError):
        return repository.resolve((repository.work_dir / "last-run").read_text() or "HEAD")
    return None


def commit_before(vault: Path, day: date) -> str:
    """The last one before that day began here, or else the first of all."""
    run = Repository(vault).run
    # Git takes a date before 1970 or after 2099 for the present.
    day = min(max(day, date(1971, 1, 1)), date(2099, 1, 1))
    found = run("rev-list", "-1", "--first-parent", f"--before={day} 00:00:00", "HEAD")
    return found or run("rev-list", "--max-parents=0", "HEAD").split()[-1]


def stores_between(vault: Path, commit: str, until: str = "HEAD") -> tuple[Store, Store]:
    """Only the files that differ, as they were and as they are."""
    repository = Repository(vault)
    paths = repository.changed_paths(commit, STORE_FOLDER, until)
    return store_at(repository, commit, paths), store_at(repository, until, paths)


def store_at(repository: Repository, commit: str, paths: Sequence[str] | None = None) -> Store:
    if paths is None:
        listed = repository.run("ls-tree", "-r", "-z", "--name-only", commit, "--", STORE_FOLDER)
        paths = listed.split("\0")
    there = repository, commit, paths
    store = Store.of(
        _read(*there, CLAIMS_FOLDER, Conversation), _read(*there, SHEETS_FOLDER, Sheet)
    )
    add_former_records(store, _read(*there, FORMER_FOLDER, FormerRecord))
    store.decisions = decisions_at(repository.root, commit)
    return store


def records_changed_since(vault: Path, commit: str) -> tuple[list[Record], list[Record]]:
    """The pages that differ, as they were and as they are."""
    repository = Repository(vault)
    paths = repository.changed_paths(commit, STORE_FOLDER)

    def records(at: str) -> list[Record]:
        sheets = _read(repository, at, paths, SHEETS_FOLDER, Sheet)
        cited = {claims_path(id) for sheet in sheets for id in conversations_behind(sheet)}
        store = Store.of(_read(repository, at, sorted(cited), CLAIMS_FOLDER, Conversation))
        formers = _read(repository, at, paths, FORMER_FOLDER, FormerRecord)
        return [*(as_written(store, s) for s in sheets), *(f.as_record() for f in formers)]

    return records(commit), records("HEAD")


def _read(
    repository: Repository, commit: str, paths: Sequence[str], folder: str, model: type[_Stored]
) -> list[_Stored]:
    blobs = repository.read_files(commit, [path for path in paths if path.startswith(folder)])
    return [parsed for blob in blobs if (parsed := _parsed(model, blob))]


def decisions_at(vault: Path, commit: str) -> Decisions:
    [blob] = Repository(vault).read_files(commit, [DECISIONS_PATH])
    return _parsed(Decisions, blob) or Decisions()


def _parsed(model: type[_Stored], blob: bytes | None) -> _Stored | None:
    """A past commit may hold a file with conflict markers."""
    with suppress(ValidationError):
        return model.model_validate_json(blob or b"")
    return None


def revisions(vault: Path, place: str, limit: int = 50) -> list[Revision]:
    """Newest first. The page's record says what it was called before, where git would guess."""
    repository, owner = Repository(vault), None
    record = record_named(vault, place.rpartition("/")[2])
    found: list[Revision] = []
    start, path = "HEAD", page_path(place)
    while len(found) < limit:
        log = repository.run(
            *("log", *_PLAIN_PATCH, "--remove-empty", f"--max-count={limit - len(found)}"),
            f"--format=%x00%H%n%aI%n%an%n%s%n%(trailers:key={_FOLLOWING},separator=%x20)",
            *(start, "--", f":(literal){path}"),
        )
        for entry in log.split("\0")[1:]:
            commit, date, author, subject, following, patch = f"{entry}\n\n".split("\n", 5)
            patch = patch.removesuffix("\n")
            if record and following_trailer(record.entity) in following:
                subject = "Follow your changes to other pages"
            elif author == COMMITTER and subject.startswith(OWNERS):
                author = owner = owner or repository.owners_name()
            found.append(Revision(commit, datetime.fromisoformat(date), author, subject, patch))
            if "\nnew file mode" in patch:
                break
        if not (log and record):
            break
        start = f"{found[-1].commit}^"
        paths = [sheet_path(record.entity, folder) for folder in (SHEETS_FOLDER, FORMER_FOLDER)]
        if not (sheets := _read(repository, start, paths, STORE_FOLDER, Sheet)):
            break
        earlier = sheets[0]
        old_path, new = page_path(earlier.place), f"{found[-1].commit}:{path}"
        if old_path != path and repository.resolve(old := f"{start}:{old_path}"):
            found[-1] = replace(found[-1], patch=repository.run("diff", *_PLAIN_PATCH, old, new))
        path = old_path
    return found
