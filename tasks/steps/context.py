"""Reading a job's chunk, and naming the jobs that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wikiwright.errors import BadAnswerError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.chunks import (
    Chunk,
    StoredMessage,
    has_failed_job,
    read_chunk,
    read_messages,
    read_project,
    read_reply,
)
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.ledger.queue.turns import last_begun
from wikiwright.stages.excerpt import Excerpt, earlier_words, evidence, gist
from wikiwright.stages.exchanges import Exchange, exchanges_in
from wikiwright.stages.sentences import Sentence
from wikiwright.tasks.work import Work

_MESSAGES_BEFORE_CHUNK = 4


@dataclass(frozen=True)
class ChunkText:
    work: Work
    chunk: Chunk
    # The chunk's own, after the few that lead up to it.
    messages: list[StoredMessage]

    @classmethod
    def of(cls, work: Work) -> "ChunkText":
        chunk = work.read(read_chunk, work.job.payload["chunk"])
        # The chunk before may be an ignored one, of which no word may reach the wiki.
        first = chunk.first - (0 if work.policy.ignored_topics else _MESSAGES_BEFORE_CHUNK)
        return cls(work, chunk, work.read(read_messages, chunk.conversation_id, first, chunk.end))

    @property
    def own(self) -> list[StoredMessage]:
        return [m for m in self.messages if m.role == "user" and m.position >= self.chunk.first]

    @cached_property
    def project(self) -> str:
        return self.work.read(read_project, self.chunk.conversation_id)

    def message(self, message_id: str) -> StoredMessage:
        return next(message for message in self.messages if message.id == message_id)

    def is_ignored(self) -> bool:
        if self.work.read(has_failed_job, f"ignore:{self.chunk.id}", "ignore"):
            raise BadAnswerError("The ignore list could not be applied. Retry the `ignore` stage.")
        return self.chunk.ignored

    def exchange(self, message_id: str) -> tuple[Exchange | None, Exchange]:
        """The one before it, and the one that this message opens. A reply may outrun its chunk."""
        rest = self.work.read(read_reply, self.chunk.conversation_id, self.chunk.end)
        found = exchanges_in([*self.messages, *rest])
        place = [exchange.question.id for exchange in found].index(message_id)
        before = found[place - 1] if place else None
        for exchange in filter(None, (before, found[place])):
            self.work.messages |= {m.id for m in (exchange.question, exchange.reply) if m}
        return before, found[place]

    def excerpt(self) -> Excerpt:
        """What the job's `span` points at: a message's id, a start and an end."""
        payload = self.work.job.payload
        message_id, start, end = payload["span"]
        message = self.message(message_id)
        passage = evidence(message, Sentence(start, end, message.text[start:end]))
        before = [other for other in self.messages if other.position < message.position]
        earlier = earlier_words(before, self.chunk.first, message, start)
        if payload.get("is_reply") and before and before[-1].role != "user":
            earlier += gist(self.work, before[-1], passage.quote)
        self.work.messages |= {turn.message for turn in (*earlier, passage)}
        in_order = sorted(earlier, key=lambda turn: (turn.position, turn.offset))
        return Excerpt(passage, tuple(in_order), self.project)

    def job(self, stage: str, key: str, **payload: Any) -> NewJob:
        """A job that follows from this one, and that filing waits for if it waits for this."""
        return gathering_job(stage, key, self.chunk, self.work.job.group, **payload)

    def next_job(self, stage: str, key: str, **more: Any) -> NewJob:
        """A job about the same passage."""
        payload = {**self.work.job.payload, **more}
        return self.job(stage, key, **{k: v for k, v in payload.items() if k != "chunk"})


def gathering_group(chunk: Chunk) -> str:
    """The jobs that find out what a conversation says. A secret told in one chunk binds all."""
    return f"gather:{chunk.conversation_id}"


def gathering_job(
    stage: str, key: str, chunk: Chunk, group: str | None = None, **payload: Any
) -> NewJob:
    about = {"chunk": chunk.id, **payload}
    return NewJob(stage, key, chunk.conversation_id, about, group=group or gathering_group(chunk))


def filing_job(stage: str, key: str, chunk: Chunk, **payload: Any) -> NewJob:
    """A job that makes a claim, once all of its conversation has been read."""
    chat, about = chunk.conversation_id, {"chunk": chunk.id, **payload}
    return NewJob(stage, key, chat, about, group=f"file:{chat}", waits_for=gathering_group(chunk))


def queue_routing(conn: Connection, conversation_id: str) -> None:
    """Unless that is waiting already."""
    job = NewJob(
        "route",
        f"{conversation_id}:{last_begun(conn, conversation_id)}",
        conversation_id,
        waits_for=f"file:{conversation_id}",
        waits_for_turn=True,
    )
    add_jobs(conn, [job])
