"""Where sheets and claims are stored. Cheap to import."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from wikiwright.names import fold, stable_id

CLAIMS_FOLDER = ".wikiwright/claims"
SHEETS_FOLDER = ".wikiwright/pages"
# Format 1 kept each claim inside its page's record, here.
FORMER_FOLDER = ".wikiwright/articles"

_STEM_LINE = re.compile(rb'"stem": "(?:[^"\\]|\\.)*"')
# By vault and stem, the files that had it when they were last all read.
_last_seen: dict[Path, dict[bytes, list[Path]]] = defaultdict(dict)


def sheet_path(entity: str, folder: str = SHEETS_FOLDER) -> str:
    return _hashed_path(folder, stable_id("record", entity))


def claims_path(conversation: str) -> str:
    return _hashed_path(CLAIMS_FOLDER, stable_id("claims", conversation))


def _hashed_path(folder: str, name: str) -> str:
    # Hashed, so that any id makes a safe path; sharded, so that git's trees stay small.
    return f"{folder}/{name[:2]}/{name[2:]}.json"


def stored_files(vault: Path, folder: str) -> list[Path]:
    """Not the copies that a sync tool may have made of them."""
    return sorted((vault / folder).glob(f"??/{'?' * 14}.json"))


def sheet_files(vault: Path) -> list[Path]:
    return [*stored_files(vault, SHEETS_FOLDER), *stored_files(vault, FORMER_FOLDER)]


def sheets_of(vault: Path, entity: str) -> list[Path]:
    return [vault / sheet_path(entity, folder) for folder in (SHEETS_FOLDER, FORMER_FOLDER)]


def likely_sheets(vault: Path, stem: str, names: Iterable[str]) -> Iterator[Path]:
    """Those that may be the page's.

    Most entities' ids come from a name, so a caller that stops early saves a look at each file.
    """
    ids = (
        stable_id(origin, fold(name)) for origin in ("entity", "page") for name in (*names, stem)
    )
    likely = [path for id in ids for path in sheets_of(vault, id)]
    line = f'"stem": {json.dumps(stem, ensure_ascii=False)}'.encode()
    yield from filter(Path.is_file, [*likely, *_last_seen[vault].get(line, ())])
    seen = defaultdict(list)
    for path in sheet_files(vault):
        for found in _STEM_LINE.findall(path.read_bytes()):
            seen[found].append(path)
    _last_seen[vault] = seen
    yield from seen.get(line, ())
