"""LM Studio's conversation files: each message is a list of versions, one of them selected."""

from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message
from wikiwright.transcripts.fields import (
    Record,
    as_id,
    as_list,
    as_record,
    as_records,
    as_text,
    as_time,
    as_word,
    content_text,
    text_blocks,
)
from wikiwright.transcripts.markup import strip_reasoning


def recognises(record: Record) -> bool:
    entries = as_list(record.get("messages"))
    return any("versions" in as_record(entry) for entry in entries) or (
        "messages" in record and "createdAt" in record and "systemPrompt" in record
    )


def read(record: Record, context: Context) -> Conversation:
    messages = []
    for entry in map(_selected, as_records(record.get("messages"))):
        if as_word(entry.get("role")) == "user":
            messages.append(Message("user", content_text(entry.get("content"))))
        elif as_word(entry.get("role")) == "assistant":
            messages.append(Message("assistant", strip_reasoning(_reply(entry))))
    return Conversation(
        "lm-studio",
        as_id(record.get("createdAt")),
        messages,
        as_text(record.get("name")),
        as_time(record.get("createdAt")),
    )


def _selected(entry: Record) -> Record:
    versions, index = as_list(entry.get("versions")), entry.get("currentlySelected")
    if not versions:
        return entry
    return as_record(
        versions[index if isinstance(index, int) and 0 <= index < len(versions) else -1]
    )


def _reply(version: Record) -> str:
    return content_text(version.get("content")) or "\n\n".join(
        text
        for step in as_records(version.get("steps"))
        if step.get("type") == "contentBlock"
        and as_record(step.get("style")).get("type") != "thinking"
        and step.get("style") != "thinking"
        for text in text_blocks(step.get("content"))
    )
