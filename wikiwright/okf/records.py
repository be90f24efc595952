"""What of a record crosses between a vault and a bundle."""

from wikiwright.vault.curate.removal import set_aside
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.stored import Record


def shareable(record: Record) -> Record:
    """Without what the owner deleted, which a bundle's reader has no business seeing."""
    shared = record.duplicate()
    set_aside(shared, deleted_claims(shared))
    struck = shared.owner.dropped_values
    shared.offers = [offer for offer in shared.offers if (offer.field, offer.value) not in struck]
    shown = {LEAD, *shared.headings, *shared.view.headings}
    split = {child.section for child in shared.children}
    shared.sections = {id: h for id, h in shared.sections.items() if h in shown or id in split}
    shared.owner.dropped_values, shared.view.stub = [], False
    if shared.imported:
        shared.imported.bundle = ""
    return shared


def deleted_claims(record: Record) -> set[str]:
    return {claim.id for s in sentences_of(record) if s.state == "deleted" for claim in s.claims}
