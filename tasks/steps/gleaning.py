"""Steps that find a chunk's exchanges, and what each is about."""

from functools import partial

from wikiwright.domain.subjects import Mention
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities, exchanges
from wikiwright.ledger.knowledge.chunks import read_source
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.names import fold, stable_id
from wikiwright.stages.copying import has_substance
from wikiwright.stages.exchanges import (
    exchange_text,
    find_about,
    is_finding,
    take_turn,
    tell_ending,
)
from wikiwright.tasks.steps.context import ChunkText, filing_job
from wikiwright.tasks.steps.guarding import secret_jobs
from wikiwright.tasks.work import Effect, Work, nothing, spawn

_SHORT_REPLY = 140


def note_id(question_id: str) -> str:
    """What a note has in place of a statement's id."""
    return stable_id("note", question_id)


def glean(work: Work) -> Effect:
    text = ChunkText.of(work)
    if text.is_ignored():
        return nothing
    turns = (text.job("turn", message.id, message=message.id) for message in text.own)
    return spawn(*secret_jobs(text), *turns)


def turn(work: Work) -> Effect:
    text = ChunkText.of(work)
    before, exchange = text.exchange(work.job.payload["message"])
    message, is_answer = exchange.question, before and before.reply
    follows = before.question.id if before else None
    pair = (before.question.text if before else "", message.text)
    taken = take_turn(work, *pair) if is_answer else "new"
    reply = exchange.reply.text if exchange.reply else ""
    # "The steps are the same" can't take an answer's place.
    if taken == "meant" and 0 < len(reply) < _SHORT_REPLY and not has_substance(work, reply):
        taken = "more"
    ending = tell_ending(work, *pair) if is_answer and taken != "meant" else "open"
    # Shown a question on another topic, the model would keep that one's subject.
    is_new_topic = taken == "new" and message.position == text.chunk.first

    def effect(conn: Connection) -> None:
        exchanges.add_turn(conn, message.id, text.chunk.id, follows, taken, ending)
        if exchange.reply and taken != "done":
            add_jobs(conn, [text.next_job("about", message.id, alone=is_new_topic)])
        if follows and (ending != "open" or taken == "meant"):
            written = claims.statement_claims(conn, note_id(follows))
            job = partial(filing_job, "note", chunk=text.chunk, message=follows)
            add_jobs(conn, [job(id, ends=id) for id in written])

    return effect


def about(work: Work) -> Effect:
    """A follow-up is asked too, since what it follows may have been small talk."""
    text = ChunkText.of(work)
    before, exchange = text.exchange(work.job.payload["message"])
    message, project = exchange.question, text.project
    reply = exchange.reply.text if exchange.reply else ""
    if project and not is_finding(work, message.text, reply):
        return nothing
    source = work.read(read_source, text.chunk.conversation_id)
    # A chat is named for its opening, and may have drifted since.
    title = "" if before or message.position > 1 else source.title
    earlier = before.question.text if before and not work.job.payload.get("alone") else ""
    shown = partial(exchange_text, title, question=message.text, reply=reply)
    if not (found := find_about(work, shown(earlier), title, alone=shown("") if earlier else "")):
        return nothing
    found = found.within(project) if project else found
    id, subject = note_id(message.id), found.subject
    mentions = [
        Mention(stable_id("mention", id, broad), text.chunk.id, message.id, id, 1, name, broad)
        for name, broad in ((subject, False), (found.field, True))
        if not broad or fold(name) != fold(subject)
    ]

    jobs = [filing_job("note", message.id, text.chunk, message=message.id)]

    def effect(conn: Connection) -> None:
        exchanges.set_label(conn, message.id, found.heading, found.is_passing)
        for mention in mentions:
            entities.add_mention(conn, mention)
        add_jobs(conn, jobs)

    return effect
