"""Reads pages' records, as they were last written, for those who don't write the vault."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from wikiwright.names import fold, stable_id
from wikiwright.vault.record.former import FormerRecord
from wikiwright.vault.record.records import Record, as_written
from wikiwright.vault.record.store import Conversation, Store
from wikiwright.vault.record.stored import (
    FORMER_FOLDER,
    SHEETS_FOLDER,
    Sheet,
    claims_path,
    read_stored,
    sheet_path,
    stored_files,
)

_STEM_LINE = re.compile(rb'"stem": "(?:[^"\\]|\\.)*"')
# By vault and stem, the files that had it when they were last all read.
_last_seen: dict[Path, dict[bytes, list[Path]]] = defaultdict(dict)


def read_records(vault: Path) -> Iterator[Record]:
    store = Store.load(vault)
    yield from (as_written(store, sheet) for sheet in store.sheets.values())
    for path in stored_files(vault, FORMER_FOLDER):
        if (former := read_stored(FormerRecord, path)) and former.entity not in store.sheets:
            yield former.as_record()


def read_record(vault: Path, entity: str) -> Record | None:
    return next(filter(None, (record_in(vault, path) for path in _paths(vault, entity))), None)


def sheet_files(vault: Path) -> list[Path]:
    return [*stored_files(vault, SHEETS_FOLDER), *stored_files(vault, FORMER_FOLDER)]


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
    """The page's record. Most entities' ids come from a name, which saves a look at each file."""
    ids = (
        stable_id(origin, fold(name)) for origin in ("entity", "page") for name in (*names, stem)
    )
    likely = [path for id in ids for path in _paths(vault, id)]
    line = f'"stem": {json.dumps(stem, ensure_ascii=False)}'.encode()

    def among(paths: Iterable[Path]) -> Record | None:
        records = (record_in(vault, path) for path in filter(Path.is_file, paths))
        return next((r for r in records if r and r.has_page and r.stem == stem), None)

    if record := among([*likely, *_last_seen[vault].get(line, ())]):
        return record
    seen = defaultdict(list)
    for path in sheet_files(vault):
        for found in _STEM_LINE.findall(path.read_bytes()):
            seen[found].append(path)
    _last_seen[vault] = seen
    return among(seen.get(line, ()))


def _paths(vault: Path, entity: str) -> list[Path]:
    return [vault / sheet_path(entity, folder) for folder in (SHEETS_FOLDER, FORMER_FOLDER)]


def _conversation(path: Path) -> Conversation | None:
    return read_stored(Conversation, path)
