"""Claude Code's session logs, in which most records of type user are not the user's."""

import re
from collections.abc import Iterable, Iterator

from wikiwright.transcripts.branches import log_path
from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message, Role
from wikiwright.transcripts.fields import (
    Record,
    as_id,
    as_record,
    as_text,
    as_time,
    as_word,
    content_text,
    text_blocks,
)
from wikiwright.transcripts.log_budget import Holding
from wikiwright.transcripts.markup import strip_elements
from wikiwright.transcripts.projects import project_name

COMMAND_OPENINGS = ("<command-name>", "<command-message>")
_MACHINE_OPENINGS = (
    "<task-notification>",
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<bash-input>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Stop hook feedback:",
    "This session is being continued",
    "Caveat: The messages below were generated",
)
_INJECTED = re.compile(r"<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>")
# In rising order of preference.
_TITLE_FIELDS = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}


def recognises(record: Record) -> bool:
    return "parentUuid" in record or (
        as_word(record.get("type")) in ("user", "assistant")
        and isinstance(record.get("message"), dict)
        and not record.keys().isdisjoint(("sessionId", "uuid", "timestamp"))
    )


def read(records: Iterable[Record], context: Context) -> Iterator[Conversation]:
    holding = Holding()
    parents: dict[str, str | None] = {}
    messages: dict[str, list[tuple[str, Message]]] = {}
    titles = {}
    session = last = leaf = folder = ""
    for number, record in enumerate(records):
        kind, uuid = as_word(record.get("type")), as_id(record.get("uuid"))
        if kind in _TITLE_FIELDS:
            titles[kind] = as_text(record.get(_TITLE_FIELDS[kind]))
        if record.get("isSidechain"):
            continue
        # A fork's copied records may keep the parent's session id. Its own come last.
        session = as_id(record.get("sessionId")) or session
        # The first, since later ones follow the agent's `cd`.
        folder = folder or as_text(record.get("cwd"))
        if uuid in parents:
            continue
        if "role" in as_record(record.get("message")) and kind not in ("user", "assistant"):
            context.skip("message in a record of an unknown type")
        message = _message(record)
        if uuid or (message and not last):
            last = uuid or f"#{number}"
            parents[last] = _parent(record)
        # Hooks and progress notes can hang off an earlier record, long after it.
        if message or kind in ("user", "assistant"):
            leaf = last
        if message:
            reply_id = as_id(as_record(record.get("message")).get("id"))
            messages.setdefault(last, []).append((reply_id, holding.keep(message)))
    if not parents:
        context.skip("log of a subagent")
        return
    branch = [pair for uuid in log_path(parents, leaf) for pair in messages.get(uuid, ())]
    title = next((titles[kind] for kind in reversed(_TITLE_FIELDS) if titles.get(kind)), "")
    yield Conversation("claude-code", session, _joined(branch), title, project=project_name(folder))


def _parent(record: Record) -> str | None:
    parent = as_id(record.get("parentUuid")) or as_id(record.get("logicalParentUuid"))
    starts_over = "parentUuid" in record and record.get("type") == "user"
    return None if not parent and starts_over and not record.get("isCompactSummary") else parent


def _message(record: Record) -> Message | None:
    kind, attachment = as_word(record.get("type")), as_record(record.get("attachment"))
    content = as_record(record.get("message")).get("content")
    role: Role = "user"
    if kind == "assistant" and not record.get("isApiErrorMessage"):
        role, text = "assistant", content_text(content)
    elif kind == "user" and _is_typed(record):
        text = own_words(content)
    elif attachment.get("type") == "queued_command" and _is_typed(record) and _is_typed(attachment):
        text = own_words(attachment.get("prompt"))
    else:
        return None
    key = as_id(record.get("uuid")) or as_id(record.get("timestamp"))
    return Message(role, text, key, as_time(record.get("timestamp"))) if text.strip() else None


def _is_typed(record: Record) -> bool:
    return not (
        record.get("isMeta")
        or record.get("isCompactSummary")
        or as_record(record.get("origin")).get("kind") == "task-notification"
        or record.get("commandMode") == "task-notification"
        or record.get("promptSource") == "system"
    )


def own_words(content: object) -> str:
    words = []
    for block in text_blocks(content):
        text = strip_elements(block, _INJECTED).strip()
        if text.startswith(COMMAND_OPENINGS):
            text = text.partition("<command-args>")[2].partition("</command-args>")[0]
        if text and not text.startswith(_MACHINE_OPENINGS):
            words.append(text)
    return "\n\n".join(words)


def _joined(branch: list[tuple[str, Message]]) -> list[Message]:
    """One reply is spread over several records."""
    groups: list[list[Message]] = []
    previous = ""
    for reply_id, message in branch:
        if reply_id and reply_id == previous and message.role == groups[-1][0].role == "assistant":
            groups[-1].append(message)
        else:
            groups.append([message])
        previous = reply_id
    for group in groups:
        group[0].text = "\n\n".join(message.text for message in group)
    return [group[0] for group in groups]
