"""A model number that the user got wrong, and put right in their next message."""

from datetime import timedelta

from wikiwright.domain.subjects import Mention
from wikiwright.ledger.knowledge import entities, exchanges
from wikiwright.ledger.knowledge.chunks import StoredMessage, read_messages
from wikiwright.ledger.knowledge.statements import read_statement
from wikiwright.names import fold
from wikiwright.stages.route import are_one_model, are_sisters, designation
from wikiwright.stages.state import in_own_words
from wikiwright.tasks.steps.gleaning import note_id
from wikiwright.tasks.work import Work

# After this long, the thing itself may have been replaced.
_AT_ONCE = timedelta(minutes=30)
_TERSE = 220  # characters
# In log-odds. The referee is unsure of "typo, I meant B2", but sure of "and the B2?".
_MAY_OUTDATE = -3


def put_right(work: Work, named: Mention) -> Mention | None:
    """The name that the user meant, if `named` was a slip."""
    mentions = work.read(entities.conversation_mentions, str(work.job.conversation_id))
    said = (m for m in mentions if m.message_id == named.message_id)
    slip = next((m for m in said if are_one_model(m.surface, named.surface)), None)
    if not (slip and (after := _at_once_after(work, slip))):
        return None
    old = work.read(read_statement, str(slip.statement_id)).text
    stated = [m for m in mentions if m.message_id == after.id]
    if sisters := [m for m in stated if are_sisters(m.surface, slip.surface)]:
        work.messages |= {slip.message_id, after.id}
        return next((sister for sister in sisters if _outdates(work, old, sister)), None)
    # A terse correction may give no statement, though its note has the name in full.
    for label in work.read(entities.statement_mentions, note_id(after.id)):
        is_said = len(after.text) <= _TERSE and designation(label.surface) in fold(after.text)
        if is_said and are_sisters(label.surface, slip.surface):
            work.messages |= {slip.message_id, after.id}
            if work.lean("reconcile", old=old, new=in_own_words(after.text)) > _MAY_OUTDATE:
                return label
    return None


def _at_once_after(work: Work, slip: Mention) -> StoredMessage | None:
    chat = str(work.job.conversation_id)
    readings = work.read(exchanges.conversation_readings, chat)
    earlier = next((one for one in readings if one.message_id == slip.message_id), None)
    later = next((one for one in readings if one.follows == slip.message_id), None)
    if not (earlier and later):
        return None
    first, *_, last = work.read(read_messages, chat, earlier.position, later.position + 1)
    return None if first.date and last.date and last.date - first.date > _AT_ONCE else last


def _outdates(work: Work, old: str, sister: Mention) -> bool:
    new = work.read(read_statement, str(sister.statement_id)).text
    return work.choose("reconcile", old=old, new=new) == "outdated"
