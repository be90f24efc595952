"""The step that matches a conversation's names to subjects, one name at a time.

Conversations take turns at this, so the same chats give the same subjects however the work falls.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from wikiwright.domain.claims import Claim
from wikiwright.domain.subjects import Mention
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection, Pool
from wikiwright.ledger.knowledge import entities
from wikiwright.ledger.knowledge.chunks import read_project
from wikiwright.ledger.queue import turns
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
_MOST_TURNS_AT_ONCE = 32


class _UnaskedError(Exception):
    """The model has yet to say whether these two names are one thing."""

    def __init__(self, name: str, other: str) -> None:
        self.pair = name, other


def route(work: Work) -> Effect:
    """It asks about one name at most. Its effect goes on until another needs the model."""
    if work.job.conversation_id is None:
        return _compare_titles(work)
    chat, router = work.job.conversation_id, _Router(work)
    work.read(router.prepare, chat)
    if router.question:
        mention, pair = router.question
        work.messages.add(mention.message_id)
        router.ask(mention, pair)

    def effect(conn: Connection) -> None:
        entities.lock_names(conn)
        if not router.route(conn, chat):
            queue_routing(conn, chat)
            return
        # Each turn would otherwise wait for a worker, while the whole fleet waits for the turns.
        for _ in range(_MOST_TURNS_AT_ONCE):
            if not (turn := turns.next_to_route(conn, work.job.id)):
                return
            try:
                with conn.transaction():
                    is_routed = router.route(conn, turn.conversation_id)
            except (WikiwrightError, ValueError, LookupError):
                # That conversation's own job will meet the fault, and report it.
                return
            if not is_routed:
                return
            turns.finish_turn(conn, turn)

    return effect


class _Router:
    def __init__(self, work: Work) -> None:
        self._work, self._policy = work, work.policy
        self._ignored = {fold(topic) for topic in work.policy.ignored_topics}
        self._verdicts: dict[tuple[str, str], bool] = {}
        self.question: tuple[Mention, tuple[str, str]] | None = None

    def prepare(self, conn: Connection, chat: str) -> None:
        for mention in entities.unrouted_mentions(conn, chat):
            try:
                self._match(conn, chat, mention)
            except _UnaskedError as unasked:
                self.question = mention, unasked.pair
                return

    def ask(self, mention: Mention, pair: tuple[str, str] | None) -> None:
        """About each of the name's few near ones, until one is the same."""
        while pair:
            self._verdicts[pair], pair = is_same(self._work, *pair), None
            try:
                self._work.read(self._match, str(self._work.job.conversation_id), mention)
            except _UnaskedError as unasked:
                pair = unasked.pair

    def route(self, conn: Connection, chat: str) -> bool:
        """False if it has stopped at a name that needs the model."""
        for mention in entities.unrouted_mentions(conn, chat):
            try:
                _attach(conn, chat, mention, self._match(conn, chat, mention))
            except _UnaskedError:
                return False
        house_claims(conn, chat, self._policy)
        return True

    def _match(self, conn: Connection, chat: str, mention: Mention) -> str | None:
        """A name of its subject, perhaps a new one. None if it is to have no subject."""
        name, bare = mention.surface, without_relation(mention.surface)
        if fold(bare) in self._ignored or entities.is_forgotten(conn, name):
            return None
        is_known = entities.entity_named(conn, name) is not None
        if is_known and (mention.broad or name != bare):
            return name
        with _known_names(self._work.pool, conn) as index:
            alike = index.namesakes(name)
        if is_known and len(alike) < 2:
            return name
        bearers = entities.namesakes(conn, alike)
        if name == bare and len(bearers) > 1 and not mention.broad:
            return _introduced(conn, chat, bearers)
        for entity, names in () if is_known else bearers.items():
            related = [other for other in names if relation_in(other)]
            # Two people may share a name, but "my dog" and "my beagle" of one name are one.
            is_one = not related or name == bare or entities.are_pets(conn, mention, entity)
            if is_one or self._is_same(name, related[0]):
                return names[0]
        return name if is_known or bearers else self._alike(conn, mention) or name

    def _alike(self, conn: Connection, mention: Mention) -> str | None:
        """A known name for the same thing."""
        bare = without_relation(mention.surface)
        # Subjects that are near in meaning are mostly neighbours, and not one thing.
        is_notes = not entities.is_of_a_statement(conn, mention)
        with _known_names(self._work.pool, conn) as index:
            near = index.shortlist(bare)
            if not (near or mention.broad):
                near = index.abbreviations(bare) if is_notes else index.widened(self._work, bare)
        # The index never drops a name, but forgetting does.
        known = [other for other in near if entities.entity_named(conn, other)]
        for other in known if mention.broad else ():
            # Two things may differ by a plural, but two areas don't.
            if plural(min(bare, other, key=len).casefold()) == max(other, bare, key=len).casefold():
                return other
        return next((other for other in known if self._is_same(bare, other)), None)

    def _is_same(self, name: str, other: str) -> bool:
        if (name, other) not in self._verdicts:
            raise _UnaskedError(name, other)
        return self._verdicts[name, other]


def _attach(conn: Connection, chat: str, mention: Mention, match: str | None) -> None:
    if match is None:
        entities.set_routed(conn, mention, None)
        return
    name, known = mention.surface, entities.entity_named(conn, match)
    entity_id = known or entities.create_entity(conn, name, broad=mention.broad)
    entities.set_routed(conn, mention, entity_id)
    if not known or match != name:
        for each in dict.fromkeys([name, without_relation(name)]):
            entities.add_name(conn, each, entity_id)
    if not mention.broad and fold(name) == fold(read_project(conn, chat)):
        entities.set_type(conn, entity_id, "project", "project")


def _introduced(conn: Connection, chat: str, bearers: dict[str, list[str]]) -> str | None:
    """Of several with one name, the one that this chat introduced. A guess could be false."""
    named = entities.conversation_mentions(conn, chat)
    present = {
        m.entity_id: m.surface for m in named if m.entity_id in bearers and relation_in(m.surface)
    }
    return present.popitem()[1] if len(present) == 1 else None


@contextmanager
def _known_names(pool: Pool, conn: Connection) -> Iterator[NameIndex]:
    with _indexing:
        index, seen = _indexes.get(pool) or (NameIndex(), 0)
        for serial, known in entities.names_since(conn, seen):
            index.add(known)
            seen = serial
        _indexes[pool] = index, seen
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
