"""A model number that the user got wrong, and put right in their next message."""

from wikiwright.domain.subjects import Mention
from wikiwright.ledger.knowledge import entities, exchanges
from wikiwright.ledger.knowledge.chunks import read_messages
from wikiwright.stages.exchanges import seems_meant
from wikiwright.stages.route import are_sisters
from wikiwright.tasks.work import Work


def put_right(work: Work, named: Mention) -> Mention | None:
    """The name that the user meant, if `named` was a slip."""
    chat = str(work.job.conversation_id)
    mentions = work.read(entities.conversation_mentions, chat)
    if not (sisters := [m for m in mentions if are_sisters(m.surface, named.surface)]):
        return None
    readings = {one.message_id: one for one in work.read(exchanges.conversation_readings, chat)}
    for sister in sisters:
        later = readings.get(sister.message_id)
        if later and later.follows == named.message_id and later.follows in readings:
            first = readings[named.message_id].position
            earlier, *_, said = work.read(read_messages, chat, first, later.position + 1)
            work.messages |= {earlier.id, said.id}
            return sister if seems_meant(work, earlier.text, said.text) else None
    return None
