"""A subject's title, aliases and type, as routing knows them so far."""

from wikiwright.domain.pages import ME, page_kind
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities
from wikiwright.ledger.knowledge.entities import Entity
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.names import stable_id
from wikiwright.stages.route import choose_title
from wikiwright.stages.subjects import relation_in, without_relation
from wikiwright.vault.record.edits import Describe, Edit, Operation, Retitle


def name_subject(conn: Connection, entity: Entity, chat: str, batch: int) -> None:
    """A person's relation is in their title only once someone else has their name."""

    def queue(id: str, title: str, *more: Operation) -> None:
        key, operations = stable_id("name", id, chat, batch, title), (Retitle(title=title), *more)
        add_edit(conn, Edit(id=key, entity=id, title=title, operations=operations), None, chat)

    if page_kind(entity.name, entity.type, entity.kind) == ME:
        queue(entity.id, entity.name, Describe(type=entity.type, kind=entity.kind))
        return
    surfaces = entities.surfaces_in_order(conn, entity.id) or [entity.name]
    bare = [without_relation(name) for name in (*surfaces, entity.name)]
    title, aliases = choose_title(bare), tuple(dict.fromkeys([*bare[:-1], *surfaces]))
    is_related = any(map(relation_in, (entity.name, *surfaces)))
    bearers = entities.related_namesakes(conn, title) if is_related else {}
    if len(bearers) > 1 and entity.id in bearers:
        title = bearers.pop(entity.id)
        for other in (other for other in bearers if claims.has_claims(conn, other)):
            queue(other, bearers[other])
    queue(entity.id, title, Describe(type=entity.type, kind=entity.kind, aliases=aliases))
