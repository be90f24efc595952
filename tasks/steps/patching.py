"""Steps that hand edits to the committer: new sentences, verdicts on pairs, infobox values."""

from wikiwright.ledger import claims, entities, sections, splits
from wikiwright.ledger.database import Connection
from wikiwright.ledger.edits import add_edit
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages.compare import judge, rivals
from wikiwright.stages.infobox import find_value, signalled_fields
from wikiwright.stages.route import choose_title
from wikiwright.tasks.steps.placing import claim_of
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.vault.edits import (
    LEAD,
    AddClaim,
    Describe,
    Edit,
    Operation,
    Retitle,
    SetField,
    Supersede,
)


def patch(work: Work) -> Effect:
    if not (found := claim_of(work)):
        return nothing
    claim, entity_id = found
    types = work.policy.types

    def effect(conn: Connection) -> None:
        # Under the lock, of two concurrent additions the second sees the first.
        entity = entities.read_entity(conn, entity_id, lock=True)
        known = {section.id: section for section in sections.entity_sections(conn, entity_id)}
        section = known.get(str(work.job.section_id)) or sections.ensure_section(
            conn, entity_id, LEAD
        )
        surfaces = entities.surfaces_in_order(conn, entity_id) or [entity.name]
        title = choose_title([*surfaces, entity.name])
        operations = (
            AddClaim(claim=claim, section=section.id, heading=section.heading),
            Retitle(title=title),
            Describe(type=entity.type, kind=entity.kind, aliases=tuple(surfaces)),
        )
        edit = Edit(
            id=stable_id("patch", claim.id), entity=entity_id, title=title, operations=operations
        )
        add_edit(conn, edit, work.job.id, claim.source.id)
        jobs = []
        family = [entity_id, *splits.relatives(conn, entity_id)]
        placed = [c for member in family for c in claims.entity_claims(conn, member, "placed")]
        for other in rivals(claim, placed):
            first, second = sorted((claim.id, other.id))
            pair = {"claim": first, "other": second}
            jobs.append(NewJob("compare", f"{first}:{second}", claim.source.id, pair, entity_id))
        article_type = types.get(entity.type or "thing")
        if article_type and claims.is_main_subject(conn, claim, entity_id):
            for field in signalled_fields(claim, article_type):
                asked = {"claim": claim.id, "field": field}
                jobs.append(
                    NewJob("infobox", f"{claim.id}:{field}", claim.source.id, asked, entity_id)
                )
        claims.set_state(conn, [claim.id], "placed")
        sections.record_placement(conn, claim.id, section.id)
        add_jobs(conn, jobs)

    return effect


def compare(work: Work) -> Effect:
    first, second = claim_of(work), claim_of(work, "other")
    if not first or not second or not (verdict := judge(work, first[0], second[0])):
        return nothing
    if not isinstance(verdict, Supersede):
        return lambda conn: _queue(conn, work, first[1], verdict)
    outdated = first[0] if first[0].id == verdict.claim else second[0]

    def effect(conn: Connection) -> None:
        # A correction reaches every article that repeats the statement.
        for claim_id, entity_id, _ in claims.statement_homes(conn, outdated.statement):
            _queue(conn, work, entity_id, verdict.model_copy(update={"claim": claim_id}))

    return effect


def infobox(work: Work) -> Effect:
    if not (found := claim_of(work)):
        return nothing
    claim, entity_id = found
    field = work.job.payload["field"]
    value = find_value(work, claim, field)
    if value is None:
        return nothing
    return lambda conn: _queue(
        conn, work, entity_id, SetField(field=field, value=value, claim=claim.id)
    )


def _queue(conn: Connection, work: Work, entity_id: str, operation: Operation) -> None:
    edit = Edit(
        id=stable_id(work.job.stage, work.job.key, entity_id),
        entity=entity_id,
        title=entities.read_entity(conn, entity_id).name,
        operations=(operation,),
    )
    add_edit(conn, edit, work.job.id, work.job.conversation_id)
