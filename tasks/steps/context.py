"""Reading a job's chunk, and naming the jobs that follow from it."""

from dataclasses import dataclass
from typing import Any

from wikiwright.ledger.chunks import Chunk, StoredMessage, read_chunk, read_messages
from wikiwright.ledger.jobspec import NewJob
from wikiwright.stages.sentences import Sentence
from wikiwright.tasks.work import Work


@dataclass(frozen=True)
class ChunkText:
    chunk: Chunk
    messages: list[StoredMessage]

    @classmethod
    def of(cls, work: Work) -> "ChunkText":
        chunk = work.read(read_chunk, work.job.payload["chunk"])
        return cls(chunk, work.read(read_messages, chunk.conversation_id, chunk.first, chunk.end))

    @property
    def own(self) -> list[StoredMessage]:
        return [message for message in self.messages if message.role == "user"]

    def message(self, message_id: str) -> StoredMessage:
        return next(message for message in self.messages if message.id == message_id)

    def sentence(self, span: list[Any]) -> tuple[StoredMessage, Sentence]:
        """`span` is a message's id, a start and an end: how a payload points at text."""
        message_id, start, end = span
        message = self.message(message_id)
        return message, Sentence(start, end, message.text[start:end])


def gathering_job(stage: str, key: str, chunk: Chunk, **payload: Any) -> NewJob:
    """A job that finds out what a chunk says. The chunk is filed once all of them are done."""
    return NewJob(
        stage,
        key,
        chunk.conversation_id,
        {"chunk": chunk.id, **payload},
        group=f"gather:{chunk.id}",
    )


def filing_job(chunk: Chunk, key: str) -> NewJob:
    return NewJob(
        "file", key, chunk.conversation_id, {"chunk": chunk.id}, waits_for=f"gather:{chunk.id}"
    )
