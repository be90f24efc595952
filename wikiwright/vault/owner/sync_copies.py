"""Recognises the second copy of a page that a sync tool leaves beside it."""

import re
from collections.abc import Callable

from wikiwright.vault.markdown.file_names import stem_of

# Dropbox, Nextcloud, Obsidian Sync, Seafile and Syncthing say what it is.
_SAYS_CONFLICT = re.compile(
    r" ?\([^()]*\b(?:conflicted copy|case conflict|SFConflict)\b.*\)$|\.sync-conflict-\d.*$",
    re.IGNORECASE,
)
_TITLE = re.compile(r"^# (.+?)\s*$", re.MULTILINE)


def original_of(stem: str, text: str, is_page: Callable[[str], bool]) -> str | None:
    """iCloud, OneDrive and Google Drive only add a number or a machine's name to the file's name.

    Their copy is known by its citations, and by the title of the page that it stands beside.
    """
    if said := _SAYS_CONFLICT.search(stem):
        return stem[: said.start()]
    title = _TITLE.search(text)
    named = stem_of(title[1].replace("\\", "")) if title else stem
    is_copy = named != stem and stem.startswith(named) and "`conv:" in text and is_page(named)
    return named if is_copy else None


def reason(original: str) -> str:
    return (
        f"it looks like a sync tool's copy of `{original}.md`. Move what you want to keep into "
        "that page, and delete the copy"
    )
