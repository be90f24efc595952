"""The step that finds what a statement is about."""

from dataclasses import replace

from wikiwright.domain.claims import Statement
from wikiwright.domain.pages import PERSONAL_LIFE
from wikiwright.domain.subjects import Mention
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import entities, statements
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.names import fold, stable_id
from wikiwright.stages.grounding import strangers
from wikiwright.stages.spelling import find_name, words
from wikiwright.stages.state import is_quoted
from wikiwright.stages.subjects import Subjects, find_subjects, introduction, without_relation
from wikiwright.tasks.steps.context import ChunkText, filing_job
from wikiwright.tasks.work import Effect, Work, spawn
from wikiwright.vault.record.owners_name import name_stated


def subjects(work: Work) -> Effect:
    text = ChunkText.of(work)
    statement = work.read(statements.read_statement, work.job.payload["statement"])
    filing = filing_job("file", work.job.key, text.chunk, statement=statement.id)
    if work.read(entities.statement_mentions, statement.id):
        return spawn(filing)
    work.messages.add(statement.message_id)
    # The owner's own name is no other subject.
    about, project = Subjects([], PERSONAL_LIFE), ""
    if not name_stated(statement.text):
        about, project = find_subjects(work, statement.text), text.project
    source = " ".join([project, *statement.quotes, *(turn.quote for turn in statement.earlier)])
    names = [n for n in about.names if not strangers(work, words(without_relation(n)), source)]
    # An agent's log is about its project, but a fact that the user tells of themselves is not.
    is_theirs = statement.kind == "fact" and statement.text.startswith("The user ")
    is_theirs &= not is_quoted(statement)
    if project and (not is_theirs or find_name(project, statement.text)):
        names = [project, *(name for name in names if fold(name) != fold(project))]
    mentions = [_mention(statement, name, number) for number, name in enumerate(names)]
    mentions.append(replace(_mention(statement, about.area, len(names)), broad=True))
    introductions = {
        name: replace(
            statement,
            id=stable_id("introduced", statement.message_id, fold(name)),
            text=said, wording=said, kind="fact", tier="unverified",
        )
        for name in names
        if (said := introduction(name, statement.text))
    }  # fmt: skip

    def effect(conn: Connection) -> None:
        for mention in mentions:
            entities.add_mention(conn, mention)
        add_jobs(conn, [filing])
        for name, made in introductions.items():
            statements.add_statement(conn, made)
            entities.add_mention(conn, _mention(made, name, 0))
            add_jobs(conn, [text.next_job("verify", made.id, statement=made.id)])

    return effect


def _mention(statement: Statement, surface: str, number: int) -> Mention:
    key = stable_id("mention", statement.id, fold(surface))
    return Mention(key, statement.chunk_id, statement.message_id, statement.id, number, surface)
