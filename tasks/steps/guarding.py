"""What must not be filed: a secret in anything that the user typed, and what they only pasted."""

from wikiwright.ledger.knowledge.chunks import StoredMessage
from wikiwright.ledger.knowledge.secrets import add_secrets
from wikiwright.ledger.knowledge.statements import read_statement
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.stages.grounding import Reason
from wikiwright.stages.pasting import is_long, is_pasted
from wikiwright.stages.secrets import find_secrets, is_suspect, passages_to_ask
from wikiwright.tasks.steps.context import ChunkText
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.transcripts.secrets import MASK


def secret_jobs(text: ChunkText) -> list[NewJob]:
    """The embedder only spares the model the passages that are nothing like a secret."""
    return [
        text.job("secret", f"{message.id}:{number}", message=message.id, passage=number)
        for message in _may_tell(text)
        for number, passage in enumerate(_passages(text, message.id))
        if is_suspect(text.work.embedder, passage) is not False
    ]


def _may_tell(text: ChunkText) -> list[StoredMessage]:
    """The user's messages, and what follows a masked one: it may say the secret again."""
    first = min((m.position for m in text.own if MASK in m.text), default=text.chunk.end)
    return [m for m in text.messages if m in text.own or m.position > first]


def secret(work: Work) -> Effect:
    text, payload = ChunkText.of(work), work.job.payload
    # `forget` may have blanked words since, and left fewer passages.
    passages = _passages(text, payload["message"])[payload["passage"] :]
    if not passages:
        return nothing
    position = text.message(payload["message"]).position
    work.messages |= {m.id for m in text.messages if position - 1 <= m.position <= position}
    found = find_secrets(work, passages[0])
    return lambda conn: add_secrets(conn, text.chunk.conversation_id, found)


def pasted_statement(text: ChunkText, statement_id: str) -> Reason | None:
    """A rule heads every brief, so it is held against its whole message, however short that is."""
    statement = text.work.read(read_statement, statement_id)
    message, start = text.message(statement.message_id).text, statement.span_start
    if statement.kind != "rule" and not is_long(message):
        return None
    end = start + len(statement.quotes[0])
    return Reason.QUOTED if is_pasted(text.work, statement.text, message, start, end) else None


def _passages(text: ChunkText, message_id: str) -> list[str]:
    message = text.message(message_id)
    before = (m for m in text.messages if m.position == message.position - 1 and m.role != "user")
    return passages_to_ask(message.text, next((reply.text for reply in before), ""))
