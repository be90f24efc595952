"""What of a record crosses between a vault and a bundle."""

from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.former import FormerRecord
from wikiwright.vault.record.records import Record, section_of
from wikiwright.vault.record.sentences import sentences_of


def shareable(record: Record) -> FormerRecord:
    """Without what the owner deleted, which a bundle's reader has no business seeing."""
    shared, gone = FormerRecord.model_validate_json(record.dump()), deleted_claims(record)
    owner, struck = shared.owner, shared.owner.dropped_values
    shared.claims = {id: entry for id, entry in shared.claims.items() if id not in gone}
    shared.repeats = [pair for pair in shared.repeats if gone.isdisjoint(pair)]
    shared.rewordings = [r for r in shared.rewordings if shared.claims.keys() >= {*r.claims}]
    shared.offers = [
        o for o in shared.offers if o.claim not in gone and (o.field, o.value) not in struck
    ]
    for by_claim in (shared.superseded, shared.checks, owner.wording, owner.deleted):
        for id in gone:
            by_claim.pop(id, None)
    shown = {LEAD, *shared.headings, *shared.view.headings}
    shared.sections = {id: heading for id, heading in shared.sections.items() if heading in shown}
    used = set(map(section_of, shown)) | shared.sections.keys()
    left = {
        "placed": {id: at for id, at in record.laid.placed.items() if id in shared.claims},
        "last_sections": tuple(id for id in record.laid.last_sections if id in used),
    }
    shared.laid = shared.view.laid = record.laid.model_copy(update=left)
    owner.dropped_values, shared.view.stub = [], False
    if shared.imported:
        shared.imported.bundle = ""
    return shared


def deleted_claims(record: Record) -> set[str]:
    return {claim.id for s in sentences_of(record) if s.state == "deleted" for claim in s.claims}
