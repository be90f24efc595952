"""Adds an exported article's new claims to the article that the vault has for the same thing."""

import re
from collections.abc import Set
from dataclasses import dataclass

from wikiwright.okf.records import deleted_claims
from wikiwright.vault.curate.merging import copy_claims
from wikiwright.vault.curate.removal import drop_claims, set_aside
from wikiwright.vault.markdown.file_names import stem_of
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.markdown.page import unmask
from wikiwright.vault.record.stored import OWNER, Owner, Record
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.operations import add_alias, title_for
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
    frame = absorb(incoming, text, change.index)
    set_aside(incoming, deleted_claims(incoming))
    drop_claims(incoming, unwanted)
    new = {id for id in incoming.claims if id not in known}
    _keep_what_is_new(incoming, new, known)
    article = change.open(entity)
    assert article.record
    stored = article.record
    verdicts = (
        later.keys() - stored.superseded.get(id, {}) for id, later in incoming.superseded.items()
    )
    is_changed = bool(new) or (stored.has_page and any(verdicts))
    if is_changed:
        with change.revising(entity, is_patch=True) as draft:
            record = draft.record
            if not record.has_page:
                record.title = title_for(entity, record.title, change.index)
                record.stem, record.has_page = stem_of(record.title), True
            copy_claims(incoming, record, new)
            for id in sorted(new):
                if incoming.claims[id].claim.subject in incoming.aliases:
                    add_alias(record, incoming.claims[id].claim.subject)
    missing = _words(unmask(frame.owners_text)) - _words(article.text or "")
    return Joined(is_changed, bool(missing) and article.text is not None)


def _keep_what_is_new(incoming: Record, new: Set[str], known: Set[str]) -> None:
    theirs = incoming.owner
    incoming.owner = Owner(
        wording={id: text for id, text in theirs.wording.items() if id in new},
        restored=[id for id in theirs.restored if id in new],
        moved=[id for id in theirs.moved if id in new],
    )
    incoming.repeats = [pair for pair in incoming.repeats if not new.isdisjoint(pair)]
    incoming.offers = [offer for offer in incoming.offers if offer.claim in new]
    incoming.rewordings = [r for r in incoming.rewordings if new >= set(r.claims)]
    for id in incoming.superseded.keys() - new:
        later = incoming.superseded.pop(id)
        if news := {by: at for by, at in later.items() if by != OWNER and by not in known}:
            incoming.superseded[id] = news


def _words(markdown: str) -> set[str]:
    return set(re.findall(r"\w+", plain(markdown)))
