"""Audits a vault against its format. Reads only."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from wikiwright.domain.subjects import Kind
from wikiwright.errors import WikiwrightError
from wikiwright.names import fold
from wikiwright.text import readable
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.folders import page_files
from wikiwright.vault.markdown.file_names import stem_key, stem_of
from wikiwright.vault.markdown.markup import CONVERSATION, DEFINITION, MARKER, WIKILINK, clean
from wikiwright.vault.markdown.page import CLOSING_KEYS, Page, decode, parse_page, unmask
from wikiwright.vault.markdown.properties import property_order
from wikiwright.vault.owner import sync_copies
from wikiwright.vault.record.finding import record_in
from wikiwright.vault.record.former import FormerRecord
from wikiwright.vault.record.paths import (
    CLAIMS_FOLDER,
    FORMER_FOLDER,
    SHEETS_FOLDER,
    sheet_files,
    stored_files,
)
from wikiwright.vault.record.privacy import doubt_about_mark
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import fields_of, sentences_of
from wikiwright.vault.record.source_files import source_files
from wikiwright.vault.record.store import Conversation
from wikiwright.vault.record.stored import (
    Sheet,
    Stored,
    digest,
    page_path,
    read_decisions,
    read_stored,
)
from wikiwright.vault.write.change import require_not_emptied
from wikiwright.vault.write.gate import check_page
from wikiwright.vault.write.source_pages import source_path

_STORED: dict[str, type[Stored]] = {
    CLAIMS_FOLDER: Conversation,
    SHEETS_FOLDER: Sheet,
    FORMER_FOLDER: FormerRecord,
}
_PROPERTY_ORDER = "the properties are not in the order type, kind, the rest sorted, aliases"


@dataclass(frozen=True)
class Finding:
    path: str
    message: str
    # False for what the owner is free to do, and what the committer will take in by itself.
    is_error: bool = True


@dataclass(frozen=True)
class Audit:
    articles: int
    findings: list[Finding]


def audit(vault: Path) -> Audit:
    findings: list[Finding] = []
    for folder, model in _STORED.items():
        for path in stored_files(vault, folder):
            try:
                read_stored(model, path)
            except WikiwrightError:
                findings.append(
                    Finding(path.relative_to(vault).as_posix(), "the record is damaged")
                )
    read_decisions(vault)
    records: dict[str, Record] = {}
    for path in sheet_files(vault):
        with suppress(WikiwrightError):
            if (record := record_in(vault, path)) and record.has_page:
                records[record.place] = record
    pages = {place: Path(entry) for place, entry in page_files(vault)}
    clashes = Counter(stem_key(path.stem) for path in pages.values())
    targets, stems = _link_targets(vault), {path.stem for path in pages.values()}
    for place, path in pages.items():
        faults = list(_faults(path, records.get(place), targets, stems))
        if clashes[stem_key(path.stem)] > 1:
            faults.append(("another page has the same name, case and accents aside", True))
        findings += [Finding(page_path(place), *fault) for fault in faults]
    findings += [
        Finding(page_path(place), "was deleted or renamed; the next run takes that in", False)
        for place in sorted(records.keys() - pages.keys())
    ]
    findings += _doubtful_marks(vault, [*pages.values(), *(vault / "sources").glob("*.md")])
    return Audit(len(pages), findings)


def _doubtful_marks(vault: Path, paths: list[Path]) -> Iterator[Finding]:
    for path in paths:
        with suppress(OSError):
            if doubt := doubt_about_mark(readable(path.read_bytes())):
                message = f"counts as private, to be safe: {doubt}"
                yield Finding(path.relative_to(vault).as_posix(), message, is_error=False)


def _link_targets(vault: Path) -> set[str]:
    # A link to a source page is read as its id.
    targets = {stem_key(f"{at}{id}") for id in source_files(vault) for at in ("", "sources/")}
    for top in (path for path in vault.iterdir() if not path.name.startswith(".")):
        for path in top.rglob("*") if top.is_dir() else [top]:
            parts = path.relative_to(vault).parts
            for name in ("/".join(parts[depth:]) for depth in range(len(parts))):
                targets |= {stem_key(name), stem_key(name.removesuffix(".md"))}
    return targets


def _faults(
    path: Path, record: Record | None, targets: set[str], stems: set[str]
) -> Iterator[tuple[str, bool]]:
    try:
        content = path.read_bytes()
        require_not_emptied(record, record.place if record else "", content)
        original = sync_copies.original_of(path.stem, readable(content), stems.__contains__)
        if original and not record:
            raise BrokenPageError(sync_copies.reason(original))
        page = parse_page(decode(content))
    except (BrokenPageError, OSError) as error:
        yield f"left alone: {error}", True
        return
    body = "\n".join([page.preamble, *(section.body for section in page.sections)])
    # The owner's own page is theirs to shape until a claim lands on it.
    is_ours = bool(record and (record.claims or record.view.properties))
    made = record if record and record.owner.made_page else None
    is_edited = record is not None and digest(content) != record.view.digest
    if is_ours:
        # Editors add a property at the end, and the next run sorts it.
        faults = _structure_faults(page, path.stem, made)
        yield from ((fault, not (is_edited and fault == _PROPERTY_ORDER)) for fault in faults)
    # What came with the owner's page, such as a citation from another tool, is only noted.
    managed = None if is_ours and not made else set(made.view.footnotes if made else ())
    yield from _footnote_faults(targets, body, managed)
    for link in WIKILINK.finditer("".join([*page.properties.sources.values(), body])):
        if stem_key(link[1].strip()) not in targets:
            is_owners = made or (record is not None and link[1] in record.view.wanted)
            yield f"the link [[{link[1]}]] leads nowhere", is_ours and not is_owners
    if record is None:
        yield "has no record yet; the next run takes it in", False
    elif is_edited:
        yield "was edited; the next run takes that in", False
    else:
        yield from ((fault, True) for fault in _record_faults(record, decode(content)))


def _structure_faults(page: Page, stem: str, made: Record | None) -> Iterator[str]:
    values = page.properties.values
    theirs = made.owner.properties if made else ()
    if not values.get("type") and "type" not in theirs:
        yield "the front matter has no `type`"
    if values.get("kind") not in get_args(Kind) and "kind" not in theirs:
        yield f"`kind` is not one of {', '.join(get_args(Kind))}"
    if list(values) != sorted(values, key=property_order):
        yield _PROPERTY_ORDER
    spelling = fold if made else stem_of
    if page.title is None or spelling(page.title) != spelling(clean(stem)):
        yield "the title and the file name disagree"
    ranks = [CLOSING_KEYS.index(s.key) if s.key in CLOSING_KEYS else -1 for s in page.sections]
    if ranks != sorted(ranks):
        yield "History, See also and References don't close the page, in that order"


def _footnote_faults(
    targets: set[str], body: str, managed: set[str] | None
) -> Iterator[tuple[str, bool]]:
    """`managed` holds the committer's labels on a page that the owner made."""
    definitions = DEFINITION.findall(body)
    defined = Counter(label for label, _ in definitions)
    used = list(dict.fromkeys(MARKER.findall(DEFINITION.sub(r"\2\n", body))))
    for label in used:
        if defined[label] != 1:
            is_error = managed is None or label in managed
            yield f"the marker [^{label}] has {defined[label]} definitions", is_error
    cited = {
        label: match[1]
        for label, text in definitions
        if (managed is None or label in managed) and (match := CONVERSATION.match(unmask(text)))
    }
    for label, conversation in cited.items():
        if label not in used:
            yield f"the footnote [^{label}] is never used", True
        if stem_key(f"sources/{conversation}") not in targets:
            yield f"{source_path(conversation)} is missing", True
    if len(set(cited.values())) < len(cited):
        yield "a conversation has more than one footnote", True
    owners = {*used, *defined} - cited.keys()
    numbers = [n for n in map(str, range(1, len(used) + len(defined) + 1)) if n not in owners]
    in_order = [label for label in used if label in cited]
    if in_order != numbers[: len(in_order)]:
        yield "the footnotes are not numbered from 1 by first use", True


def _record_faults(record: Record, text: str) -> Iterator[str]:
    try:
        check_page(record, text)
    except RefusedError as error:
        yield f"disagrees with its record: {error}"
    supported = {"type", "kind", "tags", *fields_of(record, sentences_of(record))}
    for name in record.view.properties.keys() - supported:
        yield f"the property `{name}` rests on no claim"
    for id in record.laid.placed.keys() - record.claims.keys():
        yield f"claim {id} is not in the vault"
    for id, entry in record.claims.items():
        if not any(entry.claim.quotes):
            yield f"claim {id} has no evidence"
