"""What is kept of a request once it is done, so that it can be reported and undone."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from psycopg.types.json import Jsonb

from wikiwright.ledger.database import Connection

_UNDOING = "undo-"
_KEY_BYTES = 8
_IS_OLD = "state <> 'pending' AND asked_at < now() - interval '30 days'"
_RECEIPT = f"""
    SELECT key, state, note, coalesce(outcome, '{{}}'), asked_at FROM requests WHERE NOT ({_IS_OLD})
"""


@dataclass(frozen=True)
class Receipt:
    key: str
    state: Literal["pending", "done", "refused"]
    note: dict[str, Any]
    outcome: dict[str, Any]
    asked_at: datetime

    @property
    def said(self) -> str:
        return str(self.note.get("said", "Done."))

    @property
    def line(self) -> str:
        return f"{self.key}  {self.asked_at.astimezone():%Y-%m-%d %H:%M}  {self.said}"

    @property
    def inverse(self) -> dict[str, Any] | None:
        """The request that takes it back, for as long as one can."""
        return None if self.is_undone else self.note.get("inverse")

    @property
    def is_undone(self) -> bool:
        return bool(self.note.get("is_undone"))

    @property
    def is_under_way(self) -> bool:
        is_in_sequel = self.note.get("has_sequel") and not self.outcome.get("is_through")
        return self.state == "pending" or (self.state == "done" and bool(is_in_sequel))


def undoing_key(key: str) -> str:
    return _UNDOING + key


def add_once(conn: Connection, key: str, body: Mapping[str, Any], note: Mapping[str, Any]) -> bool:
    """Says whether it is new. Only a request that was refused may be made again."""
    conn.execute(
        f"DELETE FROM requests WHERE key = %s AND (state = 'refused' OR {_IS_OLD})", (key,)
    )
    added = conn.execute(
        "INSERT INTO requests (key, body, note) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
        (key, Jsonb(body), Jsonb(note)),
    )
    return added.rowcount == 1


def leave_receipt(
    conn: Connection, request: int, note: Mapping[str, Any], outcome: Mapping[str, Any]
) -> None:
    """A request without a key goes once it is collected, so what can be undone gets a row."""
    conn.execute(f"DELETE FROM requests WHERE key IS NOT NULL AND {_IS_OLD}")
    query = "UPDATE requests SET note = note || %s WHERE id = %s AND key IS NOT NULL"
    if not conn.execute(query, (Jsonb(note), request)).rowcount and note.get("inverse"):
        conn.execute(
            "INSERT INTO requests (key, state, note, outcome, asked_at)"
            " SELECT %s, 'done', %s, %s, asked_at FROM requests WHERE id = %s",
            (secrets.token_hex(_KEY_BYTES), Jsonb(note), Jsonb(outcome), request),
        )


def mark_undone(conn: Connection, key: str) -> None:
    conn.execute(
        """UPDATE requests SET note = note || '{"is_undone": true}' WHERE key = %s""", (key,)
    )


def read_receipt(conn: Connection, key: str) -> Receipt | None:
    row = conn.execute(f"{_RECEIPT} AND key = %s", (key,)).fetchone()
    return Receipt(*row) if row else None


def latest_receipts(conn: Connection, limit: int = 0) -> list[Receipt]:
    """Newest first. Beyond the limit, those that can still be undone."""
    query = f"{_RECEIPT} AND NOT starts_with(key, %s) ORDER BY asked_at DESC, id DESC"
    found = [Receipt(*row) for row in conn.execute(query, (_UNDOING,))]
    return found[:limit] + [each for each in found[limit:] if each.inverse]


def add_to_outcome(conn: Connection, key: str, more: Mapping[str, Any]) -> None:
    conn.execute("UPDATE requests SET outcome = outcome || %s WHERE key = %s", (Jsonb(more), key))


def drop_receipts(conn: Connection) -> None:
    """They may quote what is being forgotten, and undoing one could bring it back."""
    conn.execute("DELETE FROM requests WHERE key IS NOT NULL AND state <> 'pending'")
    conn.execute(
        """UPDATE requests SET note = '{}'
        WHERE key IS NOT NULL AND NOT starts_with(body ->> 'command', 'forget')"""
    )
