"""Gives a conversation's claims their subjects, once its names are routed. It asks no model."""

from wikiwright.domain.claims import Claim, time_order
from wikiwright.domain.pages import AREA, GATHERING, ME, page_kind
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities, exchanges
from wikiwright.ledger.knowledge.entities import Entity
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.stages.backfill import UNTYPED
from wikiwright.stages.spelling import find_name, is_proper
from wikiwright.stages.standing import OWN_KINDS
from wikiwright.stages.subjects import PROJECT_KINDS
from wikiwright.tasks.steps.context import routing_group
from wikiwright.vault.policy.meta_pages import Policy


def house_claims(conn: Connection, chat: str, policy: Policy) -> None:
    unhoused = (claim for claim, subject in claims.filed_claims(conn, chat) if subject is None)
    # Newest first, as conversations are, so that each is compared with what was said after it.
    for claim in sorted(unhoused, key=time_order, reverse=True):
        housed, subject = _housed(conn, claim, policy)
        claims.set_subject(conn, housed, subject)
    if not (batch := claims.last_filed(conn, chat)):
        return
    group, jobs = routing_group(chat), {}
    for claim, entity_id in reversed(claims.filed_claims(conn, chat)):
        entity, about = entities.read_entity(conn, str(entity_id)), {"claim": claim.id}
        if claim.note and exchanges.notes_on(conn, entity.id, chat):
            job = NewJob("adjoin", claim.id, chat, about, entity.id, group)
            jobs.setdefault(f"{entity.id}:{claim.note.heading}", job)
        elif claim.role == "user" and claim.tie != "named" and entity.type in (None, UNTYPED):
            jobs.setdefault(entity.id, NewJob("type", entity.id, chat, about, entity.id, group))
    patch = NewJob("patch", f"{chat}:{batch}", chat, group=group, waits_for=group)
    add_jobs(conn, [*jobs.values(), patch])


def _housed(conn: Connection, claim: Claim, policy: Policy) -> tuple[Claim, str]:
    mentions = entities.statement_mentions(conn, claim.statement, inherited=True)
    subjects = [(m, entities.read_entity(conn, m.entity_id)) for m in mentions if m.entity_id]
    area = next((e for m, e in subjects if m.broad and m.surface == claim.area), None)
    named = [(mention.surface, entity) for mention, entity in subjects if not mention.broad]
    claim = claim.model_copy(update={"area": area.name}) if area else claim
    home, told = entities.home_of(conn, claim.statement)
    if claim.note:
        subject = home or (area.id if area else entities.about_me(conn))
        # About me has a personal area's facts, and is no place for a note.
        has_host = area and area.id != subject and not policy.layout.is_personal(area.name)
        may_lodge = has_host and entities.read_entity(conn, subject).type not in GATHERING
        return claim.model_copy(update={"tie": claim.tie if may_lodge else ""}), subject

    # The owner has given About me their own name.
    if named and _kind(named[0][1]) == ME:
        return claim.model_copy(update={"subject": named[0][0], "tie": ""}), named[0][1].id
    is_on_a_project = home and _kind(entities.read_entity(conn, home)) == "project"
    if claim.kind in PROJECT_KINDS and not (is_on_a_project or told):
        # The model may not see a name in a project that is typed in lower case.
        for name in entities.project_names(conn):
            if found := find_name(name, claim.text):
                named_as = {"subject": found[0], "tie": "owned"}
                return claim.model_copy(update=named_as), str(entities.entity_named(conn, name))
    if home and (not area or home != area.id):
        if told:
            entities.set_type(conn, home, told, OWN_KINDS[told])
        return claim, home

    for surface, entity in named if claim.kind != "rule" else ():
        is_a_name = not is_proper(surface) and any(
            map(is_proper, entities.spellings(conn, entity.id))
        )
        if is_a_name and not policy.layout.is_personal(claim.area):
            return claim.model_copy(update={"subject": surface, "tie": "named"}), entity.id
    claim = claim.model_copy(update={"subject": claim.area, "tie": ""})
    if area is None or claim.kind == "rule":
        return claim, entities.about_me(conn)
    entities.set_type(conn, area.id, AREA, "domain")
    return claim, area.id


def _kind(entity: Entity) -> str:
    return page_kind(entity.name, entity.type, entity.kind)
