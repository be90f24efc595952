"""Storing conversations and queueing what is new in them. Positions are append-only."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from wikiwright.ledger.database import Connection
from wikiwright.ledger.mirror.following import forgotten_hashes
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.transcripts.conversation import Conversation, Message
from wikiwright.transcripts.merging import additions
from wikiwright.vault.record.forgotten import Forgotten
from wikiwright.vault.record.index import Index

Outcome: TypeAlias = Literal["imported", "grown", "unchanged", "forgotten"]


@dataclass
class _Stored:
    digest: str | None = None
    end: int = 0
    queued_end: int = 0
    inherited: list[str] = field(default_factory=list)
    project: str | None = None
    texts: dict[str, str] = field(default_factory=dict)


@dataclass
class _Writes:
    conversations: list[tuple[Any, ...]] = field(default_factory=list)
    messages: list[tuple[Any, ...]] = field(default_factory=list)
    # Stored messages whose speaker has turned out to be the user.
    own_words: list[str] = field(default_factory=list)
    jobs: list[NewJob] = field(default_factory=list)


class Import:
    """One import, stored a batch at a time. Each batch lands whole, with its jobs."""

    def __init__(self, forgotten: Collection[str] = ()) -> None:
        """`forgotten` is the vault's list, which the ledger may not have heard of yet."""
        self._forgotten = set(forgotten)
        self.outcomes: Counter[Outcome] = Counter()
        self.messages = 0
        self.jobs = 0
        self._id: int | None = None
        self._forgotten_origins: set[str] = set()

    def store(self, conn: Connection, batch: Sequence[Conversation]) -> None:
        """No two conversations of a batch may have the same id."""
        with conn.transaction():
            # Two importers, such as the watcher and a command, must not both append.
            conn.execute("SELECT pg_advisory_xact_lock(hashtext('wikiwright import'))")
            # Statistics lag far behind a large import, and would have each batch scan the tables.
            conn.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
            kept = self._without_forgotten(conn, batch)
            stored = _load(conn, [conversation.id for conversation in kept])
            changed = [
                (conversation, digest)
                for conversation in kept
                if (digest := _digest(conversation)) != stored[conversation.id].digest
            ]
            self.outcomes["unchanged"] += len(kept) - len(changed)
            if changed:
                self._append(conn, changed, stored)
            unfilled = [each for each in kept if stored[each.id].project is None]
            _fill_projects(conn, unfilled, self._forgotten)

    def _append(
        self,
        conn: Connection,
        changed: list[tuple[Conversation, str]],
        stored: defaultdict[str, _Stored],
    ) -> None:
        _load_texts(conn, stored, [conversation.id for conversation, _ in changed])
        added = [
            [(each.origin(new), new) for new in additions(each, stored[each.id].texts)]
            for each, _ in changed
        ]
        copied = _stored_origins(conn, added) | self._forgotten_origins
        writes = _Writes()
        for (conversation, digest), new in zip(changed, added, strict=True):
            outcome = _plan(conversation, digest, stored[conversation.id], new, copied, writes)
            self.outcomes[outcome] += 1
        self._write(conn, writes)

    def _without_forgotten(
        self, conn: Connection, batch: Sequence[Conversation]
    ) -> list[Conversation]:
        by_hash = {stable_id("conversation", each.id): each for each in batch}
        rows = conn.execute("SELECT hash FROM forgotten WHERE hash = ANY(%s)", [list(by_hash)])
        for forgotten in {each for (each,) in rows} | (self._forgotten & by_hash.keys()):
            conversation = by_hash.pop(forgotten)
            self._forgotten_origins.update(map(conversation.origin, conversation.messages))
            self.outcomes["forgotten"] += 1
        return list(by_hash.values())

    def _write(self, conn: Connection, writes: _Writes) -> None:
        if not writes.conversations:
            return
        if self._id is None:
            [(self._id,)] = conn.execute("INSERT INTO imports DEFAULT VALUES RETURNING id")
        with conn.cursor() as cursor:
            cursor.executemany(
                """
                INSERT INTO conversations AS old
                    (import_id, id, source, title, started_at, digest, queued_end, inherited)
                VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
                ON CONFLICT (id) DO UPDATE SET
                    import_id = CASE WHEN excluded.queued_end = old.queued_end
                        THEN old.import_id ELSE excluded.import_id END,
                    started_at = coalesce(old.started_at, excluded.started_at),
                    digest = excluded.digest,
                    queued_end = excluded.queued_end,
                    inherited = excluded.inherited
                """,
                [(self._id, *row) for row in writes.conversations],
            )
            with cursor.copy(
                "COPY messages (id, conversation_id, position, role, speaker, text, sent_at,"
                " origin) FROM STDIN"
            ) as copy:
                for row in writes.messages:
                    copy.write_row(row)
        conn.execute("UPDATE messages SET role = 'user' WHERE id = ANY(%s)", [writes.own_words])
        add_jobs(conn, writes.jobs)
        self.messages += len(writes.messages)
        self.jobs += len(writes.jobs)


def _plan(
    conversation: Conversation,
    digest: str,
    stored: _Stored,
    new: list[tuple[str, Message]],
    copied: set[str],
    writes: _Writes,
) -> Outcome:
    """Add one conversation's rows and job to `writes`, and its origins to `copied`."""
    inherited = dict.fromkeys(stored.inherited)
    shared = 0
    for origin, _ in new:
        if origin not in copied and origin not in inherited:
            break
        inherited[origin] = None
        shared += 1
    new = new[shared:]
    if not new and not stored.end:
        return "unchanged"
    id_ = conversation.id
    for position, (origin, message) in enumerate(new, stored.end):
        copied.add(origin)
        place = conversation.message_id(message), id_, position
        words = message.role, message.speaker, message.text, message.sent_at
        writes.messages.append((*place, *words, origin))
    first, end = stored.queued_end, stored.end + len(new)
    # A meeting waits, unread, for an import that says which speaker is the user.
    queued = conversation.has_user and first < end
    if queued:
        writes.jobs.append(
            NewJob("read", f"{id_}:{first}:{end}", id_, {"first": first, "end": end})
        )
        if first < stored.end:
            mine = (each for each in conversation.messages if each.role == "user")
            writes.own_words += map(conversation.message_id, mine)
    about = id_, conversation.source, conversation.title, conversation.started_at
    writes.conversations.append((*about, digest, end if queued else first, list(inherited)))
    if not stored.end:
        return "imported"
    return "grown" if new or queued else "unchanged"


def _fill_projects(conn: Connection, conversations: list[Conversation], hashes: set[str]) -> None:
    """The project is no part of the digest, so an unchanged conversation may gain one too."""
    projects = {each.id: each.project for each in conversations if each.project}
    if not projects:
        return
    # A name may have been forgotten before any project was stored with it.
    forgotten = Forgotten(hashes | forgotten_hashes(conn), Index())
    kept = {name for name in set(projects.values()) if not forgotten.is_named_in(name)}
    conn.execute(
        """
        UPDATE conversations SET project = given.project
        FROM unnest(%s::text[], %s::text[]) AS given (id, project)
        WHERE conversations.id = given.id AND conversations.project IS NULL
        """,
        [list(projects), [name if name in kept else "" for name in projects.values()]],
    )


def _digest(conversation: Conversation) -> str:
    return stable_id(
        *(part for each in conversation.messages for part in (each.key, each.role, each.text))
    )


def _load(conn: Connection, ids: list[str]) -> defaultdict[str, _Stored]:
    stored: defaultdict[str, _Stored] = defaultdict(_Stored)
    for id_, digest, queued_end, inherited, project, end in conn.execute(
        """
        SELECT id, digest, queued_end, inherited, project,
            (SELECT max(position) + 1 FROM messages WHERE conversation_id = conversations.id)
        FROM conversations WHERE id = ANY(%s)
        """,
        [ids],
    ):
        # A row rebuilt from the vault has no messages, and is imported as if it were new.
        if end:
            stored[id_] = _Stored(digest, end, queued_end, inherited, project)
    return stored


def _load_texts(conn: Connection, stored: defaultdict[str, _Stored], ids: list[str]) -> None:
    for conversation_id, message_id, text in conn.execute(
        "SELECT conversation_id, id, text FROM messages WHERE conversation_id = ANY(%s)",
        [[id_ for id_ in ids if stored[id_].end]],
    ):
        stored[conversation_id].texts[message_id] = text


def _stored_origins(conn: Connection, added: list[list[tuple[str, Message]]]) -> set[str]:
    origins = [origin for new in added for origin, _ in new]
    rows = conn.execute("SELECT origin FROM messages WHERE origin = ANY(%s)", [origins])
    return {origin for (origin,) in rows}
