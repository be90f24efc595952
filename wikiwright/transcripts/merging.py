"""What a conversation adds to the messages already stored for it. Stored text never changes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from wikiwright.names import stable_id
from wikiwright.transcripts.conversation import Conversation, Message


def additions(conversation: Conversation, stored: Mapping[str, str]) -> Iterator[Message]:
    """The messages, or ends of messages, that are new. `stored` maps message ids to text."""
    for message in conversation.messages:
        if addition := _addition(conversation, message, stored):
            yield addition


def _addition(
    conversation: Conversation, message: Message, stored: Mapping[str, str]
) -> Message | None:
    while (known := stored.get(conversation.message_id(message))) is not None:
        if message.text in known:
            return None
        if message.text.startswith(known):
            # It was still being written, or spoken, when it was stored.
            rest = message.text[len(known) :].strip()
            message = replace(message, text=rest, key=stable_id(message.key, "continued"))
        elif message.role == "assistant":
            # Exports differ in how they print a reply's citations and attachments.
            return None
        else:
            message = replace(message, key=stable_id(message.key, "edited", message.text))
    return message
