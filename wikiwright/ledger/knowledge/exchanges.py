"""What was made of each of the user's messages: its turn, and what its exchange is about."""

from dataclasses import dataclass

from wikiwright.domain.claims import Claim
from wikiwright.domain.notes import Ending, Turn
from wikiwright.ledger.database import Connection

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
