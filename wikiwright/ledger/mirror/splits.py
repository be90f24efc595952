"""After a split or a move, rows follow their claims, and later claims find the child."""

from collections.abc import Sequence

from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.curation import move_mentions
from wikiwright.ledger.mirror.mirroring import restore_claims
from wikiwright.vault.record.stored import Record


def mirror_splits(conn: Connection, records: Sequence[Record]) -> None:
    restore_claims(conn, map(_arrivals, records))
    family = [record for record in records if record.children or record.split_from]
    if not family:
        return
    restore_claims(conn, family)
    conn.execute("DELETE FROM splits WHERE parent_id = ANY(%s)", ([r.entity for r in family],))
    for record in family:
        conn.cursor().executemany(
            "INSERT INTO splits SELECT %s, %s, id, %s FROM entities WHERE id = %s"
            " ON CONFLICT DO NOTHING",
            [(c.section, record.entity, c.takes_section, c.entity) for c in record.children],
        )
        if record.split_from:
            move_mentions(conn, record.split_from, record.entity, record.names)


def _arrivals(record: Record) -> Record:
    moved = {id: entry for id, entry in record.claims.items() if entry.came_from}
    return record.model_copy(update={"claims": moved})


def heir_of(conn: Connection, section_id: str) -> str | None:
    """The article that takes this section's new claims, if it still has its page."""
    row = conn.execute(
        "SELECT id FROM splits JOIN entities ON id = child_id"
        " WHERE section_id = %s AND takes_section AND stem IS NOT NULL",
        (section_id,),
    ).fetchone()
    return str(row[0]) if row else None


def relatives(conn: Connection, entity_id: str) -> list[str]:
    """The parent and children that hold statements about the same thing."""
    rows = conn.execute(
        """
        SELECT child_id FROM splits WHERE parent_id = %(id)s AND takes_section
        UNION SELECT parent_id FROM splits WHERE child_id = %(id)s AND takes_section
        """,
        {"id": entity_id},
    )
    return [entity for (entity,) in rows]


def hand_down(conn: Connection, claim_id: str, child_id: str) -> None:
    conn.execute("UPDATE claims SET entity_id = %s WHERE id = %s", (child_id, claim_id))
