"""Steps that turn the user's sentences into grounded statements."""

import logging

from wikiwright.ledger.chunks import Chunk
from wikiwright.ledger.database import Connection
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.jobspec import NewJob
from wikiwright.ledger.statements import (
    Statement,
    add_statement,
    owner_verdict,
    read_statement,
    set_verdict,
)
from wikiwright.names import stable_id
from wikiwright.stages import claim as claiming
from wikiwright.stages import grounding
from wikiwright.stages.compare import is_change
from wikiwright.stages.pronouns import lacks_subject, with_referent
from wikiwright.tasks.steps.context import ChunkText, gathering_job
from wikiwright.tasks.work import Effect, Work
from wikiwright.vault.edits import Tier

log = logging.getLogger(__name__)


def claim(work: Work) -> Effect:
    text, payload = ChunkText.of(work), work.job.payload
    message, sentence = text.sentence(payload["span"])
    work.messages.add(message.id)
    reading, quotes = (
        sentence.text,
        [grounding.quote(message.text, sentence, work.policy.grounding)],
    )
    if "referent" in payload:
        source, antecedent = text.sentence(payload["antecedent"])
        work.messages.add(source.id)
        reading = with_referent(sentence.text, text.sentence(payload["referent"])[1].text)
        if antecedent.text not in quotes[0]:
            quotes.append(antecedent.text)
    reading = claiming.without_flourish(reading)
    statements = [
        Statement(
            stable_id("statement", message.id, sentence.start, sentence.end, number),
            text.chunk.id, message.id, sentence.start, written, quotes, reading,
        )
        for number, written in enumerate(claiming.restate(work, reading))
    ]  # fmt: skip

    def effect(conn: Connection) -> None:
        for statement in statements:
            add_statement(conn, statement)
        add_jobs(
            conn, [gathering_job("ground", s.id, text.chunk, statement=s.id) for s in statements]
        )

    return effect


def ground(work: Work) -> Effect:
    text = ChunkText.of(work)
    statement = work.read(read_statement, work.job.payload["statement"])
    work.messages.add(statement.message_id)
    tier, reason = _verdict(work, statement, text)

    def effect(conn: Connection) -> None:
        set_verdict(conn, statement.id, tier, reason)
        if reason:
            log.info("Statement %s is kept as a draft: %s", statement.id, reason)
        else:
            add_jobs(conn, [extraction_job(statement.id, text.chunk)])

    return effect


def extraction_job(statement_id: str, chunk: Chunk) -> NewJob:
    return gathering_job("extract", statement_id, chunk, statement=statement_id)


def _verdict(work: Work, statement: Statement, text: ChunkText) -> tuple[Tier, str | None]:
    """The statement's tier, and why it is a draft if it is one. The owner's review stands."""
    if reviewed := work.read(owner_verdict, statement.id):
        return ("human-reviewed", None) if reviewed == "promoted" else ("unverified", reviewed)
    limits = work.policy.grounding
    if not (limits.corrections if is_change(statement.reading) else limits.ingest):
        return "unverified", None
    if reason := grounding.check_quotes(statement.quotes, [m.text for m in text.own], limits):
        return "unverified", reason
    if lacks_subject(statement.text):
        return "unverified", grounding.Reason.ABSENT
    if statement.text == claiming.verbatim(statement.reading) or grounding.is_supported(
        work, statement.text, statement.reading
    ):
        return "machine-confirmed", None
    return "unverified", grounding.Reason.UNSUPPORTED
