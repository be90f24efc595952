"""Open WebUI's export."""

import re

from wikiwright.transcripts.branches import deepest_leaf, path_to
from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message
from wikiwright.transcripts.fields import (
    Record,
    as_id,
    as_record,
    as_records,
    as_text,
    as_time,
    as_word,
    content_text,
)
from wikiwright.transcripts.markup import strip_elements, strip_reasoning

_MACHINERY = re.compile(
    r'<(details)\s[^<>]{0,200}?type="(?:reasoning|tool_calls|code_interpreter)"'
)


def recognises(record: Record) -> bool:
    chat = as_record(record.get("chat"))
    return "history" in chat or "messages" in chat or "messages" in as_record(record.get("history"))


def read(record: Record, context: Context) -> Conversation:
    chat = as_record(record.get("chat")) or record
    messages = []
    for key, entry in _active_branch(chat):
        text, sent_at = content_text(entry.get("content")), as_time(entry.get("timestamp"))
        if as_word(entry.get("role")) == "user":
            messages.append(Message("user", text, key, sent_at))
        elif as_word(entry.get("role")) == "assistant":
            text = strip_reasoning(strip_elements(text, _MACHINERY))
            messages.append(Message("assistant", text, key, sent_at))
    return Conversation(
        "open-webui",
        as_id(record.get("id")) or as_id(chat.get("id")),
        messages,
        as_text(record.get("title")) or as_text(chat.get("title")),
        as_time(record.get("created_at")) or as_time(chat.get("timestamp")),
    )


def _active_branch(chat: Record) -> list[tuple[str, Record]]:
    history = as_record(chat.get("history"))
    nodes = {key: as_record(node) for key, node in as_record(history.get("messages")).items()}
    if not nodes:
        return [(as_id(entry.get("id")), entry) for entry in as_records(chat.get("messages"))]
    parents = {key: as_id(node.get("parentId")) for key, node in nodes.items()}
    leaf = as_id(history.get("currentId"))
    return [
        (key, nodes[key])
        for key in path_to(leaf if leaf in nodes else deepest_leaf(parents), parents)
    ]
