"""Things, their names, and the places where chunks mention them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from wikiwright.domain.pages import ABOUT_ME, AREA, ME
from wikiwright.domain.subjects import Kind, Mention
from wikiwright.ledger.database import Connection
from wikiwright.names import fold, stable_id

_MENTION = "id, chunk_id, message_id, statement_id, start, surface, broad, entity_id"


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    type: str | None
    kind: Kind | None
    # Those that the owner gave its page.
    headings: list[str]
    # The model's type for it, which routing must not go by. Empty once that has been asked for.
    guess: str | None


def add_mention(conn: Connection, mention: Mention) -> None:
    conn.execute(
        f"""
        INSERT INTO chunk_entities ({_MENTION}) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
        ON CONFLICT DO NOTHING
        """,
        astuple(mention),
    )


def unrouted_mentions(conn: Connection, conversation_id: str) -> list[Mention]:
    """Those of what it has filed. A person with a relation comes before the bare name."""
    rows = conn.execute(
        f"""
        SELECT {_MENTION} FROM chunk_entities WHERE NOT is_routed AND statement_id IN (
            SELECT statement_id FROM claims WHERE conversation_id = %(chat)s AND state = 'filed'
            UNION ALL
            SELECT statement_id FROM chunk_entities JOIN chunks ON chunks.id = chunk_id
            WHERE conversation_id = %(chat)s AND home AND NOT is_routed
        )
        ORDER BY strpos(surface, '(') = 0, (SELECT position FROM messages WHERE id = message_id),
                 broad, start, id COLLATE "C"
        """,
        {"chat": conversation_id},
    )
    return [Mention(*row) for row in rows]


def statement_mentions(
    conn: Connection, statement_id: str, inherited: bool = False
) -> list[Mention]:
    """Its names in order, then its area."""
    rows = conn.execute(
        f"SELECT {_MENTION} FROM chunk_entities WHERE statement_id = %s"
        ' AND (%s OR NOT is_inherited) ORDER BY broad, start, id COLLATE "C"',
        (statement_id, inherited),
    )
    return [Mention(*row) for row in rows]


def conversation_mentions(conn: Connection, conversation_id: str) -> list[Mention]:
    """The names that the model found in its statements."""
    rows = conn.execute(
        f"""
        SELECT {_MENTION} FROM chunk_entities
        WHERE chunk_id IN (SELECT id FROM chunks WHERE conversation_id = %s)
          AND statement_id IN (SELECT id FROM statements) AND NOT (broad OR is_inherited)
        ORDER BY start, id COLLATE "C"
        """,
        (conversation_id,),
    )
    return [Mention(*row) for row in rows]


def is_of_a_statement(conn: Connection, mention: Mention) -> bool:
    """And not of a note."""
    query = "SELECT FROM statements WHERE id = %s"
    return conn.execute(query, (mention.statement_id,)).fetchone() is not None


def spellings(conn: Connection, entity_id: str) -> list[str]:
    rows = conn.execute(
        "SELECT surface FROM chunk_entities WHERE entity_id = %(id)s"
        " UNION SELECT name FROM entity_names WHERE entity_id = %(id)s",
        {"id": entity_id},
    )
    return [name for (name,) in rows]


def inherit(conn: Connection, mention: Mention) -> None:
    """Adds a name from elsewhere in the chat. Those who file beside this don't see it."""
    conn.execute(
        f"INSERT INTO chunk_entities ({_MENTION}, is_inherited)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s, %s, true) ON CONFLICT DO NOTHING",
        astuple(mention),
    )


def set_home(conn: Connection, mention: Mention, type_name: str | None = None) -> None:
    """Its statement is filed under it, and may have said what type of thing it is."""
    inherit(conn, mention)
    query = "UPDATE chunk_entities SET home = true, type = %s WHERE id = %s"
    conn.execute(query, (type_name, mention.id))


def home_of(conn: Connection, statement_id: str) -> tuple[str | None, str | None]:
    """The subject of the name that it is filed under, and the type that it gives that."""
    query = "SELECT entity_id, type FROM chunk_entities WHERE statement_id = %s AND home"
    return conn.execute(query, (statement_id,)).fetchone() or (None, None)


def are_pets(conn: Connection, mention: Mention, entity_id: str) -> bool:
    """Whether statements have said of both that they are the user's pet."""
    query = """
        SELECT FROM chunk_entities WHERE id = %s AND type = 'pet'
        AND EXISTS (SELECT FROM chunk_entities WHERE entity_id = %s AND type = 'pet')
    """
    return conn.execute(query, (mention.id, entity_id)).fetchone() is not None


def is_forgotten(conn: Connection, name: str) -> bool:
    """With or without its relation, as in "Omar (cousin)"."""
    hashes = [stable_id("name", fold(each)) for each in (name, name.partition(" (")[0])]
    query = "SELECT 1 FROM forgotten WHERE hash = ANY(%s)"
    return conn.execute(query, (hashes,)).fetchone() is not None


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
        INSERT INTO entities AS e (id, name, type, kind) VALUES (%s, %s, %s, %s)
        -- The layout may have made a page of that name.
        ON CONFLICT (id) DO UPDATE
        SET name = excluded.name, type = excluded.type, kind = excluded.kind
        WHERE NOT EXISTS (SELECT FROM entity_names WHERE entity_id = e.id)
        """,
        (entity_id, name, AREA if broad else None, "domain" if broad else None),
    )
    return entity_id


def about_me(conn: Connection) -> str:
    """The owner may have renamed that page, or written it."""
    query = "SELECT id FROM entities WHERE lower(type) = 'about me' ORDER BY stem IS NULL, id"
    if row := conn.execute(query).fetchone():
        return str(row[0])
    lock_names(conn)
    entity_id = entity_named(conn, ABOUT_ME) or create_entity(conn, ABOUT_ME, broad=False)
    add_name(conn, ABOUT_ME, entity_id)
    set_type(conn, entity_id, ME, "domain")
    return entity_id


def project_names(conn: Connection) -> list[str]:
    rows = conn.execute(
        "SELECT n.name FROM entity_names n JOIN entities e ON e.id = entity_id"
        " WHERE lower(type) = 'project' ORDER BY serial"
    )
    return [name for (name,) in rows]


def add_name(conn: Connection, name: str, entity_id: str) -> None:
    conn.execute(
        """
        INSERT INTO entity_names (key, entity_id, name) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING
        """,
        (fold(name), entity_id, name),
    )


def set_routed(conn: Connection, mention: Mention, entity_id: str | None) -> None:
    query = "UPDATE chunk_entities SET entity_id = %s, is_routed = true WHERE id = %s"
    conn.execute(query, (entity_id, mention.id))


def namesakes(conn: Connection, names: Sequence[str]) -> dict[str, list[str]]:
    """By entity, which of these names it has. A section split off as "Name (Aspect)" is nobody."""
    rows = conn.execute(
        """
        SELECT entity_id, array_agg(n.name ORDER BY serial)
        FROM entity_names n JOIN entities e ON e.id = entity_id
        WHERE key = ANY(%s) AND kind IS DISTINCT FROM 'domain'
        GROUP BY entity_id ORDER BY min(serial)
        """,
        ([fold(name) for name in names],),
    )
    return dict(rows.fetchall())


def related_namesakes(conn: Connection, name: str) -> dict[str, str]:
    """By entity, the first of its names that is this one and a relation."""
    rows = conn.execute(
        """
        SELECT DISTINCT ON (entity_id) entity_id, n.name
        FROM entity_names n JOIN entities e ON e.id = entity_id
        WHERE key ^@ %s AND kind IS DISTINCT FROM 'domain' ORDER BY entity_id, serial
        """,
        (f"{fold(name)}(",),
    )
    return dict(rows.fetchall())


def read_entity(conn: Connection, entity_id: str) -> Entity:
    columns = "id, name, type, kind, headings, guess"
    [row] = conn.execute(f"SELECT {columns} FROM entities WHERE id = %s", (entity_id,))
    return Entity(*row)


def surfaces_in_order(conn: Connection, entity_id: str) -> list[str]:
    """The spellings of a thing's name, in the order that the user first gave them."""
    # Patching asks under a lock, and a busy page's many mentions mostly have one spelling.
    if len(known := set(spellings(conn, entity_id))) < 2:
        return list(known)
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


def set_guess(conn: Connection, entity_id: str, type_name: str) -> None:
    conn.execute("UPDATE entities SET guess = %s WHERE id = %s", (type_name, entity_id))


def set_type(conn: Connection, entity_id: str, type_name: str, kind: Kind) -> None:
    conn.execute(
        "UPDATE entities SET type = %s, kind = %s"
        " WHERE id = %s AND coalesce(type, 'thing') = 'thing'",
        (type_name, kind, entity_id),
    )
