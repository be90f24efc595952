"""Things, their names, and the places where chunks mention them."""

from dataclasses import astuple, dataclass

from wikiwright.ledger.database import Connection
from wikiwright.names import fold, stable_id
from wikiwright.vault.edits import Kind

_MENTION = "id, chunk_id, message_id, statement_id, start, surface, broad, entity_id"


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    type: str | None
    kind: Kind | None
    notable: bool


@dataclass(frozen=True)
class Mention:
    id: str
    chunk_id: str
    message_id: str
    statement_id: str | None
    start: int
    surface: str
    broad: bool = False
    entity_id: str | None = None


def add_mention(conn: Connection, mention: Mention) -> None:
    conn.execute(
        f"""
        INSERT INTO chunk_entities ({_MENTION}) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
        ON CONFLICT DO NOTHING
        """,
        astuple(mention),
    )


def read_mention(conn: Connection, mention_id: str) -> Mention:
    [row] = conn.execute(f"SELECT {_MENTION} FROM chunk_entities WHERE id = %s", (mention_id,))
    return Mention(*row)


def routed_mentions(conn: Connection, chunk_id: str) -> list[Mention]:
    rows = conn.execute(
        f"""
        SELECT {_MENTION} FROM chunk_entities WHERE chunk_id = %s AND entity_id IS NOT NULL
        ORDER BY start, id
        """,
        (chunk_id,),
    )
    return [Mention(*row) for row in rows]


def is_forgotten(conn: Connection, name: str) -> bool:
    query = "SELECT 1 FROM forgotten WHERE hash = %s"
    return conn.execute(query, (stable_id("name", fold(name)),)).fetchone() is not None


def entity_named(conn: Connection, name: str) -> str | None:
    query = "SELECT entity_id FROM entity_names WHERE key = %s"
    row = conn.execute(query, (fold(name),)).fetchone()
    return str(row[0]) if row else None


def names_since(conn: Connection, serial: int) -> list[tuple[int, str]]:
    query = "SELECT serial, name FROM entity_names WHERE serial > %s ORDER BY serial"
    return [(number, name) for number, name in conn.execute(query, (serial,))]


def lock_names(conn: Connection) -> None:
    """Held to the end of the transaction, so names become visible in `serial` order."""
    conn.execute("SELECT pg_advisory_xact_lock(hashtext('entity_names'))")


def create_entity(conn: Connection, name: str, *, broad: bool) -> str:
    entity_id = stable_id("entity", fold(name))
    conn.execute(
        """
        INSERT INTO entities (id, name, type, kind) VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING
        """,
        (entity_id, name, "topic" if broad else None, "domain" if broad else None),
    )
    return entity_id


def attach(conn: Connection, mention: Mention, entity_id: str) -> None:
    conn.execute(
        """
        INSERT INTO entity_names (key, entity_id, name) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING
        """,
        (fold(mention.surface), entity_id, mention.surface),
    )
    conn.execute("UPDATE chunk_entities SET entity_id = %s WHERE id = %s", (entity_id, mention.id))


def read_entity(conn: Connection, entity_id: str, *, lock: bool = False) -> Entity:
    locking = "FOR NO KEY UPDATE" if lock else ""
    [row] = conn.execute(
        f"SELECT id, name, type, kind, notable FROM entities WHERE id = %s {locking}", (entity_id,)
    )
    return Entity(*row)


def surfaces_in_order(conn: Connection, entity_id: str) -> list[str]:
    """The spellings of a thing's name, in the order that the user first gave them."""
    rows = conn.execute(
        """
        SELECT surface FROM (
            SELECT DISTINCT ON (surface) surface, coalesce(sent_at, started_at) AS at, position
            FROM chunk_entities JOIN messages m ON m.id = message_id
            JOIN conversations c ON c.id = m.conversation_id
            WHERE entity_id = %s ORDER BY surface, at, position
        ) AS firsts ORDER BY at, position, surface
        """,
        (entity_id,),
    )
    return [surface for (surface,) in rows]


def count_returns(conn: Connection, entity_id: str) -> tuple[int, int]:
    """In how many conversations a thing came up, and in how many messages of one at most."""
    [(conversations, messages)] = conn.execute(
        """
        SELECT count(*), coalesce(max(messages), 0) FROM (
            SELECT count(DISTINCT message_id) AS messages
            FROM chunk_entities JOIN chunks c ON c.id = chunk_id
            WHERE entity_id = %s GROUP BY conversation_id
        ) AS each_conversation
        """,
        (entity_id,),
    )
    return conversations, messages


def set_notable(conn: Connection, entity_id: str) -> None:
    conn.execute("UPDATE entities SET notable = true WHERE id = %s", (entity_id,))


def set_type(conn: Connection, entity_id: str, type_name: str, kind: Kind) -> None:
    conn.execute(
        "UPDATE entities SET type = %s, kind = %s WHERE id = %s AND type IS NULL",
        (type_name, kind, entity_id),
    )
