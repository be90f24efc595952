"""Steps that find the things a chunk names, and match each to an entity."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from wikiwright.ledger import entities
from wikiwright.ledger.chunks import Chunk, read_chunk
from wikiwright.ledger.database import Connection, Pool
from wikiwright.ledger.entities import Mention
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.statements import Statement, add_statement, read_statement
from wikiwright.names import fold, stable_id
from wikiwright.stages.extract import deserves_domain, extract_names, find_domain
from wikiwright.stages.grounding import quote
from wikiwright.stages.route import NameIndex, is_same
from wikiwright.stages.screen import asked_about
from wikiwright.stages.sentences import split_sentences
from wikiwright.tasks.steps.context import ChunkText, gathering_job
from wikiwright.tasks.work import Effect, Work, nothing, spawn

# Each ledger's names as this process knows them, with the serial of the last one read.
_indexes: WeakKeyDictionary[Pool, tuple[NameIndex, int]] = WeakKeyDictionary()
_indexing = threading.Lock()


def extract(work: Work) -> Effect:
    text = ChunkText.of(work)
    if "span" in work.job.payload:
        return _extract_from_question(work, text)
    statement = work.read(read_statement, work.job.payload["statement"])
    work.messages.add(statement.message_id)
    names = extract_names(work, statement.text, statement.reading)
    if not names:
        if not deserves_domain(statement.text):
            return nothing
        return spawn(gathering_job("domain", statement.id, text.chunk, statement=statement.id))
    mentions = [_mention(statement, name.surface, name.start) for name in names]
    return lambda conn: _add_mentions(conn, text.chunk, mentions)


def domain(work: Work) -> Effect:
    text = ChunkText.of(work)
    statement = work.read(read_statement, work.job.payload["statement"])
    work.messages.add(statement.message_id)
    before = split_sentences(text.message(statement.message_id).text[: statement.span_start])
    name = find_domain(work, before[-1].text if before else "", statement.text)
    mention = replace(_mention(statement, name, 0), broad=True)
    return lambda conn: _add_mentions(conn, text.chunk, [mention])


def route(work: Work) -> Effect:
    mention = work.read(entities.read_mention, work.job.payload["mention"])
    work.messages.add(mention.message_id)
    name = mention.surface
    ignored = {fold(topic) for topic in work.policy.ignored_topics}
    if fold(name) in ignored or work.read(entities.is_forgotten, name):
        return nothing
    if known := work.read(entities.entity_named, name):
        return lambda conn: entities.attach(conn, mention, known)
    shortlist, seen = _shortlist(work, name)
    match = next((other for other in shortlist if is_same(work, name, other)), None)

    def effect(conn: Connection) -> None:
        entities.lock_names(conn)
        entity_id = entities.entity_named(conn, name) or (
            match and entities.entity_named(conn, match)
        )
        newer = NameIndex()
        for _, other in [] if entity_id else entities.names_since(conn, seen):
            newer.add(other)
        if newer.shortlist(name):
            # Another worker has just made something like it: ask again, with that in view.
            chunk = read_chunk(conn, mention.chunk_id)
            add_jobs(conn, [gathering_job("route", f"{work.job.key}+", chunk, mention=mention.id)])
        else:
            entity_id = entity_id or entities.create_entity(conn, name, broad=mention.broad)
            entities.attach(conn, mention, entity_id)

    return effect


def _extract_from_question(work: Work, text: ChunkText) -> Effect:
    message, question = text.sentence(work.job.payload["span"])
    work.messages.add(message.id)
    statements, mentions = [], []
    for name in extract_names(work, question.text, question.text):
        key = stable_id("question", message.id, question.start, fold(name.surface))
        written = asked_about(question.text, name.surface)
        if written:
            quotes = [quote(message.text, question, work.policy.grounding)]
            # Code wrote it from the quote, so there is nothing for a model to check.
            statements.append(
                Statement(
                    key, text.chunk.id, message.id, question.start, written, quotes,
                    question.text, "machine-confirmed",
                )
            )  # fmt: skip
        about = key if written else None
        mentions.append(Mention(key, text.chunk.id, message.id, about, name.start, name.surface))

    def effect(conn: Connection) -> None:
        for statement in statements:
            add_statement(conn, statement)
        _add_mentions(conn, text.chunk, mentions)

    return effect


def _mention(statement: Statement, surface: str, start: int) -> Mention:
    key = stable_id("mention", statement.id, fold(surface))
    return Mention(key, statement.chunk_id, statement.message_id, statement.id, start, surface)


def _add_mentions(conn: Connection, chunk: Chunk, mentions: Sequence[Mention]) -> None:
    for mention in mentions:
        entities.add_mention(conn, mention)
    add_jobs(conn, [gathering_job("route", m.id, chunk, mention=m.id) for m in mentions])


def _shortlist(work: Work, name: str) -> tuple[list[str], int]:
    with _indexing:
        index, seen = _indexes.get(work.pool) or (NameIndex(), 0)
        for serial, known in work.read(entities.names_since, seen):
            index.add(known)
            seen = serial
        _indexes[work.pool] = index, seen
        near = index.shortlist(name)
    # The index never drops a name, but forgetting does.
    return [other for other in near if work.read(entities.entity_named, other)], seen
