"""A file that is one conversation: a bare array of role/content messages, or one to a line."""

from collections.abc import Iterable, Iterator

from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation
from wikiwright.transcripts.fields import (
    Record,
)
from wikiwright.transcripts.formats.role_content import has_known_role, is_message, read_message
from wikiwright.transcripts.log_budget import Holding


def recognises(record: Record) -> bool:
    return is_message(record) and has_known_role(record)


def read(records: Iterable[Record], context: Context) -> Iterator[Conversation]:
    holding = Holding()
    messages = (read_message(record, context) for record in records)
    yield Conversation("messages", "", [holding.keep(message) for message in messages if message])
