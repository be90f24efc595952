"""Whether a claim's evidence still bears out a sentence that the owner has reworded."""

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.stages.infobox import OWNED, gives_value, is_owned
from wikiwright.stages.model import Model
from wikiwright.vault.record.edits import Recheck
from wikiwright.vault.record.owners_wording import followed, wording_id
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence


def recheck(model: Model, record: Record, sentence: Sentence, claim: Claim) -> Recheck:
    """It does if the owner still says what the claim says, or says nothing that was not there."""
    theirs, before = undated(sentence.text), undated(sentence.written)
    holds = any(
        model.lean("support", source=source, claim=said) > 0
        for source, said in ((theirs, undated(claim.text)), (before, theirs))
    )
    doubted = []
    for offer in (offer for offer in record.offers if offer.claim == claim.id and not holds):
        if offer.field == OWNED:
            is_given = is_owned(model, theirs, claim.subject) == offer.value
        else:
            value = followed(str(offer.value), sentence.written, sentence.text)
            is_given = value is not None and gives_value(
                model, theirs, claim.subject, offer.field, value
            )
        doubted += [] if is_given else [offer.field]
    wording = wording_id(sentence.text)
    return Recheck(claim=claim.id, wording=wording, holds=holds, doubted=tuple(doubted))
