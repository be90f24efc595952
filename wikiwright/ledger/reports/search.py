"""What the vault doesn't hold, for the read side: held topics and the transcripts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from wikiwright.ledger.database import Connection
from wikiwright.names import stable_id

_PASSAGE = """
    c.id, c.title,
    coalesce(to_char(
        coalesce(wall_clock(sent_at, m.utc_offset), wall_clock(started_at, c.utc_offset)),
        'YYYY-MM-DD'
    ), ''),
    role, text, position + 1, coalesce(project, '')
    FROM messages m JOIN conversations c ON c.id = conversation_id
"""
_HELD = """e.stem IS NULL AND e.kind IS DISTINCT FROM 'domain'
    AND NOT EXISTS (SELECT FROM claims WHERE entity_id = e.id AND state <> 'held')"""
_SCREENING_STAGES = ["ignore", "sift", "glean", "secret"]


@dataclass(frozen=True)
class HeldTopic:
    name: str
    conversations: int


@dataclass(frozen=True)
class Passage:
    conversation: str
    title: str
    date: str
    role: str
    text: str
    # Its place in the conversation, from 1.
    message: int
    project: str


def held_names(conn: Connection) -> list[str]:
    return [name for (name,) in conn.execute(f"SELECT name FROM entities e WHERE {_HELD}")]


def read_held(conn: Connection, names: Sequence[str], limit: int) -> list[HeldTopic]:
    """In the order of the names, less any that holds a secret."""
    rows = conn.execute(
        f"""
        SELECT e.name, (
            SELECT count(DISTINCT c.conversation_id)
            FROM chunk_entities ce JOIN chunks c ON c.id = ce.chunk_id WHERE ce.entity_id = e.id
        )
        FROM entities e WHERE {_HELD} AND e.name = ANY(%(names)s)
          AND NOT EXISTS (SELECT FROM secrets s WHERE strpos(lower(e.name), lower(s.text)) > 0)
        ORDER BY array_position(%(names)s, e.name) LIMIT %(limit)s
        """,
        {"names": list(names), "limit": limit},
    )
    return [HeldTopic(*row) for row in rows]


def transcripts_digest(conn: Connection) -> str:
    """It changes with any import."""
    query = "SELECT count(digest), coalesce(sum(hashtext(id || digest)), 0) FROM conversations"
    return str(conn.execute(query).fetchone())


def conversation_digests(conn: Connection) -> dict[str, str]:
    query = "SELECT id, digest FROM conversations WHERE digest IS NOT NULL"
    return dict(conn.execute(query).fetchall())


def conversation_projects(conn: Connection) -> dict[str, str]:
    return dict(conn.execute("SELECT id, project FROM conversations WHERE project > ''").fetchall())


def messages_from(
    conn: Connection, starts: Mapping[str, int]
) -> Iterator[tuple[str, str, int, str, str]]:
    """Each conversation's messages from a position on: id, conversation, position, role, text."""
    return conn.cursor().stream(
        """
        SELECT m.id, conversation_id, position, role, text FROM messages m
        JOIN unnest(%s::text[], %s::int[]) AS given (id, first) ON given.id = conversation_id
        WHERE position >= first
        """,
        [list(starts), list(starts.values())],
    )


def read_passages(conn: Connection, message_ids: Sequence[str]) -> list[Passage]:
    rows = conn.execute(
        f"SELECT {_PASSAGE} WHERE m.id = ANY(%(ids)s) ORDER BY array_position(%(ids)s, m.id)",
        {"ids": list(message_ids)},
    )
    return [Passage(*row) for row in rows]


def read_transcript(conn: Connection, conversation: str) -> list[Passage]:
    rows = conn.execute(f"SELECT {_PASSAGE} WHERE c.id = %s ORDER BY position", [conversation])
    return [Passage(*row) for row in rows]


def cleared_chunks(conn: Connection, conversation: str, topics: Sequence[str]) -> list[range]:
    """The messages, from 1, of each chunk that was read for secrets and is on no such topic."""
    rows = conn.execute(
        """
        SELECT first_position + 1, end_position + 1 FROM chunks c
        WHERE conversation_id = %s AND NOT ignored AND NOT EXISTS (
            SELECT FROM jobs j WHERE j.conversation_id = c.conversation_id
              AND state <> 'done' AND stage = ANY(%s)
              -- A reply may repeat a secret of another chunk's.
              AND (stage <> 'ignore' OR payload ->> 'chunk' = c.id)
        ) AND %s::text[] <@ ARRAY(
            SELECT payload ->> 'topic' FROM jobs j WHERE j.conversation_id = c.conversation_id
              AND stage = 'ignore' AND payload ->> 'chunk' = c.id
        )
        """,
        [conversation, _SCREENING_STAGES, list(map(stable_id, topics))],
    )
    return [range(*row) for row in rows]
