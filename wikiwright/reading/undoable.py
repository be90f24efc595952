"""The decisions that an assistant may see and undo: those that concern only what it can read."""

from collections.abc import Iterable, Iterator, Set

from wikiwright.ledger.queue.receipts import Receipt
from wikiwright.reading.article import PIN
from wikiwright.reading.entries import is_for_rules
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.git.history import stores_between
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.stored import Sheet

# By its others, the owner hides something or judges whose word it is.
_OPEN = {"merge", "unmerge", "fold", "move", "split", "settle", "outdated", "current", "enter"}


def open_to_assistants(wiki: Wiki, receipts: Iterable[Receipt]) -> Iterator[Receipt]:
    """`wiki` must hide what is private."""
    pages, claims = _in_sight(wiki)
    for receipt in receipts:
        if (
            receipt.inverse
            and receipt.note["decision"] in _OPEN
            and not wiki.blinds.privacy.is_named_in(receipt.said)
            and _keeps_to(wiki, receipt.inverse["before"], receipt.inverse["after"], pages, claims)
        ):
            yield receipt


def _in_sight(wiki: Wiki) -> tuple[set[str], set[str]]:
    """The pages and claims that are shown now, less the rules and pins, which are the owner's."""
    blinds = wiki.blinds
    records = [
        record
        for record in read_records(wiki.vault)
        if record.has_page and record.stem in wiki.places and blinds.shows(record.stem)
    ]
    claims = set()
    for record in records:
        for sentence in sentences_of(record):
            heading = record.sections.get(sentence.section, "")
            words = f"{heading}: {sentence.text}"
            if (
                sentence.state != "deleted"
                and not (is_for_rules(heading) or PIN.search(words))
                and not blinds.privacy.is_named_in(words)
                and all(blinds.shows_claim(c) and c.kind != "rule" for c in sentence.claims)
            ):
                claims |= {claim.id for claim in sentence.claims if not claim.is_copy}
    return {record.entity for record in records}, claims


def _keeps_to(wiki: Wiki, before: str, after: str, pages: Set[str], claims: Set[str]) -> bool:
    if not Repository(wiki.vault).contains(after):
        return False
    old, new = stores_between(wiki.vault, before, after)
    concerned = {
        id
        for id in {*old.claims, *new.claims}
        if (old.claims.get(id), old.on(id)) != (new.claims.get(id), new.on(id))
    }
    for entity in old.sheets.keys() | new.sheets.keys():
        was, became = old.sheets.get(entity), new.sheets.get(entity)
        moved = _shown(was) ^ _shown(became)
        # Its links alone have followed.
        if was and became and not moved and was.model_copy(update={"view": became.view}) == became:
            continue
        if any(sheet.is_private for sheet in (was, became) if sheet):
            return False
        if became and became.has_page and entity not in pages:
            return False
        concerned |= moved
    marks, later_marks = ((s.decisions.private, s.decisions.marked_private) for s in (old, new))
    return concerned <= claims and marks == later_marks


def _shown(sheet: Sheet | None) -> set[str]:
    sentences = sheet.view.sentences.items() if sheet else ()
    return {id for first, written in sentences for id in (first, *written.fellows)}
