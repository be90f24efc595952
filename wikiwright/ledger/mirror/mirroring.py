"""Copies the vault into Postgres, for workers that can't see it. Only the committer calls this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from psycopg.types.json import Jsonb

from wikiwright.domain.pages import GATHERING
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.entities import lock_names
from wikiwright.ledger.mirror.following import add_forgotten
from wikiwright.ledger.queue.upkeep import mark_all_untidy, mark_untidy
from wikiwright.names import fold
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.stored import Decisions, Record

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


def mirror_records(conn: Connection, records: Sequence[Record]) -> None:
    if records:
        _mirror_entities(conn, records)
        _mirror_names(conn, [record for record in records if not record.merged_into])
        _mirror_sections(conn, records)
        mark_untidy(conn, [record.entity for record in records])


def clear_other_pages(conn: Connection, entities_with_pages: Collection[str]) -> None:
    conn.execute(
        """
        WITH gone AS (
            UPDATE entities SET stem = NULL
            WHERE stem IS NOT NULL AND id NOT IN (SELECT unnest(%s::text[])) RETURNING id
        )
        DELETE FROM sentences WHERE entity_id IN (SELECT id FROM gone) AND state <> 'deleted'
        """,
        (list(entities_with_pages),),
    )


def clear_sentences(conn: Connection, entities: Collection[str]) -> None:
    conn.execute("DELETE FROM sentences WHERE entity_id = ANY(%s)", (list(entities),))


def restore_claims(conn: Connection, records: Iterable[Record]) -> None:
    """Rebuilds claims as already placed. Their conversations wait, empty, for a new import."""
    rows = _rows(
        {
            "id": id,
            "entity_id": record.entity,
            "section_id": entry.section,
            "body": entry.claim.model_dump(mode="json"),
        }
        for record in records
        for id, entry in record.claims.items()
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
        WITH given AS (
            SELECT DISTINCT ON (id) * FROM jsonb_to_recordset(%s)
                AS (id text, entity_id text, section_id text, body jsonb)
        ), restored AS (
            INSERT INTO claims (id, entity_id, conversation_id, statement_id, body, state)
            SELECT id, entity_id, body #>> '{source,id}', body ->> 'statement', body, 'placed'
            FROM given
            ON CONFLICT (id) DO UPDATE
            SET entity_id = excluded.entity_id, body = excluded.body, state = 'placed'
            WHERE (claims.entity_id, claims.body, claims.state)
                <> (excluded.entity_id, excluded.body, 'placed')
        )
        INSERT INTO synthesized_chunk_sections SELECT id, section_id FROM given
        ON CONFLICT (claim_id) DO UPDATE SET section_id = excluded.section_id
        WHERE synthesized_chunk_sections.section_id <> excluded.section_id
        """,
        (rows,),
    )


def _rows(rows: Iterable[Mapping[str, Any]]) -> Jsonb:
    return Jsonb(list(rows))


def _mirror_entities(conn: Connection, records: Sequence[Record]) -> None:
    # The pipeline may be ahead of the vault on a name or type. The owner and wikify overrule it.
    conn.execute(
        """
        WITH given AS (
            SELECT * FROM jsonb_to_recordset(%s) AS (
                id text, name text, stem text, type text, kind text,
                owners_name boolean, owners_type boolean, owners_kind boolean
            )
        ), added AS (
            INSERT INTO entities (id, name, stem, type, kind, notable)
            SELECT id, name, stem, type, kind, stem IS NOT NULL FROM given
            WHERE NOT EXISTS (SELECT FROM entities WHERE entities.id = given.id)
            ON CONFLICT DO NOTHING
        )
        UPDATE entities e SET
            stem = g.stem,
            notable = e.notable OR g.stem IS NOT NULL,
            name = CASE WHEN owners_name THEN g.name ELSE e.name END,
            type = CASE WHEN owners_type THEN g.type ELSE e.type END,
            kind = CASE WHEN owners_kind THEN g.kind ELSE e.kind END
        FROM given g
        WHERE e.id = g.id
          AND (e.stem IS DISTINCT FROM g.stem OR owners_name OR owners_type OR owners_kind)
        """,
        (
            _rows(
                {
                    "id": record.entity,
                    "name": record.title,
                    "stem": record.stem if record.has_page else None,
                    "type": record.type,
                    "kind": record.kind,
                    "owners_name": record.owner.chose_title,
                    "owners_type": _is_settled(record, "type"),
                    "owners_kind": _is_settled(record, "kind"),
                }
                for record in records
            ),
        ),
    )


def _is_settled(record: Record, name: str) -> bool:
    """The pipeline doesn't know the type of a page that the committer made or reshaped."""
    is_the_vaults = (
        record.retyped or record.type in GATHERING or record.kind in ("person", "project")
    )
    return is_the_vaults or name in record.owner.properties


def _mirror_names(conn: Connection, records: Sequence[Record]) -> None:
    def names(record: Record, listed: Iterable[str]) -> list[dict[str, str]]:
        return [
            {"key": fold(name), "entity_id": record.entity, "name": name}
            for name in listed
            if len(name) <= _LONGEST_NAME
        ]

    dropped, chosen, known = [], [], []
    for record in records:
        owner = record.owner
        dropped += names(record, owner.dropped_aliases)
        chosen += names(record, [*owner.aliases, *([record.title] if owner.chose_title else [])])
        known += names(record, record.aliases)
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
    wanted = [*chosen, *(row for r in records for row in names(r, [r.title])), *known]
    query = "SELECT key FROM entity_names WHERE key = ANY(%s)"
    taken = {key for (key,) in conn.execute(query, ([row["key"] for row in wanted],))}
    new = [(r["key"], r["entity_id"], r["name"]) for r in wanted if r["key"] not in taken]
    if new:
        lock_names(conn)
        conn.cursor().executemany(
            "INSERT INTO entity_names (key, entity_id, name) VALUES (%s, %s, %s)"
            " ON CONFLICT DO NOTHING",
            new,
        )


def _mirror_sections(conn: Connection, records: Sequence[Record]) -> None:
    conn.execute(
        """
        INSERT INTO sections (id, entity_id, heading)
        SELECT DISTINCT ON (id) * FROM jsonb_to_recordset(%s)
            AS (id text, entity text, heading text)
        ON CONFLICT (id) DO UPDATE
        SET entity_id = excluded.entity_id, heading = excluded.heading,
            version = sections.version + 1
        WHERE (sections.entity_id, sections.heading) <> (excluded.entity_id, excluded.heading)
        """,
        (
            _rows(
                {"id": id, "entity": record.entity, "heading": heading}
                for record in records
                for id, heading in record.sections.items()
            ),
        ),
    )
    sentences = _rows(
        {
            "id": sentence.id,
            "entity_id": record.entity,
            "section_id": sentence.section,
            "text": sentence.text,
            "claim_ids": [claim.id for claim in sentence.claims],
            "state": sentence.state,
        }
        for record in records
        for sentence in sentences_of(record)
    )
    conn.execute(
        """
        WITH given AS (
            SELECT DISTINCT ON (id) * FROM jsonb_to_recordset(%s) AS (
                id text, entity_id text, section_id text, text text, claim_ids text[], state text
            )
        ), removed AS (
            DELETE FROM sentences WHERE entity_id = ANY(%s) AND id NOT IN (SELECT id FROM given)
            RETURNING section_id
        ), written AS (
            INSERT INTO sentences AS s (id, entity_id, section_id, text, claim_ids, state)
            SELECT * FROM given
            ON CONFLICT (id) DO UPDATE
            SET entity_id = excluded.entity_id, section_id = excluded.section_id,
                text = excluded.text, claim_ids = excluded.claim_ids, state = excluded.state,
                version = s.version + 1
            WHERE (s.entity_id, s.section_id, s.text, s.claim_ids, s.state) <> (
                excluded.entity_id, excluded.section_id, excluded.text, excluded.claim_ids,
                excluded.state
            )
            RETURNING section_id
        )
        UPDATE sections SET version = version + 1
        WHERE id = ANY(ARRAY(SELECT section_id FROM removed UNION SELECT section_id FROM written))
        """,
        (sentences, [record.entity for record in records]),
    )
