"""Notices the pages that the owner has edited, made, renamed or deleted."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from wikiwright.names import fold, stable_id
from wikiwright.text import readable
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.folders import page_files
from wikiwright.vault.markdown.file_names import stem_key
from wikiwright.vault.markdown.markup import clean, escape, escape_line_start, wikilink
from wikiwright.vault.markdown.page import decode, parse_page
from wikiwright.vault.owner import sync_copies
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import Sheet, View, digest, page_path
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import rename
from wikiwright.vault.write.reading_back import note_deletion

REPORT_PATH = "Talk/Pages_left_alone.md"
BREAKS_LINKS = re.compile(r"[#^|\[\]]")

# The id that the ledger has for a name, if any.
EntityNamed = Callable[[str], str | None]


@dataclass
class Differences:
    # Place -> entity.
    edited: dict[str, str] = field(default_factory=dict)
    # Places without a record, and entities without a file.
    new: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    put_off: set[str] = field(default_factory=set)


class Watch:
    """Compares `articles/` with the records. A file is read only when its size or time changes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._seen: dict[str, tuple[tuple[int, int], str]] = {}
        self._absent_since: dict[str, float] = {}

    def differences(self, index: Index, quiet_seconds: float) -> Differences:
        """Whatever changed in the last `quiet_seconds` is put off: the owner is still typing."""
        now, found = time.time(), Differences()
        entity_at = {card.place: entity for entity, card in index.cards.items()}
        new, is_settling = [], False
        for place, (modified, content_digest) in self._listing().items():
            entity = entity_at.pop(place, None)
            if entity and content_digest == index.digests[entity]:
                continue
            if 0 <= now - modified < quiet_seconds:
                found.put_off.add(place)
                is_settling |= entity is None
            elif entity:
                found.edited[place] = entity
            else:
                new.append(place)
        self._absent_since = {e: self._absent_since.get(e, now) for e in entity_at.values()}
        is_settling |= any(now - since < quiet_seconds for since in self._absent_since.values())
        # A rename shows as one new file and one missing, which must be judged together.
        if is_settling:
            found.put_off.update(new)
        else:
            found.new, found.missing = new, sorted(entity_at.values())
        return found

    def _listing(self) -> dict[str, tuple[float, str]]:
        listing = {}
        (self._root / "articles").mkdir(exist_ok=True)
        for place, entry in page_files(self._root):
            try:
                status = entry.stat()
                mark = (status.st_mtime_ns, status.st_size)
                if place not in self._seen or self._seen[place][0] != mark:
                    self._seen[place] = (mark, digest(Path(entry).read_bytes()))
                listing[place] = (status.st_mtime, self._seen[place][1])
            except (FileNotFoundError, IsADirectoryError):
                continue
            except OSError:
                listing[place] = (0.0, "unreadable")
        return listing


def take_in(change: Change, found: Differences, entity_named: EntityNamed) -> dict[str, str]:
    """Notes their decisions. Returns the pages that were left alone, with the reasons."""
    left_alone: dict[str, str] = {}
    gone = [change.store.sheets[entity] for entity in found.missing]
    to_read = dict(found.edited)

    def is_page(stem: str) -> bool:
        card = change.index.with_stem(stem)
        is_new = any(place.rpartition("/")[2] == stem for place in found.new)
        return is_new or (card is not None and card.entity not in found.missing)

    for place in found.new:
        try:
            content = (change.root / page_path(place)).read_bytes()
            stem, text = place.rpartition("/")[2], readable(content)
            if original := sync_copies.original_of(stem, text, is_page):
                # If the sync tool took the page away too, that was not the owner's doing.
                gone = [record for record in gone if record.stem != original]
                raise BrokenPageError(sync_copies.reason(original))
            renamed = _renamed_from(gone, place, content)
            if renamed:
                gone.remove(renamed)
                parse_page(decode(content))
            # A new page gets a record even if it is broken, so that patches wait for it.
            to_read[place] = _adopt(change, place, renamed, entity_named)
        except BrokenPageError as error:
            left_alone[place] = str(error)
        except OSError as error:
            left_alone[place] = f"it can't be read: {error.strerror}"
    for sheet in gone:
        delete_page(change, sheet.entity)
    for place, entity in to_read.items():
        try:
            change.read(entity)
        except BrokenPageError as error:
            left_alone[place] = str(error)
    refused = change.write_what_can_be()
    change.unwritten |= refused.keys()
    return left_alone | {p: refused[entity] for p, entity in to_read.items() if entity in refused}


def delete_page(change: Change, entity: str) -> None:
    change.remove_page(entity)
    with change.editing(entity) as sheet:
        for id in sheet.view.sentences:
            note_deletion(change.store, sheet, id, is_wrong=False)
        # Its properties are remembered in case the page comes back from the bin.
        sheet.has_page, sheet.view = False, View(properties=sheet.view.properties)
        sheet.owner.properties, sheet.owner.headings, sheet.owner.unwanted = [], [], True


def report(left_alone: dict[str, str]) -> bytes | None:
    if not left_alone:
        return None
    items = "".join(
        f"- {_reference(place)}: {reason}.\n" for place, reason in sorted(left_alone.items())
    )
    return (
        "---\ntype: talk\n---\n# Pages left alone\n\n"
        f"These pages get no patches until they are mended. Nothing is lost.\n\n{items}"
    ).encode()


def _reference(place: str) -> str:
    return escape_line_start(escape(place)) if BREAKS_LINKS.search(place) else wikilink(place)


def _renamed_from(gone: list[Sheet], place: str, content: bytes) -> Sheet | None:
    text = readable(content)

    def likeness(record: Sheet) -> int:
        view = record.view
        has_heading = view.title and re.search(rf"^# {re.escape(view.title)}\s*$", text, re.M)
        sentences = sum(written.markdown in text for written in view.sentences.values())
        has_moved = record.stem == place.rpartition("/")[2]
        return (
            1000 * (has_moved + (digest(content) == view.digest))
            + 2 * bool(has_heading)
            + sentences
        )

    best = max(gone, key=likeness, default=None)
    return best if best and likeness(best) else None


def _adopt(change: Change, place: str, renamed: Sheet | None, entity_named: EntityNamed) -> str:
    folder, _, stem = place.rpartition("/")
    if BREAKS_LINKS.search(stem):
        raise BrokenPageError(
            "no link can lead to a file name with `#`, `^`, `|` or square brackets"
        )
    title = clean(stem.replace("_", " ")) or stem
    entity = renamed.entity if renamed else _entity_for(change, stem, title, entity_named)
    if (other := change.index.with_stem(stem)) and other.entity != entity:
        raise BrokenPageError("another page has the same name, case and accents aside")
    change.open(entity, place)
    known = change.store.sheets.get(entity)
    with change.store.editing(known or Sheet(entity=entity, title=title, stem=stem)) as sheet:
        if sheet.stem != stem:
            rename(sheet, title, stem)
        owner = sheet.owner
        owner.made_page |= not (renamed or sheet.view.properties)
        owner.chose_title |= not known or known.stem != stem
        owner.emptied, owner.unwanted, owner.folded_into = True, False, None
        sheet.has_page, sheet.folder = True, folder
    change.announce(entity)
    return entity


def _entity_for(change: Change, stem: str, title: str, entity_named: EntityNamed) -> str:
    """A deleted page that is back, a thing that was held without a page, or a new thing."""
    candidates = [change.index.departed.get(stem_key(stem)), entity_named(title)]
    for entity in filter(None, candidates):
        sheet = change.store.sheets.get(entity)
        if sheet is None or not (sheet.has_page or sheet.merged_into):
            return entity
    entity = stable_id("page", fold(title))
    while entity in change.store.sheets:
        entity = stable_id(entity)
    return entity
