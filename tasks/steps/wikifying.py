"""Wikify's steps. Each reads its article's outline, and proposes edits for the end of the pass."""

import logging
from collections.abc import Callable, Sequence
from functools import wraps

from wikiwright.domain.dates import undated
from wikiwright.ledger import claims, upkeep
from wikiwright.ledger.database import Connection
from wikiwright.ledger.jobs import add_jobs
from wikiwright.names import stable_id
from wikiwright.stages import lead, signals
from wikiwright.stages.backfill import backfill, link_fields, manifest_hash, name_link
from wikiwright.stages.focus import find_split
from wikiwright.stages.infobox import find_value
from wikiwright.stages.sections import propose_heading, vote
from wikiwright.stages.tighten import tighten as tighter
from wikiwright.tasks.steps.wikify_plan import Planner, linked_in, merge_signal_id
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.vault.absorb import section_for
from wikiwright.vault.edits import (
    LEAD,
    Claim,
    Edit,
    Operation,
    Place,
    Retype,
    Reword,
    SetField,
    Signal,
)
from wikiwright.vault.outline import Outline

log = logging.getLogger(__name__)

_LAST_RESORT = "Details"

_Step = Callable[[Work, Outline, list[Claim]], Effect]


def _on_outline(step: _Step) -> Callable[[Work], Effect]:
    """Gives a step its article and the claims that its job names, unless those have changed."""

    @wraps(step)
    def run(work: Work) -> Effect:
        outline = work.read(upkeep.read_outline, str(work.job.entity_id))
        ids = work.job.payload.get("claims", [])
        if outline is None or not set(ids) <= outline.record.claims.keys():
            return lambda conn: upkeep.free_key(conn, work.job.id)
        work.claims.update(ids)
        return step(work, outline, [outline.record.claims[id].claim for id in ids])

    return run


@_on_outline
def retype(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    types, payload, entity = work.policy.types, work.job.payload, outline.record.entity
    asked = payload["generative"]
    try:
        verdict = backfill(work, outline, types, payload["confidence"], generative=asked)
    except Exception as error:
        log.warning("Job %s: typing is put off after %s", work.job.id, type(error).__name__)
        verdict = None

    def effect(conn: Connection) -> None:
        outcome = verdict.outcome if verdict else "deferred"
        upkeep.record_type_attempt(conn, entity, outcome, manifest_hash(types), asked, work.job.id)
        if verdict and verdict.type:
            article_type = types[verdict.type]
            _proposing(work, outline, [Retype(type=verdict.type, kind=article_type.kind)])(conn)
            planner = Planner(outline, work.policy, payload["behind"])
            add_jobs(conn, planner.field_jobs(verdict.type))
            add_jobs(conn, planner.link_jobs(verdict.type) if verdict.generative else [])

    return effect


@_on_outline
def relate(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    [claim], policy = given, work.policy
    article_type = policy.types.get(work.job.payload["type"])
    if not article_type or not work.read(claims.is_main_subject, claim, outline.record.entity):
        return nothing
    fields, links = link_fields(article_type), []
    for target in linked_in(claim, outline):
        if field := name_link(work, claim, target, fields, grounded=policy.grounding.wikify):
            links.append(SetField(field=field, value=target, claim=claim.id))
    return _proposing(work, outline, links)


@_on_outline
def refill(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    [claim], field = given, work.job.payload["field"]
    if not work.read(claims.is_main_subject, claim, outline.record.entity):
        return nothing
    value = find_value(work, claim, field)
    if value is None:
        return nothing
    return _proposing(work, outline, [SetField(field=field, value=value, claim=claim.id)])


@_on_outline
def tighten(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    text = tighter(work, given, grounded=work.policy.grounding.wikify)
    ids = tuple(claim.id for claim in given)
    return _proposing(work, outline, [Reword(claims=ids, text=text)] if text else [])


@_on_outline
def refresh_lead(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    moves = []
    if candidates := lead.openers(outline):
        opener = lead.choose_opener(work, outline.record.title, candidates)
        moves.append(Place(claim=opener.id, heading=LEAD, opens=True))
    if news := lead.latest_news(outline):
        moves.append(Place(claim=news.id, heading=LEAD))
    return _proposing(work, outline, moves)


@_on_outline
def rehome(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    [claim], record = given, outline.record
    text = undated(claim.text)
    split = {record.sections[child.section] for child in record.children}
    votes = [(vote(work, text, heading), heading) for heading in record.headings - {LEAD, *split}]
    margin, heading = max(votes, default=(0, LEAD))
    if margin <= 0:
        heading = propose_heading(work, text) or _LAST_RESORT
    return _proposing(work, outline, [Place(claim=claim.id, heading=heading)])


@_on_outline
def focus(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    record = outline.record
    headings = [h for h in record.headings if section_for(record, h) == work.job.payload["section"]]
    splits = (find_split(work, outline, heading, work.policy.upkeep) for heading in headings)
    return _proposing(work, outline, list(filter(None, splits))[:1])


@_on_outline
def twin(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    record, other = outline.record, work.job.payload["other"]
    title = outline.namesakes.get(other)
    if title is None or not signals.seem_one(work, record.title, title):
        return nothing
    shown = tuple(sentence.id for sentence in outline.current()[:1])
    id = merge_signal_id(record.entity, other)
    signal = Signal(id=id, kind="MERGE", claims=shown, other=other, title=title)
    return _proposing(work, outline, [signal])


@_on_outline
def clash(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    if not signals.conflict(work, *given):
        return nothing
    ids = tuple(claim.id for claim in given)
    signal = Signal(id=stable_id("clash", *ids, length=8), kind="CONTRADICTION", claims=ids)
    return _proposing(work, outline, [signal])


def _proposing(work: Work, outline: Outline, operations: Sequence[Operation]) -> Effect:
    if not operations:
        return nothing
    record = outline.record
    edit = Edit(
        id=stable_id("wikify", work.job.id, work.job.key, operations),
        entity=record.entity,
        title=record.title,
        operations=tuple(operations),
    )
    return lambda conn: upkeep.propose(conn, edit, work.job.id)


STEPS = {
    "retype": retype,
    "relate": relate,
    "refill": refill,
    "tighten": tighten,
    "lead": refresh_lead,
    "rehome": rehome,
    "focus": focus,
    "twin": twin,
    "clash": clash,
}
