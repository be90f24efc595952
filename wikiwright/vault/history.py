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
