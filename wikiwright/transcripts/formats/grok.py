"""Grok's export: one object, whose `conversations` each hold a tree of responses."""

import re
from datetime import datetime

from wikiwright.transcripts.branches import active_branch
from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message, Role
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

_ROLES: dict[str, Role] = {"human": "user", "user": "user", "assistant": "assistant"}
_CARD = re.compile(r"<(grok:\w+|xai:\w+|xaiArtifact)\b")
_EMPTY_CARD = re.compile(r"<(?:grok|xai):\w+[^<>]{0,500}/>")


def recognises(record: Record) -> bool:
    return "responses" in record and isinstance(record.get("conversation"), dict)


def read(record: Record, context: Context) -> Conversation:
    header = as_record(record.get("conversation"))
    entries = (as_record(item.get("response", item)) for item in as_records(record["responses"]))
    by_id = {_id(entry.get("_id")) or f"#{n}": entry for n, entry in enumerate(entries)}
    times = {key: _time(entry.get("create_time")) for key, entry in by_id.items()}
    parents = {key: _id(entry.get("parent_response_id")) for key, entry in by_id.items()}
    order = list(by_id)
    if any(parents.values()):
        # A response whose parent was left out of the export follows the one before it.
        for before, key in zip(["", *order], order, strict=False):
            if parents[key] and parents[key] not in by_id:
                parents[key] = before
        order = active_branch(parents, _id(header.get("leaf_response_id")), times)
    messages = []
    for key in order:
        sender, text = as_word(by_id[key].get("sender")), content_text(by_id[key].get("message"))
        # Some replies are signed with the model's name.
        role = "assistant" if sender.startswith("grok") else _ROLES.get(sender)
        if role is None:
            context.skip("message with an unknown role")
            continue
        if role == "assistant":
            text = strip_reasoning(strip_elements(_EMPTY_CARD.sub("", text), _CARD))
        messages.append(Message(role, text, key, times[key]))
    title, started_at = as_text(header.get("title")), _time(header.get("create_time"))
    return Conversation("grok", _id(header.get("id")), messages, title, started_at)


def _unboxed(value: object) -> object:
    """MongoDB boxes its values, as in {"$date": {"$numberLong": "…"}}."""
    while isinstance(value, dict):
        value = next((inner for key, inner in value.items() if key.startswith("$")), None)
    return value


def _id(value: object) -> str:
    return as_id(_unboxed(value))


def _time(value: object) -> datetime | None:
    return as_time(_unboxed(value))
