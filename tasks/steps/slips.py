"""A model number that the user got wrong, and put right in their next message."""

from datetime import timedelta

from wikiwright.domain.subjects import Mention
from wikiwright.ledger.knowledge import entities, exchanges
from wikiwright.ledger.knowledge.chunks import read_messages
from wikiwright.ledger.knowledge.statements import read_statement
from wikiwright.names import fold
from wikiwright.stages.route import are_sisters
from wikiwright.tasks.work import Work

# After this long, the thing itself may have been replaced.
_AT_ONCE = timedelta(minutes=30)


def put_right(work: Work, named: Mention) -> Mention | None:
    """The name that the user meant, if `named` was a slip."""
    mentions = work.read(entities.conversation_mentions, str(work.job.conversation_id))
    said = (m for m in mentions if m.message_id == named.message_id)
    if not (slip := next((m for m in said if fold(m.surface) == fold(named.surface)), None)):
        return None
    sisters = (m for m in mentions if are_sisters(m.surface, named.surface))
    return next((m for m in sisters if _is_next(work, slip, m) and _outdates(work, slip, m)), None)


def _is_next(work: Work, slip: Mention, sister: Mention) -> bool:
    chat = str(work.job.conversation_id)
    readings = {one.message_id: one for one in work.read(exchanges.conversation_readings, chat)}
    earlier, later = readings.get(slip.message_id), readings.get(sister.message_id)
    if not (earlier and later and later.follows == slip.message_id):
        return False
    first, *_, last = work.read(read_messages, chat, earlier.position, later.position + 1)
    return not (first.date and last.date) or last.date - first.date <= _AT_ONCE


def _outdates(work: Work, slip: Mention, sister: Mention) -> bool:
    work.messages |= {slip.message_id, sister.message_id}
    old, new = (work.read(read_statement, str(m.statement_id)).text for m in (slip, sister))
    return work.choose("reconcile", old=old, new=new) == "outdated"
