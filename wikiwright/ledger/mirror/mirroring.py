"""Copies the vault into Postgres, for workers that can't see it. Only the committer calls this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from psycopg.types.json import Jsonb

from wikiwright.domain.claims import time_order
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.entities import lock_names
from wikiwright.ledger.mirror.following import add_forgotten
from wikiwright.ledger.queue.upkeep import mark_all_untidy, mark_untidy
from wikiwright.names import fold
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Decisions, Sheet

# Nothing longer is a name, and Postgres would refuse to index it.
_LONGEST_NAME = 300
_GUIDE_WIKIFY = ("Infobox_Schemas", "Notability", "Sections", "Upkeep")


def mirrored_commit(conn: Connection) -> str | None:
    row = conn.execute("SELECT sha FROM mirrored_commit").fetchone()
    return row[0] if row else None


def set_mirrored_commit(conn: Connection, sha: str) -> None:
    conn.execute(
        "INSERT INTO mirrored_commit (sha) VALUES (%s)"
        " ON CONFLICT (only_row) DO UPDATE SET sha = excluded.sha",
        (sha,),
    )


def mirror_meta_pages(conn: Connection, pages: Mapping[str, str]) -> None:
    with conn.transaction():
        mirrored: dict[str, str] = dict(
            conn.execute("SELECT name, text FROM meta_pages").fetchall()
        )
        if any(mirrored.get(name, "") != pages.get(name, "") for name in _GUIDE_WIKIFY):
            mark_all_untidy(conn)
        # A deleted page stays as an empty one: its version must never start over.
        conn.execute(
            "UPDATE meta_pages SET text = '', version = version + 1"
            " WHERE name <> ALL(%s) AND text <> ''",
            (list(pages),),
        )
        conn.cursor().executemany(
            """
            INSERT INTO meta_pages (name, text) VALUES (%s, %s)
            ON CONFLICT (name) DO UPDATE SET text = excluded.text, version = meta_pages.version + 1
            WHERE meta_pages.text <> excluded.text
            """,
            list(pages.items()),
        )


def mirror_decisions(conn: Connection, decisions: Decisions) -> None:
    add_forgotten(conn, decisions.forgotten)
    conn.execute("DELETE FROM disowned")
    conn.cursor().executemany("INSERT INTO disowned VALUES (%s, %s)", decisions.disowned.items())
    conn.cursor().executemany(
        """
        INSERT INTO reviews VALUES (%s, %s, %s, %s)
        ON CONFLICT (statement_id) DO UPDATE
        SET verdict = excluded.verdict, reviewer = excluded.reviewer,
            decided_at = excluded.decided_at
        """,
        [(id, review.verdict, review.by, review.at) for id, review in decisions.reviews.items()],
    )


def mirror_sheets(conn: Connection, sheets: Sequence[Sheet]) -> None:
    if sheets:
        _mirror_entities(conn, sheets)
        # When the layout makes up a page must have no bearing on how names are routed.
        named = [s for s in sheets if not s.merged_into and (s.is_touched or not s.is_implied)]
        _mirror_names(conn, named)
        mark_untidy(conn, [sheet.entity for sheet in sheets])


def drop_sheets(conn: Connection, entities: Collection[str]) -> None:
    if entities:
        conn.execute("UPDATE entities SET stem = NULL WHERE id = ANY(%s)", (list(entities),))
        conn.execute(
            """
            DELETE FROM entities e WHERE id = ANY(%s)
              AND NOT EXISTS (SELECT FROM entity_names WHERE entity_id = e.id)
              AND NOT EXISTS (SELECT FROM claims WHERE entity_id = e.id)
              AND NOT EXISTS (SELECT FROM edits WHERE entity_id = e.id AND state = 'pending')
            """,
            (list(entities),),
        )


def clear_other_pages(conn: Connection, entities_with_pages: Collection[str]) -> None:
    conn.execute(
        "UPDATE entities SET stem = NULL"
        " WHERE stem IS NOT NULL AND id NOT IN (SELECT unnest(%s::text[]))",
        (list(entities_with_pages),),
    )


def mirror_claims(conn: Connection, store: Store, ids: Iterable[str]) -> None:
    """Where the ledger lacks their conversations, those wait, empty, for a new import."""
    rows = _rows(
        {
            "id": id,
            "entity_id": store.subject_of(id),
            "body": store.claims[id].claim.model_dump(mode="json"),
            "is_current": store.is_current(id),
        }
        for id in sorted(ids, key=lambda id: time_order(store.claims[id].claim))
    )
    if not rows.obj:
        return
    conn.execute(
        """
        WITH missing AS (
            SELECT DISTINCT ON (cited ->> 'id') cited
            FROM (SELECT value #> '{body,source}' AS cited FROM jsonb_array_elements(%s)) AS given
            WHERE NOT EXISTS (SELECT FROM conversations WHERE id = cited ->> 'id')
        ), batch AS (
            INSERT INTO imports (created_at) SELECT now() WHERE EXISTS (SELECT FROM missing)
            RETURNING id
        )
        INSERT INTO conversations (id, import_id, source, title, started_at)
        SELECT cited ->> 'id', batch.id, cited ->> 'origin', cited ->> 'title',
               (cited ->> 'date')::timestamptz
        FROM missing, batch
        ON CONFLICT DO NOTHING
        """,
        (rows,),
    )
    conn.execute(
        """
        INSERT INTO claims (id, entity_id, conversation_id, statement_id, body, state, ended_at)
        SELECT given.id, entity_id, body #>> '{source,id}', body ->> 'statement', body, 'placed',
               CASE WHEN NOT is_current THEN now() END
        FROM jsonb_to_recordset(%s) AS given (id text, entity_id text, body jsonb, is_current bool)
        WHERE EXISTS (SELECT FROM entities WHERE entities.id = entity_id)
        ON CONFLICT (id) DO UPDATE
        SET entity_id = excluded.entity_id, body = excluded.body, state = 'placed',
            ended_at = CASE WHEN excluded.ended_at IS NOT NULL
                            THEN coalesce(claims.ended_at, now()) END
        WHERE (claims.entity_id, claims.body, claims.state, claims.ended_at IS NULL)
            IS DISTINCT FROM
            (excluded.entity_id, excluded.body, 'placed', excluded.ended_at IS NULL)
        """,
        (rows,),
    )


def _rows(rows: Iterable[Mapping[str, Any]]) -> Jsonb:
    return Jsonb(list(rows))


def _mirror_entities(conn: Connection, sheets: Sequence[Sheet]) -> None:
    # The pipeline may be ahead of the vault on a name or type. The owner and wikify overrule it.
    conn.execute(
        """
        WITH given AS (
            SELECT * FROM jsonb_to_recordset(%s) AS (
                id text, name text, stem text, type text, kind text, headings text[],
                owners_name boolean, owners_type boolean, owners_kind boolean
            )
        ), added AS (
            INSERT INTO entities (id, name, stem, type, kind, headings)
            SELECT id, name, stem, type, kind, headings FROM given
            WHERE NOT EXISTS (SELECT FROM entities WHERE entities.id = given.id)
            ON CONFLICT DO NOTHING
        )
        UPDATE entities e SET
            stem = g.stem,
            headings = g.headings,
            name = CASE WHEN owners_name THEN g.name ELSE e.name END,
            type = CASE WHEN owners_type THEN g.type ELSE e.type END,
            kind = CASE WHEN owners_kind THEN g.kind ELSE e.kind END
        FROM given g
        WHERE e.id = g.id
          AND ((e.stem, e.headings) IS DISTINCT FROM (g.stem, g.headings)
               OR owners_name OR owners_type OR owners_kind)
        """,
        (
            _rows(
                {
                    "id": sheet.entity,
                    "name": sheet.title,
                    "stem": sheet.stem if sheet.has_page else None,
                    "type": sheet.type,
                    "kind": sheet.kind,
                    "headings": sorted({*sheet.owner.headings, *sheet.owner.renamed.values()}),
                    "owners_name": sheet.owner.chose_title,
                    "owners_type": _is_settled(sheet, "type"),
                    "owners_kind": _is_settled(sheet, "kind"),
                }
                for sheet in sheets
            ),
        ),
    )


def _is_settled(sheet: Sheet, name: str) -> bool:
    """By the librarian or the owner. Any other type came from the ledger."""
    return sheet.retyped or name in sheet.owner.properties


def _mirror_names(conn: Connection, sheets: Sequence[Sheet]) -> None:
    def names(sheet: Sheet, listed: Iterable[str]) -> list[dict[str, str]]:
        return [
            {"key": fold(name), "entity_id": sheet.entity, "name": name}
            for name in listed
            if len(name) <= _LONGEST_NAME
        ]

    dropped, chosen, known = [], [], []
    for sheet in sheets:
        owner = sheet.owner
        dropped += names(sheet, owner.dropped_aliases)
        chosen += names(sheet, [*owner.aliases, *([sheet.title] if owner.chose_title else [])])
        known += names(sheet, sheet.aliases)
    given = "jsonb_to_recordset(%s) AS given (key text, entity_id text, name text)"
    # A name that the owner gave to another thing is made anew, so that routers notice it.
    for rows, comparison in ((dropped, "="), (chosen, "<>")):
        if rows:
            conn.execute(
                f"DELETE FROM entity_names n USING {given}"
                f" WHERE n.key = given.key AND n.entity_id {comparison} given.entity_id",
                (_rows(rows),),
            )
    # Of two things that share a name, the first here gets it.
    wanted = [*chosen, *(row for r in sheets for row in names(r, [r.title])), *known]
    query = "SELECT key FROM entity_names WHERE key = ANY(%s)"
    taken = {key for (key,) in conn.execute(query, ([row["key"] for row in wanted],))}
    new = [tuple(row.values()) for row in wanted if row["key"] not in taken]
    if new:
        lock_names(conn)
        conn.cursor().executemany(
            "INSERT INTO entity_names (key, entity_id, name) VALUES (%s, %s, %s)"
            " ON CONFLICT DO NOTHING",
            new,
        )
