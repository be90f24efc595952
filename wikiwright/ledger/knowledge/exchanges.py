"""What was made of each of the user's messages: its turn, and what its exchange is about."""

from dataclasses import dataclass

from wikiwright.domain.claims import Claim
from wikiwright.domain.notes import Ending, Turn
from wikiwright.ledger.database import Connection

_LATEST_TITLES = 2000
_LATEST_NOTES = 200


@dataclass(frozen=True)
class Reading:
    message_id: str
    position: int
    # The user's message before it, how it stands to that, and what it says of that one's answer.
    follows: str | None
    turn: Turn
    ending: Ending
    # None unless something was found out.
    heading: str | None
    is_passing: bool


def add_turn(
    conn: Connection,
    message_id: str,
    chunk_id: str,
    follows: str | None,
    turn: Turn,
    ending: Ending,
) -> None:
    conn.execute(
        """
        INSERT INTO exchanges (message_id, chunk_id, follows, turn, ending)
        VALUES (%s, %s, %s, %s, %s)
        ON CONFLICT (message_id) DO UPDATE SET turn = excluded.turn, ending = excluded.ending
        """,
        (message_id, chunk_id, follows, turn, ending),
    )


def set_label(conn: Connection, message_id: str, heading: str, is_passing: bool) -> None:
    query = "UPDATE exchanges SET heading = %s, is_passing = %s WHERE message_id = %s"
    conn.execute(query, (heading, is_passing, message_id))


def conversation_readings(conn: Connection, conversation_id: str) -> list[Reading]:
    rows = conn.execute(
        """
        SELECT message_id, position, follows, turn, ending, heading, is_passing
        FROM exchanges JOIN messages m ON m.id = message_id
        WHERE conversation_id = %s ORDER BY position
        """,
        (conversation_id,),
    )
    return [Reading(*row) for row in rows]


def subject_titles(conn: Connection, job_id: int) -> list[str]:
    """The latest things that a question could be about, of those that this job has waited for."""
    rows = conn.execute(
        """
        SELECT name FROM entity_names n, (SELECT import_id, after_turn FROM jobs WHERE id = %s) j
        WHERE is_title AND (n.import_id IS DISTINCT FROM j.import_id OR n.turn < j.after_turn)
        ORDER BY serial DESC LIMIT %s
        """,
        (job_id, _LATEST_TITLES),
    )
    return [name for (name,) in rows]


def notes_on(conn: Connection, entity_id: str, claim: Claim) -> list[Claim]:
    """Other conversations' notes on a subject, that were routed before this one."""
    rows = conn.execute(
        """
        SELECT body FROM claims
        WHERE entity_id = %(entity)s AND conversation_id <> %(chat)s AND body ->> 'kind' = 'note'
          AND state IN ('routed', 'placed')
          AND serial < (SELECT serial FROM claims WHERE id = %(claim)s)
        ORDER BY serial DESC LIMIT %(most)s
        """,
        {"entity": entity_id, "chat": claim.source.id, "claim": claim.id, "most": _LATEST_NOTES},
    )
    return [Claim.model_validate(body) for (body,) in rows]
