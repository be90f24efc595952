"""Stored model answers and fitted thresholds, and the policy that shapes prompts."""

from collections.abc import Mapping
from dataclasses import dataclass

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobspec import Job
from wikiwright.vault.policy.meta_pages import Policy, parsed_policy


@dataclass(frozen=True)
class Answer:
    key: str
    model: str
    # Its checksum. Empty for the base model.
    adapter: str
    prompt: str
    fields: Mapping[str, str]
    question: str
    # Text for `generate`; the probabilities for `classify`.
    value: str | list[float]


def find_answer(conn: Connection, key: str) -> object:
    row = conn.execute("SELECT answer FROM answers WHERE key = %s", (key,)).fetchone()
    return row[0] if row else None


def store_answer(conn: Connection, answer: Answer, job: Job) -> None:
    conn.execute(
        """
        INSERT INTO answers (key, model, adapter, prompt, fields, question, answer,
                             conversation_id, stage, job_key)
        VALUES (%(key)s, %(model)s, %(adapter)s, %(prompt)s, %(fields)s, %(question)s, %(value)s,
                %(conversation)s, %(stage)s, %(job_key)s)
        ON CONFLICT (key) DO UPDATE SET answer = excluded.answer
        """,
        {
            **vars(answer),
            "fields": Jsonb(dict(answer.fields)),
            "value": Jsonb(answer.value),
            "conversation": job.conversation_id,
            "stage": job.stage,
            "job_key": job.key,
        },
    )


def find_threshold(conn: Connection, model: str, adapter: str, prompt_hash: str) -> float | None:
    row = conn.execute(
        "SELECT threshold FROM thresholds WHERE model = %s AND adapter = %s AND prompt_hash = %s",
        (model, adapter, prompt_hash),
    ).fetchone()
    return float(row[0]) if row else None


def store_threshold(
    conn: Connection, model: str, adapter: str, prompt_hash: str, threshold: float
) -> None:
    conn.execute(
        """
        INSERT INTO thresholds (model, adapter, prompt_hash, threshold) VALUES (%s, %s, %s, %s)
        ON CONFLICT DO NOTHING
        """,
        (model, adapter, prompt_hash, threshold),
    )


def read_policy(conn: Connection) -> Policy:
    return parsed_policy(frozenset(conn.execute("SELECT name, text FROM meta_pages")))
