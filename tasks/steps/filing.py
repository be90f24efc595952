"""Steps that file a chunk's statements under their things, as claims."""

from collections.abc import Sequence

from wikiwright.ledger.chunks import StoredMessage, read_source
from wikiwright.ledger.claims import add_claim
from wikiwright.ledger.database import Connection
from wikiwright.ledger.entities import Mention, read_mention, routed_mentions
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.jobspec import NewJob
from wikiwright.ledger.statements import Statement, chunk_statements
from wikiwright.names import fold, stable_id
from wikiwright.stages.compare import dated
from wikiwright.stages.explain import explanation, is_plain_fact
from wikiwright.stages.extract import is_proper
from wikiwright.stages.grounding import check_quotes
from wikiwright.stages.pronouns import points_back
from wikiwright.stages.screen import speaks_of_self
from wikiwright.stages.sentences import split_sentences
from wikiwright.tasks.steps.context import ChunkText
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.vault.edits import Claim, Source


def file(work: Work) -> Effect:
    text = ChunkText.of(work)
    chunk = text.chunk
    source = work.read(read_source, chunk.conversation_id)
    mentions = work.read(routed_mentions, chunk.id)
    statements = [s for s in work.read(chunk_statements, chunk.id) if not s.draft_reason]
    claims = [
        (_claim(statement, mention, text.message(statement.message_id), source), mention)
        for statement in statements
        for mention in _subjects(statement, statements, mentions)
    ]
    things = {str(mention.entity_id): mention for mention in mentions}
    group = f"explain:{chunk.id}"
    jobs = [
        NewJob(
            "explain",
            stable_id(message.id, sentence.start, fold(mention.surface)),
            chunk.conversation_id,
            {
                "chunk": chunk.id,
                "mention": mention.id,
                "span": [message.id, sentence.start, sentence.end],
            },
            group=group,
        )
        for message in text.messages
        if message.role != "user"
        for sentence in split_sentences(message.text)
        for mention in things.values()
        if not mention.broad and explanation(sentence, mention.surface)
    ]
    # After a retry this runs again with more claims, and they need a job of their own.
    filed = stable_id(chunk.id, *sorted(claim.id for claim, _ in claims), *(j.key for j in jobs))
    jobs += [
        NewJob("create", f"{filed}:{entity}", source.id, entity_id=entity, waits_for=group)
        for entity in things
    ]

    def effect(conn: Connection) -> None:
        for claim, mention in claims:
            add_claim(conn, claim, str(mention.entity_id), chunk.id)
        add_jobs(conn, jobs)

    return effect


def explain(work: Work) -> Effect:
    text = ChunkText.of(work)
    message, sentence = text.sentence(work.job.payload["span"])
    mention = work.read(read_mention, work.job.payload["mention"])
    work.messages.add(message.id)
    written = explanation(sentence, mention.surface)
    if not written or check_quotes([sentence.text], [message.text], work.policy.grounding):
        return nothing
    if not is_plain_fact(work, written):
        return nothing
    statement = Statement(
        stable_id("statement", message.id, sentence.start, sentence.end, 0),
        text.chunk.id, message.id, sentence.start, written, [sentence.text],
        sentence.text, "machine-confirmed",
    )  # fmt: skip
    claim = _claim(statement, mention, message, work.read(read_source, text.chunk.conversation_id))
    return lambda conn: add_claim(conn, claim, str(mention.entity_id), text.chunk.id)


def _subjects(
    statement: Statement, statements: Sequence[Statement], mentions: Sequence[Mention]
) -> list[Mention]:
    """What a statement names. One that names nothing in particular stays with its neighbour."""
    own = [mention for mention in mentions if mention.statement_id == statement.id]
    if any(is_proper(mention.surface) and not mention.broad for mention in own):
        return own
    if "user" in statement.text and any(not mention.broad for mention in own):
        return own
    if points_back(statement.text):
        return []
    # An impersonal remark, such as "The lid is loose", belongs to what was named before it.
    reach = statement.span_start if speaks_of_self(statement.reading) else 0
    nearest_first = [
        other
        for other in reversed(statements)
        if other.message_id == statement.message_id
        and other != statement
        and reach <= other.span_start <= statement.span_start
    ]
    for other in nearest_first:
        for mention in mentions:
            if mention.statement_id == other.id and not mention.broad:
                return [mention]
    return [mention for mention in own if mention.broad or speaks_of_self(statement.reading)]


def _claim(statement: Statement, mention: Mention, message: StoredMessage, source: Source) -> Claim:
    return Claim(
        id=stable_id("claim", statement.id, fold(mention.surface)),
        statement=statement.id,
        subject=mention.surface,
        text=dated(statement.text, message.date) if message.role == "user" else statement.text,
        quotes=tuple(statement.quotes),
        role=message.role,
        speaker=message.speaker,
        source=source,
        message=message.id,
        position=message.position,
        offset=statement.span_start,
        date=message.date,
        tier=statement.tier,
    )
