"""Gemini CLI's sessions: one object, or a header followed by messages and changes to them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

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
from wikiwright.transcripts.log_budget import Holding
from wikiwright.transcripts.markup import strip_elements
from wikiwright.transcripts.projects import project_name

_INJECTED = re.compile(r"<(session_context|hook_context)>")
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_REFERENCED_FILES = "--- Content from referenced files ---"
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\s+- (.+)")
_MARKER_CHARACTERS = 4096


def recognises(record: Record) -> bool:
    return "sessionId" in record and ("projectHash" in record or "startTime" in record)


def read(records: Iterable[Record], context: Context) -> Iterator[Conversation]:
    holding = Holding()
    header: Record = {}
    messages: dict[str, Message | None] = {}

    def put(entry: Record) -> None:
        header["cwd"] = header.get("cwd") or _workspace(entry)
        message = _message(entry)
        messages[as_id(entry.get("id")) or f"#{len(messages)}"] = message and holding.keep(message)

    for record in records:
        if "$rewindTo" in record:
            while as_id(record["$rewindTo"]) in messages:
                messages.popitem()
        elif "$set" in record or recognises(record):
            changes = as_record(record.get("$set", record))
            if (
                header.get("sessionId")
                and changes.get("sessionId") not in (None, header["sessionId"])
                and "$set" not in record
            ):
                yield from _session(header, messages, context)
                header = {}
                messages.clear()
            header |= changes
            if isinstance(header.pop("messages", None), list):
                messages.clear()
                for entry in as_records(changes["messages"]):
                    put(entry)
        else:
            put(record)
    yield from _session(header, messages, context)


def _session(
    header: Record, messages: dict[str, Message | None], context: Context
) -> Iterator[Conversation]:
    if header.get("kind") == "subagent":
        context.skip("log of a subagent")
        return
    yield Conversation(
        "gemini-cli",
        as_id(header.get("sessionId")),
        [message for message in messages.values() if message],
        as_text(header.get("summary")),
        as_time(header.get("startTime")),
        project=project_name(header.get("cwd") or _marked_folder(context.name)),
    )


def _workspace(entry: Record) -> str:
    """The header has only a hash of the folder, but the injected opening may spell it out."""
    text = content_text(entry.get("content"))
    match = _WORKSPACE.search(text) if text.startswith("<session_context>") else None
    return match[1] if match else ""


def _marked_folder(log: str) -> str:
    """Newer versions write the folder's path in a file beside `chats`."""
    chats = Path(log).absolute().parent
    marker = chats.parent / ".project_root"
    with suppress(OSError, ValueError):
        if chats.name == "chats" and marker.is_file():
            with marker.open(encoding="utf-8") as file:
                return file.readline(_MARKER_CHARACTERS)
    return ""


def _message(entry: Record) -> Message | None:
    key, sent_at = as_id(entry.get("id")), as_time(entry.get("timestamp"))
    if as_word(entry.get("type")) == "gemini":
        return Message("assistant", content_text(entry.get("content")), key, sent_at)
    if as_word(entry.get("type")) != "user":
        return None
    text = content_text(entry.get("displayContent")) or content_text(entry.get("content"))
    text = strip_elements(text.partition(_REFERENCED_FILES)[0], _INJECTED).strip()
    if _SLASH_COMMAND.match(text) or _INJECTED.match(text):
        return None
    return Message("user", text, key, sent_at)
