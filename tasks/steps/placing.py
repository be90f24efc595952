"""The questions about a claim that has a subject. The librarian asks them again as pages change."""

import logging
from functools import partial

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.knowledge.chunks import read_messages
from wikiwright.ledger.queue import upkeep
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages import signals
from wikiwright.stages.backfill import backfill, manifest_hash
from wikiwright.stages.infobox import choose_type, fields_told, find_value
from wikiwright.stages.reconcile import judge
from wikiwright.stages.sections import headings_on_offer, shelve
from wikiwright.stages.segment import prose
from wikiwright.stages.spelling import find_name
from wikiwright.tasks.steps.deciding import decide, on_claims, on_outline
from wikiwright.tasks.steps.wikify_plan import Planner
from wikiwright.tasks.work import Effect, Work, nothing, spawn
from wikiwright.vault.record.edits import Describe, Place, Retype, SetField, Signal, Supersede
from wikiwright.vault.wikify.outline import Outline

log = logging.getLogger(__name__)

_TYPE_CONTEXT = 160


def type_of(work: Work) -> Effect:
    return _type_by_claim(work) if work.job.conversation_id else _type_by_page(work)


@on_claims
def heading(work: Work, claim: Claim) -> Effect:
    """The librarian asks about a sentence of a lead that is too long."""
    page, is_new = (
        work.read(entities.read_entity, str(work.job.entity_id)),
        work.job.conversation_id,
    )
    kind, layout = work.job.payload["page"], work.policy.layout
    offered = headings_on_offer(claim, kind, layout, page.headings, may_lead=bool(is_new))
    chosen = shelve(work, claim.text, offered)
    return decide(work, Place(claim=claim.id, heading=chosen, page=page.id if is_new else None))


@on_claims
def reconcile(work: Work, first: Claim, second: Claim) -> Effect:
    if work.job.conversation_id is None and signals.is_unordered(first, second):
        ids = first.id, second.id
        signal = Signal(id=stable_id("clash", *ids, length=8), kind="CONTRADICTION", claims=ids)
        return decide(work, signal) if signals.conflict(work, first, second) else nothing
    verdict = judge(work, first, second)
    if not isinstance(verdict, Supersede):
        return decide(work, verdict) if verdict else nothing
    outdated = first if first.id == verdict.claim else second
    filed = {verdict.claim, *work.read(claims.statement_claims, outdated.statement)}
    return decide(work, *(verdict.model_copy(update={"claim": id}) for id in sorted(filed)))


@on_claims
def fields(work: Work, claim: Claim) -> Effect:
    """The librarian offers a type's fields again, to find its answer stored, and skips the full."""
    job, payload = work.job, work.job.payload
    about = {key: payload[key] for key in ("claim", "claims") if key in payload}
    following = partial(
        NewJob,
        "infobox",
        conversation_id=job.conversation_id,
        entity_id=job.entity_id,
        is_loose_end=bool(job.conversation_id),
        is_background=payload.get("behind", False),
    )
    told = fields_told(work, claim, payload["fields"])
    wanted = (field for field in told if field in payload.get("open", told))
    return spawn(*(following(f"{job.key}:{f}", payload=about | {"field": f}) for f in wanted))


@on_claims
def infobox(work: Work, claim: Claim) -> Effect:
    field = work.job.payload["field"]
    value = find_value(work, claim, field)
    return (
        nothing
        if value is None
        else decide(work, SetField(field=field, value=value, claim=claim.id))
    )


@on_claims
def _type_by_claim(work: Work, claim: Claim) -> Effect:
    types, entity_id = work.policy.types, str(work.job.entity_id)
    said = work.read(read_messages, claim.source.id, claim.position, claim.position + 1)
    # The sentences around a name say more about its type than one claim does.
    around = prose(said[0].text[claim.offset :])[:_TYPE_CONTEXT] if said else ""
    context = around if find_name(claim.subject, around) else undated(claim.text)
    context = f"{claim.source.title[:_TYPE_CONTEXT]}: {context}"
    chosen = choose_type(work, claim.subject, context, types) if types else None
    # What the user owns is not one of their people, whatever its name sounds like.
    if chosen is None or (claim.tie == "owned" and types[chosen].kind == "person"):
        return nothing

    def effect(conn: Connection) -> None:
        entities.set_guess(conn, entity_id, chosen)
        decide(work, Describe(type=chosen, kind=types[chosen].kind, is_guess=True))(conn)

    return effect


@on_outline
def _type_by_page(work: Work, outline: Outline, _: list[Claim]) -> Effect:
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
            decide(work, Retype(type=verdict.type, kind=types[verdict.type].kind))(conn)
            planner = Planner(outline, work.policy, payload["behind"])
            add_jobs(conn, planner.field_jobs(verdict.type))
            add_jobs(conn, planner.link_jobs(verdict.type) if verdict.generative else [])

    return effect
