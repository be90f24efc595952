"""Stored model answers and fitted thresholds, and the policy that shapes prompts."""

from dataclasses import dataclass

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.vault.policy import Policy


@dataclass(frozen=True)
class Answer:
    key: str
    model: str
    prompt: str
    question: str
    # Text for `generate`; the probabilities for `classify`.
    value: str | list[float]


def find_answer(conn: Connection, key: str) -> object:
    row = conn.execute("SELECT answer FROM answers WHERE key = %s", (key,)).fetchone()
    return row[0] if row else None


def store_answer(conn: Connection, answer: Answer, conversation_id: str | None) -> None:
    conn.execute(
        """
        INSERT INTO answers (key, model, prompt, conversation_id, question, answer)
        VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (key) DO UPDATE SET answer = excluded.answer
        """,
        (
            answer.key,
            answer.model,
            answer.prompt,
            conversation_id,
            answer.question,
            Jsonb(answer.value),
        ),
    )


def find_threshold(conn: Connection, model: str, prompt_hash: str) -> float | None:
    row = conn.execute(
        "SELECT threshold FROM thresholds WHERE model = %s AND adapter = '' AND prompt_hash = %s",
        (model, prompt_hash),
    ).fetchone()
    return float(row[0]) if row else None


def store_threshold(conn: Connection, model: str, prompt_hash: str, threshold: float) -> None:
    conn.execute(
        """
        INSERT INTO thresholds (model, prompt_hash, threshold) VALUES (%s, %s, %s)
        ON CONFLICT DO NOTHING
        """,
        (model, prompt_hash, threshold),
    )


def read_policy(conn: Connection) -> Policy:
    return Policy(dict(conn.execute("SELECT name, text FROM meta_pages").fetchall()))
