"""What each operation of an edit does to a record."""

import re
from typing import assert_never

from wikiwright.names import fold
from wikiwright.vault.errors import RefusedError
from wikiwright.vault.markdown.file_names import free_title, safe_title, stem_key, stem_of
from wikiwright.vault.markdown.markup import clean, inert
from wikiwright.vault.record.edits import (
    LEAD,
    AddClaim,
    Describe,
    Move,
    Operation,
    Place,
    Recheck,
    Repeat,
    Retitle,
    Retype,
    Reword,
    SetField,
    Signal,
    Split,
    Supersede,
)
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.librarians_prose import reword
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.stored import Record
from wikiwright.vault.write.reading_back import section_for

# A model may propose a heading that the format keeps for the end of the page.
_RESERVED_HEADINGS = {"history": "Background", "see also": "Related", "references": "Reading"}


def apply(record: Record, operation: Operation, index: Index) -> None:
    match operation:
        case Describe():
            if not record.retyped:
                _set_type(record, operation)
            for alias in operation.aliases:
                add_alias(record, alias)
        case Retitle():
            if not record.owner.chose_title and _may_take(record, operation.title, index):
                retitle(record, operation.title, index)
            add_alias(record, operation.title)
        case AddClaim():
            _add_claim(record, operation)
        case Repeat():
            if (operation.claim, operation.kept) not in record.repeats:
                record.repeats.append((operation.claim, operation.kept))
        case Supersede():
            record.superseded.setdefault(operation.claim, {})[operation.by] = operation.until
        case SetField():
            offer = operation.model_copy(update={"field": field_name(operation.field)})
            if offer not in record.offers:
                record.offers.append(offer)
        case Reword():
            reword(record, operation)
        case Place():
            _place(record, operation)
        case Retype():
            _set_type(record, operation)
            record.retyped = True
        case Signal():
            record.signals = [*(s for s in record.signals if s.id != operation.id), operation]
        case Recheck():
            if operation.claim in record.claims:
                record.checks[operation.claim] = operation
        case Split() | Move():
            raise RefusedError("a split or a move must be an edit of its own")
        case _:
            assert_never(operation)


def new_record(entity: str, name: str, index: Index) -> Record:
    title = title_for(entity, name, index)
    record = Record(entity=entity, title=title, stem=stem_of(title))
    add_alias(record, name)
    return record


def title_for(entity: str, name: str, index: Index) -> str:
    def is_taken(stem: str) -> bool:
        card = index.with_stem(stem)
        return card is not None and card.entity != entity

    return free_title(name, is_taken)


def retitle(record: Record, name: str, index: Index) -> None:
    title = title_for(record.entity, name, index)
    if title != record.title:
        rename(record, title, stem_of(title))


def rename(record: Record, title: str, stem: str) -> None:
    """The old title stays as an alias, and the old stem still resolves, so links can be mended."""
    old_title, former = record.title, dict.fromkeys([*record.former_stems, record.stem])
    record.title, record.stem = title, stem
    record.former_stems = [old for old in former if stem_key(old) != stem_key(stem)]
    record.aliases = [alias for alias in record.aliases if alias.casefold() != title.casefold()]
    add_alias(record, old_title)


def add_alias(record: Record, name: str) -> None:
    alias = inert(name)
    is_known = alias.casefold() in {known.casefold() for known in record.names}
    if alias and not is_known and fold(alias) not in map(fold, record.owner.dropped_aliases):
        record.aliases.append(alias)


def field_name(name: str) -> str:
    return re.sub(r"\W+", "_", clean(name).casefold()).strip("_")


def _set_type(record: Record, operation: Describe | Retype) -> None:
    if operation.type and "type" not in record.owner.properties:
        record.type = inert(operation.type) or record.type
    if operation.kind and "kind" not in record.owner.properties:
        record.kind = operation.kind


def _place(record: Record, operation: Place) -> None:
    heading = clean(operation.heading)
    heading = _RESERVED_HEADINGS.get(heading.casefold(), heading)
    for sentence in sentences_of(record.model_copy(update={"rewordings": []})):
        ids = {claim.id for claim in sentence.claims}
        if operation.claim not in ids:
            continue
        # It leaves the librarian's sentence, which it can't do if the owner has had a hand in that.
        shared = [r for r in record.rewordings if ids & set(r.claims)]
        fellows = {id for rewording in shared for id in rewording.claims}
        if ids & set(record.owner.moved) or fellows & {
            *record.owner.wording,
            *record.owner.deleted,
        }:
            continue
        origin = record.sections[sentence.section]
        if LEAD in (heading, origin) and heading != origin:
            record.rewordings = [r for r in record.rewordings if r not in shared]
            for id in ids:
                record.claims[id].section = section_for(record, heading)
        if operation.opens:
            record.opening = operation.claim


def _may_take(record: Record, title: str, index: Index) -> bool:
    """Not a name that the owner took off this article, nor another article's."""
    holder = index.with_stem(stem_of(safe_title(title)))
    is_free = holder is None or holder.entity == record.entity
    return is_free and fold(title) not in map(fold, record.owner.dropped_aliases)


def _add_claim(record: Record, operation: AddClaim) -> None:
    claim = operation.claim
    if known := record.claims.get(claim.id):
        if claim.tier == "human-reviewed":
            known.claim = known.claim.model_copy(update={"tier": claim.tier})
        return
    heading = clean(operation.heading)
    record.sections.setdefault(
        operation.section, _RESERVED_HEADINGS.get(heading.casefold(), heading)
    )
    record.add(claim, operation.section)
