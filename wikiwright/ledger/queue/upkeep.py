"""Wikify's work list: untidy articles, proposed edits, and tries at typing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.edits import QueuedEdit
from wikiwright.vault.record.edits import Edit
from wikiwright.vault.wikify.outline import Outline

TypeOutcome = Literal["typed", "unsure", "invalid", "deferred"]

# True of a try that may be made again in the pass that began at `since`.
_IS_DUE = """asked_at < %(since)s AND (
    manifest <> %(manifest)s OR outcome = 'deferred' OR outcome <> 'typed' AND (
        asked_at < now() - %(cooldown)s OR %(generative)s AND NOT generative))"""
_IN_SCOPE = "(%(scope)s::text[] IS NULL OR entity_id = ANY(%(scope)s))"


@dataclass(frozen=True)
class Retrying:
    since: datetime
    manifest: str
    cooldown: timedelta
    generative: bool


def mark_untidy(conn: Connection, entities: Collection[str]) -> None:
    conn.execute(
        """
        INSERT INTO untidy SELECT DISTINCT id FROM entities WHERE id = ANY(%s)
        ON CONFLICT (entity_id) DO UPDATE SET outline = NULL WHERE untidy.outline IS NOT NULL
        """,
        (list(entities),),
    )


def mark_all_untidy(conn: Connection) -> None:
    conn.execute("UPDATE untidy SET outline = NULL WHERE outline IS NOT NULL")
    conn.execute(
        "INSERT INTO untidy SELECT id FROM entities WHERE stem > '' ON CONFLICT DO NOTHING"
    )


def mark_tidy(conn: Connection, entities: Collection[str]) -> None:
    conn.execute("DELETE FROM untidy WHERE entity_id = ANY(%s)", (list(entities),))


def untidy(conn: Connection, scope: list[str] | None, *, only_planned: bool = False) -> list[str]:
    rows = conn.execute(
        f"SELECT entity_id FROM untidy WHERE {_IN_SCOPE}"
        " AND (outline IS NOT NULL OR NOT %(planned)s) ORDER BY entity_id",
        {"scope": scope, "planned": only_planned},
    )
    return [entity for (entity,) in rows]


def has_untidy(conn: Connection) -> bool:
    return conn.execute("SELECT 1 FROM untidy LIMIT 1").fetchone() is not None


def store_outlines(conn: Connection, outlines: Mapping[str, Outline]) -> None:
    conn.cursor().executemany(
        "UPDATE untidy SET outline = %s WHERE entity_id = %s",
        [(Jsonb(outline.model_dump(mode="json")), entity) for entity, outline in outlines.items()],
    )


def read_outline(conn: Connection, entity: str) -> Outline | None:
    row = conn.execute("SELECT outline FROM untidy WHERE entity_id = %s", (entity,)).fetchone()
    return Outline.model_validate(row[0]) if row and row[0] else None


def free_key(conn: Connection, job_id: int) -> None:
    """For a job that found its article changed: the next plan may ask the same again."""
    conn.execute("UPDATE jobs SET key = key || ':' || id WHERE id = %s", (job_id,))


def has_open_jobs(conn: Connection) -> bool:
    """The librarian's are those without a conversation."""
    query = "SELECT FROM jobs WHERE state IN ('pending', 'running') AND conversation_id IS NULL"
    return conn.execute(f"{query} LIMIT 1").fetchone() is not None


def hurry(conn: Connection) -> None:
    """Puts a scheduled pass's jobs ahead of imports, once someone is waiting for them."""
    conn.execute(
        "UPDATE jobs SET import_id = NULL"
        " WHERE state = 'pending' AND worker IS NULL AND import_id = 0"
    )


def propose(conn: Connection, edit: Edit, job_id: int) -> None:
    conn.execute(
        """
        INSERT INTO edits (id, entity_id, job_id, body, state) VALUES (%s, %s, %s, %s, 'proposed')
        ON CONFLICT DO NOTHING
        """,
        (edit.id, edit.entity, job_id, Jsonb(edit.model_dump(mode="json"))),
    )


def proposals(conn: Connection, scope: list[str] | None) -> list[QueuedEdit]:
    rows = conn.execute(
        f"SELECT id, body FROM edits WHERE state = 'proposed' AND {_IN_SCOPE}"
        # Not in the order in which the workers happened to answer.
        " ORDER BY entity_id, body ->> 'operations'",
        {"scope": scope},
    )
    return [QueuedEdit(*row) for row in rows]


def due_for_typing(conn: Connection, retrying: Retrying) -> list[str]:
    rows = conn.execute(f"SELECT entity_id FROM type_attempts WHERE {_IS_DUE}", vars(retrying))
    return [entity for (entity,) in rows]


def last_type_attempts(conn: Connection, entities: Collection[str]) -> dict[str, int]:
    """The job that made each one."""
    query = "SELECT entity_id, job_id FROM type_attempts WHERE entity_id = ANY(%s)"
    return dict(conn.execute(query, (list(entities),)).fetchall())


def drop_type_attempts(conn: Connection, entities: Collection[str]) -> None:
    conn.execute("DELETE FROM type_attempts WHERE entity_id = ANY(%s)", (list(entities),))


def record_type_attempt(
    conn: Connection, entity: str, outcome: TypeOutcome, manifest: str, generative: bool, job: int
) -> None:
    conn.execute(
        """
        INSERT INTO type_attempts VALUES (%s, %s, %s, %s, %s)
        ON CONFLICT (entity_id) DO UPDATE
        SET outcome = excluded.outcome, manifest = excluded.manifest, job_id = excluded.job_id,
            generative = excluded.generative, asked_at = now()
        """,
        (entity, outcome, manifest, generative, job),
    )


def type_outcomes(conn: Connection, since: datetime) -> dict[str, int]:
    query = "SELECT outcome, count(*) FROM type_attempts WHERE asked_at >= %s GROUP BY outcome"
    return dict(conn.execute(query, (since,)).fetchall())
