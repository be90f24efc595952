"""Reads pages' records, as they were last written, for those who don't write the vault."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wikiwright.vault.record.former import FormerRecord
from wikiwright.vault.record.paths import (
    FORMER_FOLDER,
    claims_path,
    likely_sheets,
    sheets_of,
    stored_files,
)
from wikiwright.vault.record.records import Record, as_written
from wikiwright.vault.record.store import Conversation, Store
from wikiwright.vault.record.stored import Sheet, read_stored


def read_records(vault: Path) -> Iterator[Record]:
    store = Store.load(vault)
    yield from (as_written(store, sheet) for sheet in store.sheets.values())
    for path in stored_files(vault, FORMER_FOLDER):
        if (former := read_stored(FormerRecord, path)) and former.entity not in store.sheets:
            yield former.as_record()


def read_record(vault: Path, entity: str) -> Record | None:
    return next(filter(None, (record_in(vault, path) for path in sheets_of(vault, entity))), None)


def record_in(vault: Path, path: Path) -> Record | None:
    """It reads only the conversations that the page rests on."""
    if path.is_relative_to(vault / FORMER_FOLDER):
        return (former := read_stored(FormerRecord, path)) and former.as_record()
    if (sheet := read_stored(Sheet, path)) is None:
        return None
    files = (vault / claims_path(id) for id in conversations_behind(sheet))
    return as_written(Store.of(map(_conversation, files)), sheet)


def conversations_behind(sheet: Sheet) -> set[str]:
    return {placed.conversation for placed in sheet.view.laid.placed.values()}


def record_named(vault: Path, stem: str, names: Iterable[str] = ()) -> Record | None:
    records = (record_in(vault, path) for path in likely_sheets(vault, stem, names))
    return next((r for r in records if r and r.has_page and r.stem == stem), None)


def _conversation(path: Path) -> Conversation | None:
    return read_stored(Conversation, path)
