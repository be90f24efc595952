"""Wikify's steps. Each reads its article's outline, and proposes edits for the end of the pass."""

import logging
from collections.abc import Callable, Sequence
from functools import wraps

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.domain.pages import GATHERING, page_kind
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.queue import upkeep
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.names import stable_id
from wikiwright.stages import lead, signals
from wikiwright.stages.backfill import backfill, link_fields, manifest_hash, name_link
from wikiwright.stages.focus import find_split, limits_for
from wikiwright.stages.infobox import find_value
from wikiwright.stages.recheck import recheck as rechecked
from wikiwright.stages.reconcile import judge
from wikiwright.stages.sections import choose_heading
from wikiwright.stages.subjects import choose_home
from wikiwright.stages.tighten import clusters, halves
from wikiwright.stages.tighten import tighten as tighter
from wikiwright.tasks.steps.wikify_plan import Planner, linked_in, merge_signal_id
from wikiwright.tasks.work import Effect, Work, nothing, spawn
from wikiwright.vault.record.edits import (
    LEAD,
    Edit,
    Move,
    Operation,
    Place,
    Retype,
    Reword,
    SetField,
    Signal,
    Supersede,
)
from wikiwright.vault.wikify.outline import Outline
from wikiwright.vault.write.reading_back import section_for

log = logging.getLogger(__name__)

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
def group(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    """Parts a section's claims into those that will share a sentence."""
    record = outline.record
    page, heading = record.page_kind, record.sections[record.claims[given[0].id].section]
    style = work.policy.layout.style(page, heading) if record.is_shaped else None
    in_order = sorted(given, key=lambda claim: not _introduces(outline, claim))
    written = {rewording.claims for rewording in record.rewordings}
    planner = Planner(outline, work.policy, work.job.payload["behind"])
    return spawn(
        *(
            planner.prose_job(claims, work.job.key)
            for claims in clusters(work, in_order, style, one_subject=page not in GATHERING)
            if (len(claims) > 1 or _introduces(outline, claims[0]))
            and tuple(claim.id for claim in claims) not in written
        )
    )


@_on_outline
def tighten(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    """If the sentence fails its checks, fewer claims may pass."""
    record, ids = outline.record, tuple(claim.id for claim in given)
    name = lead.name_in(given[0].text, record.names) if _introduces(outline, given[0]) else ""
    text = tighter(work, given, grounded=work.policy.grounding.wikify, introducing=name)
    if text:
        is_new = len(given) > 1 or text != given[0].text
        return _proposing(work, outline, [Reword(claims=ids, text=text)] if is_new else [])
    written = {rewording.claims for rewording in record.rewordings}
    # Without its last claim, it may be a sentence that stands already.
    if len(given) == 1 or ids[:-1] in written:
        return nothing
    planner = Planner(outline, work.policy, work.job.payload.get("behind", False))
    return spawn(
        *(
            planner.prose_job(part, work.job.key)
            for part in halves(given)
            if (len(part) > 1 or _introduces(outline, part[0]))
            and tuple(claim.id for claim in part) not in written
        )
    )


def _introduces(outline: Outline, claim: Claim) -> bool:
    record = outline.record
    is_in_lead = record.sections[record.claims[claim.id].section] == LEAD
    return claim.id == record.opening and is_in_lead and not outline.owners.get(LEAD)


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
    present = sorted(record.headings - {record.sections[c.section] for c in record.children})
    page, layout = record.page_kind, work.policy.layout
    heading = choose_heading(work, claim, page, layout, present, may_lead=False)
    return _proposing(work, outline, [Place(claim=claim.id, heading=heading)])


@_on_outline
def refile(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    """It is moved if it is about a project. With a person's name there is more room for doubt."""
    [claim] = given
    if not (named := outline.named.get(claim.id)):
        return nothing
    entity, title = named
    if choose_home(work, undated(claim.text), [title, claim.area]):
        return nothing
    other = work.read(entities.read_entity, entity)
    if page_kind(other.name, other.type, other.kind) == "project":
        return _proposing(work, outline, [Move(claim=claim.id, to=entity)])
    id = stable_id("misfiled", claim.id, entity, length=8)
    signal = Signal(id=id, kind="MISFILED", claims=(claim.id,), other=entity, title=title)
    return _proposing(work, outline, [signal])


@_on_outline
def recheck(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    [claim] = given
    reworded = (s for s in outline.current() if s.wording is not None and claim in s.claims)
    return _proposing(work, outline, [rechecked(work, outline.record, s, claim) for s in reworded])


@_on_outline
def focus(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    record = outline.record
    headings = [h for h in record.headings if section_for(record, h) == work.job.payload["section"]]
    splits = (find_split(work, outline, h, limits_for(outline, h, work.policy)) for h in headings)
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
    if not signals.is_unordered(*given):
        verdict = judge(work, *given)
        return _proposing(work, outline, [verdict] if isinstance(verdict, Supersede) else [])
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
