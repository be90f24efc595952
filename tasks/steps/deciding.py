"""What the filing steps and the librarian's share: their claims, and the way to the committer.

A job of the librarian's has no conversation. It reads its article's outline, and only proposes.
"""

from collections.abc import Callable
from functools import wraps

from wikiwright.domain.claims import Claim
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.queue import upkeep
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.names import stable_id
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.vault.record.edits import Edit, Operation
from wikiwright.vault.wikify.outline import Outline


def on_outline(step: Callable[[Work, Outline, list[Claim]], Effect]) -> Callable[[Work], Effect]:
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


def on_claims(step: Callable[..., Effect]) -> Callable[[Work], Effect]:
    """Gives a step the claims that its job names, unless one has gone."""

    @wraps(step)
    def run(work: Work) -> Effect:
        payload = work.job.payload
        if work.job.conversation_id is None:
            return on_outline(lambda work, _, given: step(work, *given))(work)
        ids = [payload[key] for key in ("claim", "other") if key in payload]
        given = [claim for id in ids if (claim := work.read(claims.read_claim, id))]
        work.claims.update(claim.id for claim in given)
        work.messages.update(claim.message for claim in given)
        return step(work, *given) if len(given) == len(ids) else nothing

    return run


def decide(work: Work, *operations: Operation, entity_id: str | None = None) -> Effect:
    job = work.job
    entity = entity_id or str(job.entity_id)

    def effect(conn: Connection) -> None:
        id, title = stable_id(job.stage, job.key, entity, operations), _name(conn, entity)
        edit = Edit(id=id, entity=entity, title=title, operations=operations)
        if job.conversation_id is None:
            upkeep.propose(conn, edit.model_copy(update={"id": stable_id(id, job.id)}), job.id)
        else:
            add_edit(conn, edit, job.id, job.conversation_id)

    return effect if operations else nothing


def _name(conn: Connection, entity_id: str) -> str:
    return entities.read_entity(conn, entity_id).name
