"""The step that hands a chat's facts on one subject to the committer, and plans the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from wikiwright.domain.claims import Claim
from wikiwright.domain.pages import ABOUT_ME, AREA, page_kind
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.knowledge.entities import Entity
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages.backfill import UNTYPED
from wikiwright.stages.reconcile import rivals
from wikiwright.stages.sections import headings_on_offer
from wikiwright.tasks.work import Effect, Work
from wikiwright.vault.record.edits import AddClaim, Edit


def patch(work: Work) -> Effect:
    payload = work.job.payload
    entity = work.read(entities.read_entity, str(work.job.entity_id))
    entity = replace(entity, type=payload["type"], kind=payload["kind"])
    is_guessed = payload["is_guessed"] and entity.type in (None, UNTYPED)
    if is_guessed and (guessed := work.policy.types.get(entity.guess or "")):
        entity = replace(entity, type=entity.guess, kind=guessed.kind)
    facts = job_claims(work)
    jobs = [job for claim in facts for job in _jobs(work, claim, entity)]

    def effect(conn: Connection) -> None:
        hand_over(conn, work, facts)
        add_jobs(conn, jobs)

    return effect


def job_claims(work: Work) -> list[Claim]:
    """Less any that have been forgotten."""
    found = (work.read(claims.read_claim, id) for id in work.job.payload["claims"])
    own = list(filter(None, found))
    work.claims.update(claim.id for claim in own)
    return own


def hand_over(conn: Connection, work: Work, placed: Iterable[Claim]) -> None:
    entity = entities.read_entity(conn, str(work.job.entity_id))
    for claim in (claim for claim in placed if claims.set_placed(conn, claim)):
        id, added = stable_id("patch", claim.id), AddClaim(claim=claim)
        edit = Edit(id=id, entity=entity.id, title=entity.name, operations=(added,))
        add_edit(conn, edit, work.job.id, claim.source.id)


def _jobs(work: Work, claim: Claim, entity: Entity) -> Iterator[NewJob]:
    def job(stage: str, key: str, on: Entity = entity, **payload: object) -> NewJob:
        about = {"claim": claim.id} | payload
        return NewJob(stage, key, claim.source.id, about, on.id, is_loose_end=True)

    host = _host(work, entity)
    page = page_kind(host.name, host.type, host.kind)
    offered = headings_on_offer(claim, page, work.policy.layout, host.headings)
    # A thing that is only named will seldom have a page to show it, so it gets no call.
    if len(offered) > 1 and (claim.tie != "named" or host.headings):
        yield job("heading", claim.id, host, page=page)
    for other in rivals(work, claim, work.read(claims.possible_rivals, claim, entity.id)):
        first, second = sorted((claim.id, other.id))
        yield job("reconcile", f"{first}:{second}", claim=first, other=second)
    article_type = work.policy.types.get(entity.type or "thing")
    if article_type and article_type.fields and (claim.tie != "named" or entity.type):
        yield job("fields", claim.id, fields=article_type.fields)


def _host(work: Work, entity: Entity) -> Entity:
    """An area of the user's own life stands on About me, whose headings are then on offer."""
    is_personal = entity.type == AREA and work.policy.layout.is_personal(entity.name)
    me = work.read(entities.entity_named, ABOUT_ME) if is_personal and not entity.headings else None
    return work.read(entities.read_entity, me) if me else entity
