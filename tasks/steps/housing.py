"""Gives a conversation's claims their subjects, once its names are routed. It asks no model."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from wikiwright.domain.claims import Claim, time_order
from wikiwright.domain.pages import AREA, GATHERING, ME, page_kind
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.knowledge.entities import Entity
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.stages.backfill import UNTYPED
from wikiwright.stages.spelling import find_name, is_proper
from wikiwright.stages.standing import OWN_KINDS
from wikiwright.stages.subjects import PROJECT_KINDS
from wikiwright.tasks.steps.titling import name_subject
from wikiwright.vault.policy.meta_pages import Policy


def house_claims(conn: Connection, chat: str, policy: Policy) -> None:
    """All that turns on other conversations is settled here, so later jobs need no turn."""
    by_subject: dict[str, list[Claim]] = defaultdict(list)
    batch = 0
    # Newest first, as conversations are, so that each is compared with what was said after it.
    filed = sorted(claims.filed_claims(conn, chat), key=lambda pair: time_order(pair[0]))
    for claim, known in reversed(filed):
        housed, subject = (claim, known) if known else _housed(conn, claim, policy)
        batch = claims.set_routed(conn, housed, subject)
        by_subject[subject].insert(0, housed)
    for entity_id, own in by_subject.items():
        entity = entities.read_entity(conn, entity_id)
        name_subject(conn, entity, chat, batch)
        add_jobs(conn, list(_jobs(conn, entity, own, f"{entity_id}:{batch}")))


def _jobs(conn: Connection, entity: Entity, own: list[Claim], key: str) -> Iterator[NewJob]:
    job = partial(NewJob, conversation_id=own[0].source.id, entity_id=entity.id, is_loose_end=True)
    threads: dict[str, list[str]] = defaultdict(list)
    for claim in (claim for claim in own if claim.note):
        threads[claim.note.heading if claim.note else ""].append(claim.id)
    for ids in threads.values():
        # One after the other, since a note may take the heading that an earlier one took.
        chain = f"adjoin:{entity.id}"
        about = {"claim": ids[0], "claims": ids}
        yield job("adjoin", f"{key}:{ids[0]}", payload=about, group=chain, waits_for=chain)

    if facts := [claim for claim in own if not claim.note]:
        told = [claim for claim in facts if claim.role == "user" and claim.tie != "named"]
        is_due, typing = told and entity.type in (None, UNTYPED), f"type:{entity.id}"
        if is_due and entity.guess is None:
            entities.set_guess(conn, entity.id, "")
            yield job("type", key, payload={"claim": told[0].id}, group=typing)
        known = {"type": entity.type, "kind": entity.kind}
        known_too = {"is_guessed": bool(is_due) or entity.guess is not None}
        ids = [claim.id for claim in facts]
        payload = {"claim": ids[0], "claims": ids} | known | known_too
        yield job("patch", key, payload=payload, waits_for=typing)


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
        if told and entities.read_entity(conn, home).guess is None:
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
