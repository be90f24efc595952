"""The step that matches a conversation's names to subjects, one name at a time.

Conversations take turns at this, so the same chats give the same subjects however the work falls.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from wikiwright.domain.claims import Claim
from wikiwright.domain.subjects import Mention
from wikiwright.ledger.database import Connection, Pool
from wikiwright.ledger.knowledge import entities
from wikiwright.ledger.knowledge.chunks import read_project
from wikiwright.names import fold, plural
from wikiwright.stages import signals
from wikiwright.stages.route import NameIndex, is_same
from wikiwright.stages.subjects import relation_in, without_relation
from wikiwright.tasks.steps.context import queue_routing
from wikiwright.tasks.steps.deciding import decide, on_outline
from wikiwright.tasks.steps.housing import house_claims
from wikiwright.tasks.steps.wikify_plan import merge_signal_id
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.wikify.outline import Outline

# Each ledger's names as this process knows them, with the serial of the last one read.
_indexes: WeakKeyDictionary[Pool, tuple[NameIndex, int]] = WeakKeyDictionary()
_indexing = threading.Lock()


def route(work: Work) -> Effect:
    if work.job.conversation_id is None:
        return _compare_titles(work)
    chat, policy = work.job.conversation_id, work.policy
    waiting = work.read(entities.unrouted_mentions, chat)
    # Only the first name that isn't known as it stands may need the model.
    unknown = next((m for m in waiting if not work.read(_is_known, m)), None)
    match = _match(work, unknown) if unknown else None

    def effect(conn: Connection) -> None:
        if unknown:
            entities.lock_names(conn)
        for mention in waiting:
            if mention is unknown or _is_known(conn, mention):
                _attach(conn, chat, mention, match if mention is unknown else mention.surface)
        if entities.unrouted_mentions(conn, chat):
            queue_routing(conn, chat)
        else:
            house_claims(conn, chat, policy)

    return effect


def _is_known(conn: Connection, mention: Mention) -> bool:
    name = mention.surface
    is_shared = not (mention.broad or relation_in(name)) and entities.related_namesakes(conn, name)
    return not is_shared and entities.entity_named(conn, name) is not None


def _attach(conn: Connection, chat: str, mention: Mention, match: str | None) -> None:
    """`match` is a name of its subject, perhaps a new one. With none it has no subject."""
    if match is None:
        entities.set_routed(conn, mention, None)
        return
    name, known = mention.surface, entities.entity_named(conn, match)
    entity_id = known or entities.create_entity(conn, name, broad=mention.broad)
    entities.attach(conn, mention, entity_id)
    entities.add_name(conn, without_relation(name), entity_id)
    if not (known or mention.broad or relation_in(name)):
        entities.offer_as_title(conn, name, chat)
    if fold(name) == fold(read_project(conn, chat)):
        entities.set_type(conn, entity_id, "project", "project")


def _match(work: Work, mention: Mention) -> str | None:
    work.messages.add(mention.message_id)
    name, bare = mention.surface, without_relation(mention.surface)
    ignored = {fold(topic) for topic in work.policy.ignored_topics}
    if fold(bare) in ignored or work.read(entities.is_forgotten, name):
        return None
    with _known_names(work) as index:
        bearers = work.read(entities.namesakes, index.namesakes(name))
    if name == bare and len(bearers) > 1 and not mention.broad:
        return _introduced(work, bearers)
    if work.read(entities.entity_named, name):
        return name
    for names in bearers.values():
        related = [other for other in names if relation_in(other)]
        if not related or not relation_in(name) or is_same(work, name, related[0]):
            return names[0]
    return name if bearers else _alike(work, mention) or name


def _alike(work: Work, mention: Mention) -> str | None:
    """A known name for the same thing."""
    bare = without_relation(mention.surface)
    with _known_names(work) as index:
        near = index.shortlist(bare)
        if not (near or mention.broad):
            # Subjects that are near in meaning are mostly neighbours, and not one thing.
            is_notes = not work.read(entities.is_of_a_statement, mention)
            near = index.abbreviations(bare) if is_notes else index.widened(work, bare)
    # The index never drops a name, but forgetting does.
    known = [other for other in near if work.read(entities.entity_named, other)]
    for other in known if mention.broad else ():
        # Two things may differ by a plural, but two areas don't.
        if plural(min(bare, other, key=len).casefold()) == max(other, bare, key=len).casefold():
            return other
    return next((other for other in known if is_same(work, bare, other)), None)


def _introduced(work: Work, bearers: dict[str, list[str]]) -> str | None:
    """Of several with one name, the one that this chat introduced. A guess could be false."""
    named = work.read(entities.conversation_mentions, str(work.job.conversation_id))
    present = [other.surface for other in named if other.entity_id in bearers]
    subjects = {
        work.read(entities.entity_named, name): name for name in present if relation_in(name)
    }
    return subjects.popitem()[1] if len(subjects) == 1 else None


@contextmanager
def _known_names(work: Work) -> Iterator[NameIndex]:
    with _indexing:
        index, seen = _indexes.get(work.pool) or (NameIndex(), 0)
        for serial, known in work.read(entities.names_since, seen):
            index.add(known)
            seen = serial
        _indexes[work.pool] = index, seen
        yield index


@on_outline
def _compare_titles(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    """For the librarian. Where both have a page already, it is for the owner to merge them."""
    record, other = outline.record, work.job.payload["other"]
    title = outline.namesakes.get(other)
    if title is None or not signals.seem_one(work, record.title, title):
        return nothing
    shown = tuple(sentence.id for sentence in outline.current()[:1])
    id = merge_signal_id(record.entity, other)
    return decide(work, Signal(id=id, kind="MERGE", claims=shown, other=other, title=title))
