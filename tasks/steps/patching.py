"""The step that hands a conversation's claims to the committer, and plans what else to ask."""

from collections.abc import Iterator

from wikiwright.domain.claims import Claim
from wikiwright.domain.pages import ABOUT_ME, AREA, ME, page_kind
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.knowledge.entities import Entity
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages.infobox import signalled_fields
from wikiwright.stages.reconcile import rivals
from wikiwright.stages.route import choose_title
from wikiwright.stages.sections import headings_on_offer
from wikiwright.stages.subjects import relation_in, without_relation
from wikiwright.tasks.work import Effect, Work
from wikiwright.vault.record.edits import AddClaim, Describe, Edit, Operation, Retitle


def patch(work: Work) -> Effect:
    chat = str(work.job.conversation_id)
    filed = [(claim, entity) for claim, entity in work.read(claims.filed_claims, chat) if entity]
    subjects = {id: work.read(entities.read_entity, id) for _, id in filed}
    jobs = [
        job for claim, id in filed if not claim.note for job in _jobs(work, claim, subjects[id])
    ]
    work.claims.update(claim.id for claim, _ in filed)

    def effect(conn: Connection) -> None:
        names = {id: _title_and_aliases(conn, work, entity) for id, entity in subjects.items()}
        for claim, id in reversed(filed):
            (title, aliases), entity = names[id], subjects[id]
            operations: tuple[Operation, ...] = (
                AddClaim(claim=claim),
                Retitle(title=title),
                Describe(type=entity.type, kind=entity.kind, aliases=aliases),
            )
            edit = Edit(
                id=stable_id("patch", claim.id), entity=id, title=title, operations=operations
            )
            if claims.set_placed(conn, claim.id):
                add_edit(conn, edit, work.job.id, chat)
        add_jobs(conn, jobs)

    return effect


def _jobs(work: Work, claim: Claim, entity: Entity) -> Iterator[NewJob]:
    """All that they need of other chats is settled here, so no later conversation waits for them."""

    def job(stage: str, key: str, on: Entity = entity, **payload: str) -> NewJob:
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
    if article_type and (claim.tie != "named" or entity.type):
        for field in signalled_fields(claim, article_type):
            yield job("infobox", f"{claim.id}:{field}", field=field)


def _host(work: Work, entity: Entity) -> Entity:
    """An area of the user's own life stands on About me, whose headings are then on offer."""
    is_personal = entity.type == AREA and work.policy.layout.is_personal(entity.name)
    me = work.read(entities.entity_named, ABOUT_ME) if is_personal and not entity.headings else None
    return work.read(entities.read_entity, me) if me else entity


def _title_and_aliases(conn: Connection, work: Work, entity: Entity) -> tuple[str, tuple[str, ...]]:
    """A person's relation is in their title only once someone else has their name."""
    if page_kind(entity.name, entity.type, entity.kind) == ME:
        return entity.name, ()
    surfaces = entities.surfaces_in_order(conn, entity.id) or [entity.name]
    bare = [without_relation(name) for name in (*surfaces, entity.name)]
    title, aliases = choose_title(bare), tuple(dict.fromkeys([*bare[:-1], *surfaces]))
    if not relation_in(entity.name) and not any(map(relation_in, surfaces)):
        return title, aliases
    bearers = entities.related_namesakes(conn, title)
    if len(bearers) < 2 or entity.id not in bearers:
        return title, aliases
    for other, name in bearers.items():
        if other != entity.id and claims.has_claims(conn, other):
            id, retitle = stable_id("patch", work.job.key, other), Retitle(title=name)
            edit = Edit(id=id, entity=other, title=name, operations=(retitle,))
            add_edit(conn, edit, work.job.id, work.job.conversation_id)
    return bearers[entity.id], aliases
