"""Steps that copy an answer into a note, and give that its section."""

from dataclasses import replace
from functools import partial

from wikiwright.domain.claims import Claim
from wikiwright.domain.notes import Note
from wikiwright.domain.subjects import Mention
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities, exchanges
from wikiwright.ledger.knowledge.chunks import has_failed_job, read_messages, read_source
from wikiwright.ledger.knowledge.exchanges import Reading
from wikiwright.ledger.knowledge.secrets import read_secrets
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.names import stable_id
from wikiwright.stages.copying import copy_answer, definition_in, question_in, unmarked
from wikiwright.stages.excerpt import evidence
from wikiwright.stages.exchanges import section_to_join
from wikiwright.stages.sentences import split_passages
from wikiwright.stages.spelling import find_name
from wikiwright.tasks.steps.context import ChunkText, gathering_group, queue_routing
from wikiwright.tasks.steps.gleaning import note_id
from wikiwright.tasks.steps.patching import hand_over, job_claims
from wikiwright.tasks.steps.threads import Thread, thread_of
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.transcripts.secrets import masked
from wikiwright.vault.record.edits import AddClaim, Edit

_LAST_WORD = 160


def note(work: Work) -> Effect:
    """It waits for the whole conversation, which tells how each answer ended."""
    text, message_id = ChunkText.of(work), work.job.payload["message"]
    if work.read(has_failed_job, gathering_group(text.chunk), "secret"):
        raise BadAnswerError("The search for secrets failed. Retry the `secret` stage.")
    if written := work.job.payload.get("ends"):
        return _end_earlier_note(work, written, message_id)
    thread = thread_of(work, message_id)
    if not thread or work.read(claims.statement_claims, note_id(message_id)):
        return nothing
    claim = _copied(work, text, thread)

    def effect(conn: Connection) -> None:
        entities.inherit(conn, _as_home(thread.field, note_id(message_id)))
        # Even with nothing to copy, its subject leads to the conversation.
        entities.set_home(conn, _as_home(thread.subject, note_id(message_id)))
        if claim:
            claims.add_claim(conn, claim, text.chunk.id)
        queue_routing(conn, text.chunk.conversation_id)

    return effect


def adjoin(work: Work) -> Effect:
    """For the notes of one conversation that share a heading."""
    notes = job_claims(work)
    if not (notes and (first := notes[0].note)):
        return nothing
    others = work.read(exchanges.notes_on, str(work.job.entity_id), notes[0])
    work.claims |= {other.id for other in others}
    joined = {"heading": section_to_join(work, notes[0].text, first.heading, others)}

    def effect(conn: Connection) -> None:
        # A later import may have given one its ending meanwhile.
        latest = filter(None, (claims.read_claim(conn, claim.id) for claim in notes))
        hand_over(conn, work, [_with_note(claim, **joined) for claim in latest])

    return effect


def _with_note(claim: Claim, **fields: object) -> Claim:
    assert claim.note
    return claim.model_copy(update={"note": claim.note.model_copy(update=fields)})


def _end_earlier_note(work: Work, claim_id: str, message_id: str) -> Effect:
    """The conversation has gone on since the note was written."""
    readings = work.read(exchanges.conversation_readings, str(work.job.conversation_id))
    reaction = next((one for one in readings if one.follows == message_id), None)
    claim = work.read(claims.read_claim, claim_id)
    if not (claim and claim.note and claim.note.ending == "open"):
        return nothing
    work.claims.add(claim.id)
    if reaction and reaction.turn == "meant":
        reaction = replace(reaction, ending="failed")
    if (ended := _ended(work, claim, reaction)) == claim:
        return nothing

    def effect(conn: Connection) -> None:
        if subject := claims.set_ending(conn, ended):
            title, added = entities.read_entity(conn, subject).name, AddClaim(claim=ended)
            id = stable_id("ending", claim.id)
            edit = Edit(id=id, entity=subject, title=title, operations=(added,))
            add_edit(conn, edit, work.job.id, claim.source.id)

    return effect


def _ended(work: Work, claim: Claim, reaction: Reading | None) -> Claim:
    """With what the user's next message said of the answer, in their words."""
    if not reaction or reaction.ending == "open":
        return claim
    chat = claim.source.id
    [after] = work.read(read_messages, chat, reaction.position, reaction.position + 1)
    work.messages.add(after.id)
    said = split_passages(masked(after.text, work.read(read_secrets, chat)), _LAST_WORD)
    if not said or _is_barred(work, said[0].text):
        return claim
    claim = claim.model_copy(update={"earlier": (*claim.earlier, evidence(after, said[0]))})
    return _with_note(claim, ending=reaction.ending, last_word=said[0].text)


def _is_barred(work: Work, words: str) -> bool:
    return any(find_name(topic, words) for topic in work.policy.ignored_topics)


def _as_home(subject: Mention, statement_id: str) -> Mention:
    return subject if subject.statement_id == statement_id else subject.for_statement(statement_id)


def _copied(work: Work, text: ChunkText, thread: Thread) -> Claim | None:
    chat, (_, exchange) = text.chunk.conversation_id, text.exchange(work.job.payload["message"])
    secrets, is_barred = work.read(read_secrets, chat), partial(_is_barred, work)
    subject, heading = thread.subject.surface, masked(thread.heading, secrets)
    labels = f"{subject} {thread.field.surface}"
    if not exchange.reply or masked(labels, secrets) != labels or is_barred(f"{labels} {heading}"):
        return None
    asking = replace(exchange.question, text=masked(exchange.question.text, secrets))
    reply = masked(exchange.reply.text, secrets)
    topic = f"{subject}: {heading}"
    question = question_in(work, asking.text, topic)
    copied = copy_answer(work, question.text if question else "", reply, is_barred)
    if not copied.evidence:
        return None
    definition = definition_in(work, reply, subject)
    definition = "" if is_barred(definition) else definition
    made = Note(
        heading=heading,
        passages=tuple(reply[start:end] for start, end in copied.shown),
        definition=unmarked(definition),
        is_abridged=copied.evidence != copied.shown,
    )
    quotes = [reply[start:end] for start, end in copied.evidence]
    source = work.read(read_source, chat)
    claim = Claim(
        id=stable_id("filed", note_id(asking.id)),
        statement=note_id(asking.id),
        subject=subject,
        text=unmarked(question.text) if question else heading,
        quotes=(*quotes, *([definition] if definition not in "".join(quotes) else [])),
        role="assistant",
        source=source.model_copy(update={"title": masked(source.title, secrets)}),
        message=exchange.reply.id,
        position=exchange.reply.position,
        offset=copied.evidence[0][0],
        date=asking.date,
        kind="note",
        earlier=(evidence(asking, question),) if question else (),
        area=thread.field.surface,
        tie="asked" if thread.opening.is_passing else "",
        note=made,
    )
    return _ended(work, claim, thread.reaction)
