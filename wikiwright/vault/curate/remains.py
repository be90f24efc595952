"""Looks for what `forget` could not take out, so that the owner can be told where it is."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from wikiwright.text import readable
from wikiwright.vault.folders import visible_files
from wikiwright.vault.markdown.source_links import NAMED
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.forgotten import Forgotten
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.stored import page_path

# A shorter quote could be any text's.
_SHORTEST_TELLING = 16
_LARGEST_NOTE_BYTES = 20_000_000
_BLOCK_BYTES = 2**24
# A sync tool's copy of one of these has a longer name, and is the owner's to delete.
_RECORD = re.compile(r"\.wikiwright/[\w/-]+\.json")
_OTHER_PAGE = re.compile(
    rf"(?:sources/{NAMED.pattern}|(?:sources|Talk|Meta)/[\w-]+|Main_Page|Timeline)\.md"
)


def is_telling(text: str) -> bool:
    return len(text) >= _SHORTEST_TELLING


def telling(texts: Collection[str]) -> list[bytes]:
    return sorted({text.encode() for text in texts if is_telling(text)})


def others_citing(records: Iterable[Record], conversation: str) -> dict[str, str]:
    """The titles, by id, of the other conversations that bear out a sentence of this one's."""
    return {
        claim.source.id: claim.source.title
        for record in records
        if any(entry.claim.source.id == conversation for entry in record.claims.values())
        for sentence in sentences_of(record)
        if any(claim.source.id == conversation for claim in sentence.claims)
        for claim in sentence.claims
        if claim.source.id != conversation
    }


def remains_in_vault(
    vault: Path, forgotten: Forgotten, texts: Collection[str], names: Collection[str]
) -> tuple[list[str], list[str]]:
    """The owner's files, such as a note or a sync tool's copy; and pages with their words on."""
    places = [path for path, fault in visible_files(vault) if not fault]
    places += [
        path.relative_to(vault).as_posix()
        for top in (".trash", ".stversions", ".wikiwright")
        for path in (vault / top).rglob("*")
        if path.is_file()
    ]
    records = list(read_records(vault))
    articles = {page_path(record.place) for record in records if record.has_page}
    still_said = "\0".join(t for r in records for e in r.claims.values() for t in e.claim.texts)
    needles, unsaid = telling(texts), telling([text for text in texts if text not in still_said])
    files: list[str] = []
    pages: list[str] = []
    for place in places:
        is_ours = place in articles or _OTHER_PAGE.fullmatch(place)
        if not _RECORD.fullmatch(place) and tells(
            vault / place, forgotten, unsaid if is_ours else needles, names
        ):
            (pages if is_ours else files).append(str(vault / place))
    return files, pages


def tells(path: Path, forgotten: Forgotten, needles: list[bytes], names: Collection[str]) -> bool:
    hints = [name.split()[-1].casefold() for name in names if name.split()]
    with suppress(OSError):
        is_small = path.stat().st_size <= _LARGEST_NOTE_BYTES
        lines = path.read_text("utf-8", "replace").splitlines() if is_small and hints else []
        naming = (
            line for line in (path.name, *lines) if any(hint in line.casefold() for hint in hints)
        )
        return _holds(path, needles) or any(map(forgotten.is_named_in, naming))
    return False


def clear_logs(home: Path, forgotten: Forgotten, texts: Collection[str]) -> None:
    """In place, since their writers keep them open."""
    needles = telling(texts)

    def is_clean(line: bytes) -> bool:
        named = forgotten.is_named_in(readable(line).replace("/", " ").replace(".md", ""))
        return not named and not any(needle in line for needle in needles)

    for log in (*home.glob("*/*.log"), *home.glob("*/*.old")):
        lines = log.read_bytes().splitlines(keepends=True)
        verdicts = {line: is_clean(line) for line in set(lines)}
        if not all(verdicts.values()):
            log.write_bytes(b"".join(line for line in lines if verdicts[line]))


def _holds(path: Path, needles: Collection[bytes]) -> bool:
    overlap = max(map(len, needles), default=0)
    with path.open("rb") as file:
        window = b""
        while needles and (block := file.read(_BLOCK_BYTES)):
            window = window[-overlap:] + block
            if any(needle in window for needle in needles):
                return True
    return False
