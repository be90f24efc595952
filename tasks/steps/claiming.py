"""Steps that turn the user's sentences into grounded statements."""

import logging

from wikiwright.errors import BadAnswerError
from wikiwright.ledger.chunks import Chunk, StoredMessage, has_failed_job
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
from wikiwright.stages.sentences import Sentence, split_sentences
from wikiwright.stages.words import content
from wikiwright.tasks.steps.context import ChunkText, filing_job, gathering_job
from wikiwright.tasks.work import Effect, Work, nothing, spawn
from wikiwright.vault.edits import Tier

log = logging.getLogger(__name__)

_LOOK_BACK_SENTENCES = 4


def sift(work: Work) -> Effect:
    text = ChunkText.of(work)
    if work.read(has_failed_job, f"ignore:{text.chunk.id}"):
        raise BadAnswerError("The ignore list could not be applied. Retry the `ignore` stage.")
    if text.chunk.ignored:
        return nothing
    jobs = []
    for message in text.own:
        for sentence in split_sentences(message.text, work.policy.grounding.longest_quote):
            span = [message.id, sentence.start, sentence.end]
            key = f"{message.id}:{sentence.start}"
            if claiming.may_state_fact(sentence):
                refers = claiming.has_pronoun(sentence.text) and claiming.carries_on(
                    [
                        *(said.text for _, said in _earlier_sentences(text, message, sentence)),
                        sentence.text,
                    ],
                    sentence.text,
                )
                jobs.append(
                    gathering_job("refer" if refers else "screen", key, text.chunk, span=span)
                )
            elif sentence.asks and claiming.may_name_thing(sentence.text):
                jobs.append(gathering_job("extract", key, text.chunk, span=span))
    return spawn(*jobs, filing_job(text.chunk, text.chunk.id))


def screen(work: Work) -> Effect:
    text, span = ChunkText.of(work), work.job.payload["span"]
    message, sentence = text.sentence(span)
    work.messages.add(message.id)
    if claiming.is_first_hand(work, sentence.text):
        stage = "claim"
    elif claiming.is_request(sentence.text):
        stage = "extract"
    else:
        return nothing
    pointers = {name: span for name, span in work.job.payload.items() if name != "chunk"}
    return spawn(gathering_job(stage, work.job.key, text.chunk, **pointers))


def refer(work: Work) -> Effect:
    text, span = ChunkText.of(work), work.job.payload["span"]
    message, sentence = text.sentence(span)
    earlier = _earlier_sentences(text, message, sentence)
    work.messages |= {message.id, *(source.id for source, _ in earlier)}
    found = claiming.find_referent(work, [said.text for _, said in earlier], sentence.text)
    if found is None:
        return spawn(gathering_job("screen", work.job.key, text.chunk, span=span))
    index, start, end = found
    source, said = [*earlier, (message, sentence)][index]
    pointers = {
        "referent": [source.id, said.start + start, said.start + end],
        "antecedent": [source.id, said.start, said.end],
    }
    # More about a thing of the user's own is first-hand too.
    stage = "claim" if claiming.carries_on([said.text], sentence.text) else "screen"
    return spawn(gathering_job(stage, work.job.key, text.chunk, span=span, **pointers))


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
        reading = claiming.with_referent(sentence.text, text.sentence(payload["referent"])[1].text)
        if antecedent.text not in quotes[0]:
            quotes.append(antecedent.text)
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
    if not limits.ingest:
        return "unverified", None
    if reason := grounding.check_quotes(statement.quotes, [m.text for m in text.own], limits):
        return "unverified", reason
    if statement.text == claiming.verbatim(statement.reading) or grounding.is_supported(
        work, statement.text, statement.reading
    ):
        return "machine-confirmed", None
    return "unverified", grounding.Reason.UNSUPPORTED


def _earlier_sentences(
    text: ChunkText, message: StoredMessage, sentence: Sentence
) -> list[tuple[StoredMessage, Sentence]]:
    """The user's own last sentences: a statement about the user rests on nobody else's words."""
    earlier = [
        (source, said)
        for source in [other for other in text.own if other.position <= message.position][-2:]
        for said in split_sentences(
            source.text[: sentence.start] if source == message else source.text
        )
        if not said.asks and len(content(said.text)) > 1
    ]
    return earlier[-_LOOK_BACK_SENTENCES:]
