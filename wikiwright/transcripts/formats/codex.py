"""Codex CLI's rollouts, which record each message in up to three forms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from wikiwright.names import stable_id
from wikiwright.transcripts.branches import path_to
from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import UNIQUE_ID_LENGTH, Conversation, Message, Role
from wikiwright.transcripts.fields import (
    Record,
    as_id,
    as_record,
    as_text,
    as_time,
    as_word,
    text_blocks,
)
from wikiwright.transcripts.log_budget import Holding
from wikiwright.transcripts.projects import project_name

_ENVELOPES = ("session_meta", "event_msg", "response_item", "turn_context")
_INJECTED_OPENINGS = (
    "# AGENTS.md",
    "<environment_context>",
    "<INSTRUCTIONS>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<recommended_plugins>",
    "<skill>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<goal_context>",
    "<image",
    "</image>",
)
_REQUEST_HEADING = "## My request for Codex:"
_ITEM_ROLES: dict[str, Role] = {"UserMessage": "user", "AgentMessage": "assistant"}
_EVENT_ROLES: dict[str, Role] = {"user_message": "user", "agent_message": "assistant"}
_MODEL_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
# What the model was sent. It mixes the user's words with the tool's, so events are preferred.
_MODEL_INPUT = "response_item"


@dataclass
class _Entry:
    message: Message
    forms: set[str]
    turn: str


def recognises(record: Record) -> bool:
    if record.get("type") in _ENVELOPES:
        return "payload" in record
    return "record_type" in record or (record.get("type") == "message" and "role" in record)


def read(records: Iterable[Record], context: Context) -> Iterator[Conversation]:
    holding = Holding()
    headers: list[Record] = []
    entries: list[_Entry] = []
    turn = folder = ""
    for record in records:
        # Early rollouts have no envelope around their header and items.
        payload = as_record(record.get("payload")) or record
        kind = payload.get("type")
        if record.get("type") == "session_meta" or (kind is None and "id" in record):
            headers.append(payload)
        elif record.get("type") == "turn_context" or kind == "task_started":
            turn = as_id(payload.get("turn_id"))
            folder = folder or as_text(payload.get("cwd"))
        elif kind == "thread_rolled_back":
            _roll_back(entries, payload.get("num_turns"))
        elif found := _message(payload):
            form, message = found
            message.sent_at = as_time(record.get("timestamp"))
            last = entries[-1] if entries else None
            if last and form not in last.forms and _mirrors(last, form, message):
                if last.forms == {_MODEL_INPUT}:
                    last.message.text = message.text
                last.forms.add(form)
                last.turn = turn
            else:
                entries.append(_Entry(holding.keep(message), {form}, turn))
    name = PurePath(context.name).name
    named = (header for header in headers if (own := as_id(header.get("id"))) and own in name)
    header = next(named, headers[0] if headers else {})
    source = header.get("source")
    if source == "subagent" or "subagent" in as_record(source):
        context.skip("log of a subagent")
        return
    yield Conversation(
        "codex",
        as_id(header.get("id")),
        [_keyed(entry) for entry in _typed(entries)],
        started_at=as_time(header.get("timestamp")),
        family=_first_ancestor(header, headers),
        project=project_name(header.get("cwd") or folder),
    )


def _message(payload: Record) -> tuple[str, Message] | None:
    kind = as_word(payload.get("type"))
    if kind == "item_completed":
        item = as_record(payload.get("item"))
        form, role = "item", _ITEM_ROLES.get(as_text(item.get("type")))
        blocks = text_blocks(item.get("content") or item.get("text"))
    elif kind == "message":
        form, role = _MODEL_INPUT, _MODEL_ROLES.get(as_word(payload.get("role")))
        blocks = text_blocks(payload.get("content"))
    else:
        form, role = "event", _EVENT_ROLES.get(kind)
        blocks = text_blocks(payload.get("message"))
    if role == "user":
        blocks = [block for block in blocks if not block.lstrip().startswith(_INJECTED_OPENINGS)]
    text = "\n\n".join(blocks)
    if role == "user":
        text = text.split(_REQUEST_HEADING, 1)[-1]
    return (form, Message(role, text.strip())) if role and text.strip() else None


def _mirrors(last: _Entry, form: str, message: Message) -> bool:
    if last.message.role != message.role:
        return False
    earlier, later = "".join(last.message.text.split()), "".join(message.text.split())
    if form == _MODEL_INPUT:
        return earlier in later
    return later in earlier if last.forms == {_MODEL_INPUT} else later == earlier


def _typed(entries: list[_Entry]) -> list[_Entry]:
    """Once a log has events for the user's words, input without one was added by the tool."""
    kept: list[_Entry] = []
    has_events = False
    for entry in entries:
        if entry.message.role == "user" and entry.forms != {_MODEL_INPUT}:
            while kept and kept[-1].message.role == "user" and kept[-1].forms == {_MODEL_INPUT}:
                kept.pop()
            has_events = True
        elif entry.message.role == "user" and has_events:
            continue
        kept.append(entry)
    return kept


def _roll_back(entries: list[_Entry], turns: object) -> None:
    entries[:] = _typed(entries)
    left = turns if isinstance(turns, int) else 0
    while entries and left > 0:
        left -= entries.pop().message.role == "user"


def _keyed(entry: _Entry) -> Message:
    """A fork replays a turn with new timestamps but the same turn id."""
    if len(entry.turn) >= UNIQUE_ID_LENGTH:
        entry.message.key = stable_id(entry.turn, entry.message.role, entry.message.text)
    return entry.message


def _first_ancestor(header: Record, headers: list[Record]) -> str:
    parents = {as_id(each.get("id")): as_id(each.get("forked_from_id")) for each in headers}
    oldest = next(iter(path_to(as_id(header.get("id")), parents)), "")
    return parents.get(oldest) or oldest
