"""Adds an exported article's new claims to the article that the vault has for the same thing."""

import re
from collections.abc import Set
from dataclasses import dataclass

from wikiwright.okf.records import deleted_claims
from wikiwright.vault.curate.removal import unsay
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.markdown.page import unmask
from wikiwright.vault.record.former import file_claims, own_claims, sheet_of
from wikiwright.vault.record.records import Record, as_written
from wikiwright.vault.record.store import Store
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import add_alias
from wikiwright.vault.write.reading_back import absorb


@dataclass(frozen=True)
class Joined:
    is_changed: bool
    # Whether it has words that rest on no claim, and that the vault's page lacks.
    has_other_text: bool


def join(
    change: Change, entity: str, incoming: Record, text: str, known: Set[str], unwanted: Set[str]
) -> Joined:
    """`known` are the claims that the vault had before. The owner's say on those stands."""
    theirs, store = Store.of((), [sheet_of(incoming)]), change.store
    file_claims(theirs, incoming, own_claims(incoming), incoming.entity)
    frame = absorb(theirs, incoming, text, change.index)
    deleted = deleted_claims(as_written(theirs, theirs.sheets[incoming.entity]))
    for id in deleted | unwanted:
        unsay(theirs, id, keep_verdicts=id not in unwanted)
    incoming = as_written(theirs, theirs.sheets[incoming.entity])

    change.read(entity)
    mark, new = store.mark, incoming.claims.keys() - known - deleted - unwanted
    file_claims(store, incoming, new, entity)
    for id in incoming.claims.keys() & known & store.claims.keys():
        with store.deciding(id) as decided:
            later = theirs.on(id).superseded
            decided.superseded |= {by: at for by, at in later.items() if by not in known}
            decided.repeats = sorted({*decided.repeats, *new.intersection(theirs.on(id).repeats)})
    with change.editing(entity) as sheet:
        for subject in (theirs.claims[id].claim.subject for id in sorted(new)):
            if subject in incoming.aliases:
                add_alias(sheet, subject)
    page = change.open(entity).text
    missing = _words(unmask(frame.owners_text)) - _words(page or "")
    return Joined(store.mark > mark, bool(missing) and page is not None)


def _words(markdown: str) -> set[str]:
    return set(re.findall(r"\w+", plain(markdown)))
