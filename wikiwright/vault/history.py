"""An article's past, from git."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from wikiwright.vault.record import page_path
from wikiwright.vault.repository import Repository


@dataclass(frozen=True)
class Revision:
    commit: str
    date: datetime
    author: str
    subject: str
    # The page's change, as a unified diff.
    patch: str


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


def revisions(vault: Path, place: str, limit: int = 50) -> list[Revision]:
    """Newest first, across renames."""
    log = Repository(vault).run(
        *("--literal-pathspecs", "log", "--follow", "--patch", "--no-color", "--no-ext-diff"),
        *(f"--max-count={limit}", "--format=%x00%H%n%aI%n%an%n%s", "--", page_path(place)),
    )
    found = []
    for entry in log.split("\0")[1:]:
        commit, date, author, subject, patch = f"{entry}\n".split("\n", 4)
        found.append(Revision(commit, datetime.fromisoformat(date), author, subject, patch.strip()))
    return found
