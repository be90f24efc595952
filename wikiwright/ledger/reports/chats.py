"""Conversations, as their owner looks through them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from wikiwright.ledger.database import Connection

_CHAT = """
    SELECT id, title, wall_clock(started_at, utc_offset), source,
           (SELECT coalesce(max(position) + 1, 0) FROM messages WHERE conversation_id = c.id)
    FROM conversations c
"""


@dataclass(frozen=True)
class Chat:
    id: str
    title: str
    date: datetime | None
    source: str
    messages: int


@dataclass(frozen=True)
class Turn:
    position: int
    role: str
    speaker: str | None
    sent_at: datetime | None
    text: str


@dataclass(frozen=True)
class Naming:
    """Where a conversation first names a thing."""

    conversation: str
    title: str
    position: int
    message: str


def read_chat(conn: Connection, id: str) -> Chat | None:
    row = conn.execute(f"{_CHAT} WHERE id = %s", (id,)).fetchone()
    return Chat(*row) if row else None


def chat_titles(conn: Connection) -> dict[str, str]:
    """By id, newest first."""
    rows = conn.execute(
        "SELECT id, title FROM conversations WHERE digest IS NOT NULL"
        " ORDER BY started_at DESC NULLS LAST, id"
    )
    return dict(rows.fetchall())


def read_chats(conn: Connection, ids: Sequence[str]) -> list[Chat]:
    query = f"{_CHAT} WHERE id = ANY(%(ids)s) ORDER BY array_position(%(ids)s, id)"
    return [Chat(*row) for row in conn.execute(query, {"ids": list(ids)})]


def read_turns(conn: Connection, id: str, first: int, count: int) -> list[Turn]:
    rows = conn.execute(
        "SELECT position, role, speaker, wall_clock(sent_at, utc_offset), text FROM messages"
        " WHERE conversation_id = %s AND position >= %s ORDER BY position LIMIT %s",
        (id, first, count),
    )
    return [Turn(*row) for row in rows]


def namings(conn: Connection, names: Collection[str]) -> dict[str, list[Naming]]:
    rows = conn.execute(
        """
        SELECT e.name, c.id, c.title, min(position), (array_agg(m.id ORDER BY position))[1]
        FROM entities e
        JOIN chunk_entities ON entity_id = e.id JOIN messages m ON m.id = message_id
        JOIN conversations c ON c.id = m.conversation_id
        WHERE e.name = ANY(%s) GROUP BY e.name, c.id ORDER BY c.started_at DESC
        """,
        (list(names),),
    )
    found: dict[str, list[Naming]] = {name: [] for name in names}
    for name, *place in rows:
        found[name].append(Naming(*place))
    return found
