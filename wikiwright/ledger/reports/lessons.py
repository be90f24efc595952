"""What an adapter can learn from: stored answers, and the verdicts on them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue.jobspec import Job


@dataclass(frozen=True)
class PastAnswer:
    job: Job
    key: str
    model: str
    adapter: str
    from_teacher: bool
    prompt: str
    fields: Mapping[str, str]
    value: str | list[float]
    # Every conversation whose words the job's prompts held.
    conversations: list[str]
    job_is_done: bool
    # The states of the job's edits.
    edits: list[str]


@dataclass(frozen=True)
class Verdict:
    """What became of one statement."""

    conversation_id: str
    reading: str
    # As the model wrote it.
    text: str
    tier: str
    draft_reason: str | None
    # "promoted" or "rejected", if the owner has decided.
    review: str | None


def read_past_answers(conn: Connection, prompts: Collection[str]) -> list[PastAnswer]:
    """Only those whose job is still there to say where the question came from."""
    rows = conn.execute(
        """
        SELECT a.key, a.model, a.adapter, from_teacher, prompt, fields, answer,
            ARRAY(
                SELECT j.conversation_id WHERE j.conversation_id IS NOT NULL
                UNION SELECT conversation_id FROM messages WHERE id = ANY(j.message_ids)
                UNION SELECT conversation_id FROM claims WHERE id = ANY(j.claim_ids)
            ),
            j.state = 'done', coalesce(e.states, '{}'),
            j.id, j.stage, j.key, j.conversation_id,
            payload, entity_id, group_key, false
        FROM answers a JOIN jobs j ON (j.stage, j.key) = (a.stage, a.job_key)
        LEFT JOIN (
            SELECT job_id, array_agg(state) AS states FROM edits GROUP BY job_id
        ) e ON e.job_id = j.id
        WHERE prompt = ANY(%s) ORDER BY j.id, a.key
        """,
        (list(prompts),),
    )
    return [PastAnswer(Job(*row[10:]), *row[:10]) for row in rows]


def read_verdicts(conn: Connection) -> list[Verdict]:
    rows = conn.execute(
        """
        SELECT conversation_id, reading, coalesce(wording, text), tier, draft_reason, verdict
        FROM statements s JOIN chunks c ON c.id = chunk_id
        LEFT JOIN reviews ON statement_id = s.id ORDER BY s.id
        """
    )
    return [Verdict(*row) for row in rows]


def read_base_thresholds(conn: Connection) -> dict[tuple[str, str], float]:
    """By model and prompt hash."""
    rows = conn.execute("SELECT model, prompt_hash, threshold FROM thresholds WHERE adapter = ''")
    return {(model, prompt_hash): threshold for model, prompt_hash, threshold in rows}


def mark_teacher(conn: Connection, model: str, prompts: Collection[str]) -> None:
    """From now on, only this model's answers to these prompts outrank the pipeline's."""
    conn.execute(
        """
        UPDATE answers SET from_teacher = NOT from_teacher
        WHERE prompt = ANY(%s) AND from_teacher <> (model = %s AND adapter = '')
        """,
        (list(prompts), model),
    )
