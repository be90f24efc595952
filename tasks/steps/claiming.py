"""Steps that turn passages into statements, and check those against their evidence."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from wikiwright.domain.claims import ClaimKind, Statement, Tier
from wikiwright.domain.dates import with_dates
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import statements
from wikiwright.ledger.knowledge.secrets import add_secrets
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages import grounding
from wikiwright.stages import state as stating
from wikiwright.stages.excerpt import Excerpt, context_of
from wikiwright.stages.grounding import Reason
from wikiwright.stages.sentences import split_sentences
from wikiwright.stages.spelling import stems
from wikiwright.stages.timing import without_invented_times
from wikiwright.tasks.steps.context import ChunkText
from wikiwright.tasks.steps.guarding import pasted_statement
from wikiwright.tasks.work import Effect, Work, spawn
from wikiwright.transcripts.secrets import MASK, masked

log = logging.getLogger(__name__)


class _Verdict(NamedTuple):
    tier: Tier
    # Why it is a draft, if it is one.
    reason: str | None = None
    margin: float | None = None


def state(work: Work) -> Effect:
    text, payload = ChunkText.of(work), work.job.payload
    excerpt = replace(text.excerpt(), earlier=()) if payload.get("alone") else text.excerpt()
    stated = stating.state(work, excerpt.context, excerpt.message)
    if not (stated.statements or stated.secrets):
        return spawn(*_second_looks(text, excerpt))
    prefix = "rest:" if payload.get("rest") else ""
    made = [
        _statement(text, excerpt, f"{prefix}{number}", kind, masked(wording, stated.secrets))
        for number, (kind, wording) in enumerate(stated.statements)
    ]
    # An agent obeys a rule to the letter, and halves of two rules make a third. So each of its
    # sentences is read again by itself.
    made = [s for s in made if s.kind != "rule" or not excerpt.is_spliced(s.text)]
    jobs = _jobs_for_the_rest(text, excerpt, made) if stated.statements and not prefix else []
    # A yes has no words of its own.
    new = [s for s in made if payload.get("is_reply") or not excerpt.only_repeats(work, s.text)]
    # A project is described in a chat's opening, if at all.
    project = text.project if excerpt.passage.position <= 1 else ""
    kinds = ((s, stating.kept_as(work, s.wording or s.text, s.kind, project)) for s in new)
    kept = [replace(statement, kind=kind) for statement, kind in kinds if kind]
    if kept:
        jobs.insert(0, text.next_job("frame", work.job.key, statements=[one.id for one in kept]))

    def effect(conn: Connection) -> None:
        add_secrets(conn, text.chunk.conversation_id, stated.secrets)
        for statement in kept:
            statements.add_statement(conn, statement)
        add_jobs(conn, jobs)

    return effect


def frame(work: Work) -> Effect:
    """Asked last, since most passages state nothing. What it stops is a draft, and not lost."""
    text = ChunkText.of(work)
    reason = stating.unreality(work, text.excerpt().own_words)
    about = {key: work.job.payload.get(key) for key in ("span", "is_reply")}
    jobs = [
        text.job("verify", id, statement=id, doubt=reason or pasted_statement(text, id), **about)
        for id in work.job.payload["statements"]
    ]
    return spawn(*jobs)


def verify(work: Work) -> Effect:
    text = ChunkText.of(work)
    statement = work.read(statements.read_statement, work.job.payload["statement"])
    work.messages |= {statement.message_id, *(turn.message for turn in statement.earlier)}
    tier, reason, margin = _verdict(work, statement, text)
    quoted = None if margin is None else _quoted_instead(work, statement, is_likely=margin > 0)

    def effect(conn: Connection) -> None:
        statements.set_verdict(conn, statement.id, tier, reason)
        if quoted:
            statements.add_statement(conn, quoted)
            add_jobs(conn, [text.next_job("verify", quoted.id, statement=quoted.id)])
        if reason and margin is not None:
            statements.set_margin(conn, statement.id, margin)
        if reason:
            log.info("Statement %s is kept as a draft: %s", statement.id, reason)
        else:
            about = {key: work.job.payload.get(key) for key in ("statement", "span", "is_reply")}
            add_jobs(conn, [text.job("subjects", statement.id, **about)])

    return effect


def _quoted_instead(work: Work, doubted: Statement, is_likely: bool) -> Statement | None:
    """The user's own sentence can't be unfaithful. One that leans on others can't stand alone."""
    sentences = () if doubted.earlier else split_sentences(doubted.quotes[0])
    told = (one for one in sentences if not one.text.endswith("?"))
    if not (sure := [one for one in told if stating.is_quotable(work, one.text, is_likely)]):
        return None
    quote = doubted.quotes[0][sure[0].start : sure[-1].end]
    start, said = doubted.span_start + sure[0].start, stating.in_own_words(quote)
    id = stable_id("quoted", doubted.message_id, start)
    return replace(
        doubted, id=id, span_start=start, quotes=[quote], text=said, wording=said, kind="fact"
    )


def _second_looks(text: ChunkText, excerpt: Excerpt) -> list[NewJob]:
    """For a passage that seemed to tell something, and gave nothing."""
    job = text.work.job
    if job.payload.get("is_reply") or job.payload.get("rest"):
        return []
    # Words on another topic may explain an "it", but can also hide a fact from a small model.
    if excerpt.earlier and all(turn.position < text.chunk.first for turn in excerpt.earlier):
        return [text.next_job("state", f"{job.key}:alone", alone=True)]
    return []


def _jobs_for_the_rest(
    text: ChunkText, excerpt: Excerpt, made: Sequence[Statement]
) -> list[NewJob]:
    """A small model stops early, so each sentence that is not told yet is read by itself."""
    passage = excerpt.passage
    spans = [
        [passage.message, passage.offset + sentence.start, passage.offset + sentence.end]
        for sentence in split_sentences(passage.quote)
        if not _is_told(sentence.text, made)
    ]
    return [text.job("triage", f"{s[0]}:{s[1]}:rest", span=s, rest=True) for s in spans]


def _is_told(sentence: str, made: Sequence[Statement]) -> bool:
    """In running two sentences together, the model often drops the point of one."""
    quoting = [statement for statement in made if sentence in statement.quotes[0]]
    if not quoting or any(statement.quotes[0] == sentence for statement in quoting):
        return bool(quoting)
    # With its capital, an opening "It" would pass for a name.
    said = stems(sentence[:1].lower() + sentence[1:])
    stated = stems(" ".join(statement.text for statement in made))
    # A translation shares no word.
    return said <= stated or said.isdisjoint(stated)


def _statement(
    text: ChunkText, excerpt: Excerpt, number: object, kind: ClaimKind, wording: str
) -> Statement:
    passage = excerpt.passage
    shown = [turn.quote for turn in (passage, *excerpt.earlier)]
    wording = without_invented_times(text.work, wording, shown)
    cited = excerpt.cited(wording, text.work.policy.grounding.shortest_quote)
    return Statement(
        stable_id("stated", passage.message, passage.offset, number),
        text.chunk.id,
        passage.message,
        cited.offset,
        with_dates(wording, text.message(passage.message).date),
        [cited.quote],
        excerpt.message,
        kind=kind,
        wording=wording,
        earlier=excerpt.leaned_on(wording),
    )


def _verdict(work: Work, statement: Statement, text: ChunkText) -> _Verdict:
    """The owner's review stands."""
    if reviewed := work.read(statements.owner_verdict, statement.id):
        return (
            _Verdict("human-reviewed")
            if reviewed == "promoted"
            else _Verdict("unverified", reviewed)
        )
    if MASK in statement.text:
        return _Verdict("unverified", Reason.SECRET)
    disowned = work.read(statements.disowned_as, text.chunk.conversation_id)
    if doubt := work.job.payload.get("doubt") or (statement.kind != "learned" and disowned):
        return _Verdict("unverified", str(doubt))
    limits, wording = work.policy.grounding, statement.wording or statement.text
    if not grounding.needs_checking(work, statement.text, limits):
        return _Verdict("unverified")
    quotes = [*statement.quotes, *(turn.quote for turn in statement.earlier)]
    if reason := grounding.check_quotes(quotes, [m.text for m in text.messages], limits):
        return _Verdict("unverified", reason)
    if stating.is_quoted(statement):
        return _Verdict("machine-confirmed")
    support = grounding.support_for(work, wording, _context(text, statement), statement.reading)
    before = (turn for turn in statement.earlier if turn.message != statement.message_id)
    said = [statement.reading, *(turn.quote for turn in before if turn.role == "user")]
    if support > grounding.least_support(wording, said, text.project):
        return _Verdict("machine-confirmed")
    return _Verdict("unverified", Reason.UNSUPPORTED, support)


def _context(text: ChunkText, statement: Statement) -> str:
    """Only its evidence, but a reply needs all that it may answer."""
    if text.work.job.payload.get("is_reply"):
        return text.excerpt().context
    return context_of(statement.earlier, text.project)
