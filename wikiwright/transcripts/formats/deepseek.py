"""DeepSeek's export: a tree as in ChatGPT's, whose messages have fragments and no author."""

import re

from wikiwright.transcripts.branches import active_branch, mapping_parents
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
)

_FRAGMENTS: dict[Role, tuple[str, ...]] = {
    "user": ("request",),
    "assistant": ("response", "template_response"),
}
_NOT_SAID = ("think", "search", "read_link", "tool", "file", "tip")
_CITATION = re.compile(r" ?\[(?:citation|reference):\s?\d+\]")


def recognises(record: Record) -> bool:
    nodes = map(as_record, as_record(record.get("mapping")).values())
    return any("fragments" in as_record(node.get("message")) for node in nodes)


def read(record: Record, context: Context) -> Conversation:
    nodes = {key: as_record(node) for key, node in as_record(record.get("mapping")).items()}
    bodies = {key: as_record(node.get("message")) for key, node in nodes.items()}
    times = {key: as_time(body.get("inserted_at")) for key, body in bodies.items()}
    messages = []
    for key in active_branch(mapping_parents(nodes), as_id(record.get("current_node")), times):
        said: dict[Role, list[str]] = {"user": [], "assistant": []}
        for fragment in as_records(bodies[key].get("fragments")):
            kind = as_word(fragment.get("type"))
            if role := next((role for role, kinds in _FRAGMENTS.items() if kind in kinds), None):
                said[role].append(as_text(fragment.get("content")))
            elif not kind.startswith(_NOT_SAID):
                context.skip("DeepSeek fragment of an unknown type")
        said["assistant"] = [_CITATION.sub("", text) for text in said["assistant"]]
        messages += [Message(role, "\n\n".join(said[role]), key, times[key]) for role in said]
    title, started_at = as_text(record.get("title")), as_time(record.get("inserted_at"))
    return Conversation("deepseek", as_id(record.get("id")), messages, title, started_at)
