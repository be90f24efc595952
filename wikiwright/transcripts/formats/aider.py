"""Aider's chat history: `#### ` marks the user's lines and `> ` the tool's."""

import re
from pathlib import PurePath

from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message, Role
from wikiwright.transcripts.fields import (
    as_time,
)
from wikiwright.transcripts.projects import project_holding
from wikiwright.transcripts.textfile import Line, lines_of

_SESSION = "# aider chat started at "
_SIGNATURE = re.compile(
    r"^(?:# aider chat started at |> (?:\$ aider|Aider v\d)|<div class=\"chat-transcript\")", re.M
)
# Further in, it is more likely pasted into another kind of chat.
_OPENING_CHARACTERS = 4000
_USER = "#### "
_COMMAND = re.compile(r"/(?:(?:ask|code|architect)\s+|[\w-]+(?:\s.*|$))|!.*", re.S)
_HEADING = re.compile(r"(?:(?:Step|Option|Part|Example) \d|\d+[.)] |\*\*|`)|.*:$")


def read(text: str, context: Context) -> list[Conversation]:
    if not _SIGNATURE.search(text[:_OPENING_CHARACTERS]):
        return []
    sessions: list[tuple[str, list[Line]]] = [("", [])]
    for line in lines_of(text):
        if line.text.startswith(_SESSION):
            sessions.append((line.text.removeprefix(_SESSION).strip(), []))
        else:
            sessions[-1][1].append(line)
    # Under another name it is a copy, which may lie anywhere.
    is_in_place = "aider.chat.history" in PurePath(context.name).name
    project = project_holding(context.name) if is_in_place else ""
    conversations = [
        Conversation("aider", "", _messages(lines), started_at=as_time(start), project=project)
        for start, lines in sessions
    ]
    for conversation in conversations:
        if conversation.started_at:
            conversation.external_id = str(int(conversation.started_at.timestamp()))
    return [conversation for conversation in conversations if conversation.messages]


def _messages(lines: list[Line]) -> list[Message]:
    turns: list[tuple[Role, list[str]]] = []
    previous = "tool"
    last_words = ""
    # Aider ends the user's lines with two spaces, unless an editor has since trimmed them.
    is_marked = any(line.text.startswith(_USER) and line.text.endswith("  ") for line in lines)
    for line in lines:
        text = line.text
        if line.fenced or not text.strip():
            if turns and turns[-1][0] == "assistant":
                turns[-1][1].append(text)
                continue
            if not line.fenced:
                continue
        if text.startswith(("> ", "<div", "</div>")) or text.strip() == ">":
            previous = "tool"
            continue
        role: Role = "assistant"
        if (text + " ").startswith(_USER):
            words = text[len(_USER) :].rstrip()
            if is_marked:
                is_typed = text.endswith("  ") or previous == "user" or not turns
            else:
                is_typed = previous != "assistant" or not _is_heading(words, last_words)
            if is_typed:
                role, text = "user", words
        if not turns and role == "assistant":
            continue
        if not turns or turns[-1][0] != role or (role == "user" and previous != "user"):
            turns.append((role, []))
        turns[-1][1].append(text)
        previous, last_words = role, text.strip()
    messages = [Message(role, "\n".join(words)) for role, words in turns]
    for message in messages:
        if message.role == "user" and (command := _COMMAND.match(message.text)):
            message.text = message.text[command.end() :]
    return messages


def _is_heading(words: str, before: str) -> bool:
    """The assistant's own fourth-level headings look like the user's lines."""
    is_title = words[:1].isupper() and words.istitle() and not words.endswith(("?", ".", "!"))
    return before.endswith(":") or is_title or bool(_HEADING.match(words))
