"""The ledger's side of `forget`."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from wikiwright.domain.claims import Claim
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.curation import drop_work_on
from wikiwright.names import fold
from wikiwright.vault.record.forgotten import FORGOTTEN_TITLE, Forgotten

BLANK = "█"
_LIKE_SIGN = re.compile(r"[%\\]")
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s)|[。！？]|(?=\n)|\Z)")


@dataclass(frozen=True)
class Erased:
    """What forgetting a thing takes from the ledger alone."""

    sentences: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)


def what_is_said_of(conn: Connection, entity: str) -> list[str]:
    return [claim.text for claim in _claims(conn, "entity_id = %s", entity)]


def texts_of(conn: Connection, conversation: str) -> list[str]:
    query = "SELECT left(text, 200) FROM messages WHERE conversation_id = %s AND role = 'user'"
    return [text for (text,) in conn.execute(query, (conversation,))]


def drafts_of(conn: Connection, conversation: str) -> list[str]:
    rows = conn.execute(
        """
        SELECT s.text FROM statements s JOIN messages m ON m.id = s.message_id
        WHERE m.conversation_id = %s AND s.draft_reason IS NOT NULL
        ORDER BY m.position, s.span_start
        """,
        (conversation,),
    )
    return [text for (text,) in rows]


def others_saying(conn: Connection, conversation: str, texts: Collection[str]) -> dict[str, str]:
    """The titles, by id, of the other conversations in which one of these texts was said."""
    rows = conn.execute(
        """
        SELECT id, title FROM conversations WHERE id <> %s AND id IN (
            SELECT conversation_id FROM messages WHERE lower(text) LIKE ANY(%s::text[])
        )
        """,
        (conversation, [f"%{_LIKE_SIGN.sub('_', text.lower())}%" for text in texts]),
    )
    return dict(rows.fetchall())


def has_conversation(conn: Connection, id: str) -> bool:
    return bool(conn.execute("SELECT 1 FROM conversations WHERE id = %s", (id,)).fetchone())


def mentions(conn: Connection, names: Collection[str], forgotten: Forgotten) -> bool:
    rows = conn.execute("SELECT text FROM messages WHERE text ~* %s", (_pattern(names),))
    return any(forgotten.is_named_in(text) for (text,) in rows)


def names_of(conn: Connection, entity: str) -> list[str]:
    rows = conn.execute(
        "SELECT name FROM entity_names WHERE entity_id = %s ORDER BY serial", (entity,)
    )
    return [name for (name,) in rows]


def statements_of(conn: Connection, entity: str) -> set[str]:
    rows = conn.execute("SELECT statement_id FROM claims WHERE entity_id = %s", (entity,))
    return {id for (id,) in rows}


def names_used(conn: Connection, conversation: str) -> tuple[set[str], set[str]]:
    """Folded names of this conversation's things: those only it used, and those others did."""
    rows = conn.execute(
        """
        WITH mentions AS (
            SELECT entity_id, surface, conversation_id = %s AS is_here
            FROM chunk_entities JOIN chunks ON chunks.id = chunk_id
        )
        SELECT DISTINCT surface, is_here FROM mentions
        WHERE entity_id IN (SELECT entity_id FROM mentions WHERE is_here)
        """,
        (conversation,),
    ).fetchall()
    shared = {fold(surface) for surface, is_here in rows if not is_here}
    return {fold(surface) for surface, _ in rows} - shared, shared


def forget_conversation(
    conn: Connection, conversation: str, names: Collection[str], recorded: Collection[str]
) -> None:
    """`names` are folded, and rested on it alone. `recorded` entities are still in the vault."""
    claims = _claims(conn, "conversation_id = %s", conversation)
    entities = conn.execute(
        """
        SELECT entity_id FROM claims WHERE conversation_id = %(id)s AND entity_id IS NOT NULL
        UNION SELECT entity_id FROM chunk_entities JOIN chunks ON chunks.id = chunk_id
        WHERE conversation_id = %(id)s AND entity_id IS NOT NULL
        """,
        {"id": conversation},
    ).fetchall()
    messages = conn.execute("SELECT id FROM messages WHERE conversation_id = %s", (conversation,))
    _drop_answers_that_held(conn, claims, [id for (id,) in messages])
    drop_work_on(conn, [conversation], [claim.id for claim in claims])
    conn.execute("DELETE FROM conversations WHERE id = %s", (conversation,))
    affected = [id for (id,) in entities]
    gone = conn.execute(
        """
        DELETE FROM entities e WHERE id = ANY(%s) AND id <> ALL(%s)
        AND NOT EXISTS (SELECT FROM claims WHERE entity_id = e.id)
        AND NOT EXISTS (SELECT FROM chunk_entities WHERE entity_id = e.id)
        RETURNING name
        """,
        (affected, list(recorded)),
    ).fetchall()
    gone += conn.execute(
        "DELETE FROM entity_names WHERE key = ANY(%s) AND entity_id = ANY(%s) RETURNING name",
        (list(names), affected),
    ).fetchall()
    spellings = [name for (name,) in gone]
    conn.execute(
        """
        UPDATE entities e SET name = coalesce(
            (SELECT name FROM entity_names WHERE entity_id = e.id ORDER BY serial LIMIT 1),
            (SELECT min(surface) FROM chunk_entities WHERE entity_id = e.id), name)
        WHERE id = ANY(%s) AND name = ANY(%s)
        """,
        (affected, spellings),
    )
    _drop_copies_of(conn, spellings)


def preview_thing(
    conn: Connection,
    entity: str,
    names: Collection[str],
    removed: Collection[Claim],
    forgotten: Forgotten,
) -> Erased:
    """It does the work and takes it back, so that it can leave nothing out."""
    with conn.transaction(force_rollback=True):
        return forget_thing(conn, entity, names, removed, forgotten)


def forget_thing(
    conn: Connection,
    entity: str,
    names: Collection[str],
    removed: Collection[Claim],
    forgotten: Forgotten,
) -> Erased:
    """Transcripts stay, with the sentences about the thing blanked out."""
    pattern = _pattern(names)
    statements = statements_of(conn, entity) | {claim.statement for claim in removed}
    claims = [*removed, *_claims(conn, "statement_id = ANY(%s)", list(statements))]
    for claim in _claims(conn, "body::text ~* %s", pattern):
        if forgotten.covers(claim):
            claims.append(claim)
    statements |= {claim.statement for claim in claims}
    quotes = [(claim.message, quote) for claim in claims for quote in claim.quotes]
    erased, shown = Erased(), {claim.statement for claim in removed}
    # A statement that stays may have been read from a passage that also told of the thing.
    conn.execute(
        "UPDATE statements SET reading = array_to_string(quotes, ' ')"
        " WHERE reading ~* %s OR message_id = ANY(%s)",
        (pattern, [message for message, _ in quotes]),
    )
    for id, message, text, quoted, earlier in conn.execute(
        "SELECT id, message_id, text, quotes, earlier FROM statements WHERE id = ANY(%(ids)s)"
        " OR concat_ws(' ', text, quotes, earlier) ~* %(pattern)s",
        {"ids": list(statements), "pattern": pattern},
    ).fetchall():
        said = (*quoted, *(turn["quote"] for turn in earlier))
        is_quoted = (forgotten.is_named_in(each, trust_openings=False) for each in said)
        if id in statements or forgotten.is_named_in(text) or any(is_quoted):
            statements.add(id)
            erased.statements.extend([] if id in shown else [text])
            quotes += [(message, quote) for quote in quoted]
    messages = _blank_messages(conn, pattern, quotes, forgotten, erased.sentences)
    _drop_answers_that_held(conn, claims, messages)
    drop_work_on(conn, [], [claim.id for claim in claims])
    conn.execute("DELETE FROM jobs WHERE entity_id = %s", (entity,))
    conn.execute("DELETE FROM claims WHERE statement_id = ANY(%s)", (list(statements),))
    conn.execute("DELETE FROM statements WHERE id = ANY(%s)", (list(statements),))
    conn.execute("DELETE FROM entities WHERE id = %s", (entity,))
    conn.execute(
        "DELETE FROM secrets s WHERE NOT EXISTS (SELECT FROM messages m"
        " WHERE m.conversation_id = s.conversation_id AND strpos(m.text, s.text) > 0)"
    )
    erased.titles.extend(_drop_labels(conn, pattern, forgotten))
    _drop_copies_of(conn, names)
    return erased


def _claims(conn: Connection, condition: str, value: object) -> list[Claim]:
    rows = conn.execute(f"SELECT body FROM claims WHERE {condition}", (value,))
    return [Claim.model_validate(body) for (body,) in rows]


def _pattern(names: Collection[str]) -> str:
    """Matches the names however they are spaced, and somewhat more."""
    return "|".join(
        r"\W*".join(re.findall(r"[^\W_]", fold(name))) or re.escape(name) for name in names
    )


def _blank_messages(
    conn: Connection,
    pattern: str,
    quotes: list[tuple[str, str]],
    forgotten: Forgotten,
    gone: list[str],
) -> list[str]:
    """Keeps each message's length, since statements point into it by offset."""
    hint = re.compile(pattern, re.IGNORECASE)

    quoted = [message for message, _ in quotes]

    def blank(passage: re.Match[str]) -> str:
        gone.append(passage[0].replace(BLANK, " ").strip())
        return BLANK * len(passage[0])

    def blank_if_about(is_known_there: bool, sentence: re.Match[str]) -> str:
        is_about = hint.search(sentence[0]) and forgotten.is_named_in(sentence[0], is_known_there)
        return blank(sentence) if is_about else sentence[0]

    blanked = {}
    for id, original, is_known_there in conn.execute(
        """
        SELECT id, text, conversation_id IN (
            SELECT conversation_id FROM messages WHERE id = ANY(%s)
        )
        FROM messages WHERE id = ANY(%s) OR text ~* %s ORDER BY conversation_id, position
        """,
        (quoted, quoted, pattern),
    ).fetchall():
        text = original
        for quote in (quote for message, quote in quotes if message == id and quote.strip()):
            text = re.sub(r"\s+".join(map(re.escape, quote.split())), blank, text)
        if (text := _SENTENCE.sub(partial(blank_if_about, is_known_there), text)) != original:
            blanked[id] = text
    conn.cursor().executemany(
        "UPDATE messages SET text = %s WHERE id = %s", [(text, id) for id, text in blanked.items()]
    )
    return list(blanked)


def _drop_labels(conn: Connection, pattern: str, forgotten: Forgotten) -> list[str]:
    """Returns the conversations' titles among them."""

    def naming(table: str, column: str) -> list[str]:
        rows = conn.execute(f"SELECT id, {column} FROM {table} WHERE {column} ~* %s", (pattern,))
        return [id for id, text in rows if forgotten.is_named_in(text)]

    conn.execute("UPDATE chunks SET label = NULL WHERE id = ANY(%s)", (naming("chunks", "label"),))
    conn.execute("UPDATE boundaries SET label = NULL WHERE label ~* %s", (pattern,))
    mentioned = naming("chunk_entities", "surface")
    conn.execute("DELETE FROM chunk_entities WHERE id = ANY(%s)", (mentioned,))
    conn.execute("UPDATE exchanges SET heading = NULL WHERE heading ~* %s", (pattern,))
    # What a merge left behind of the thing.
    conn.execute(
        "DELETE FROM entities WHERE id = ANY(%s) AND stem IS NULL", (naming("entities", "name"),)
    )
    titled = (FORGOTTEN_TITLE, naming("conversations", "title"))
    titles = conn.execute(
        "SELECT title FROM conversations WHERE id = ANY(%s)", titled[1:]
    ).fetchall()
    conn.execute("UPDATE conversations SET title = %s WHERE id = ANY(%s)", titled)
    conn.execute(
        "UPDATE claims SET body = jsonb_set(body, '{source,title}', to_jsonb(%s::text))"
        " WHERE conversation_id = ANY(%s)",
        titled,
    )
    # Not NULL, which the next import would fill in again.
    conn.execute(
        "UPDATE conversations SET project = '' WHERE id = ANY(%s)",
        (naming("conversations", "project"),),
    )
    return [title for (title,) in titles]


def _drop_answers_that_held(conn: Connection, claims: list[Claim], messages: list[str]) -> None:
    """Answers are a cache, so dropping too many costs only time."""
    conn.execute("UPDATE untidy SET outline = NULL WHERE outline IS NOT NULL")
    conn.execute(
        """
        DELETE FROM answers WHERE conversation_id IS NULL OR conversation_id IN (
            SELECT conversation_id FROM jobs
            WHERE claim_ids && %(claims)s::text[] OR message_ids && %(messages)s::text[]
        ) OR EXISTS (
            SELECT FROM unnest(%(texts)s::text[]) AS text WHERE strpos(question, text) > 0
        )
        """,
        {
            "claims": [claim.id for claim in claims],
            "messages": messages,
            "texts": list({text for claim in claims for text in claim.texts if text}),
        },
    )


def _drop_copies_of(conn: Connection, names: Collection[str]) -> None:
    """Drops the stored answers and the finished edits that hold these names."""
    if names:
        given = {"pattern": _pattern(names)}
        conn.execute("DELETE FROM proposals WHERE entry::text ~* %(pattern)s", given)
        conn.execute(
            "DELETE FROM answers WHERE question ~* %(pattern)s OR answer::text ~* %(pattern)s",
            given,
        )
        conn.execute(
            "DELETE FROM edits WHERE state IN ('proposed', 'landed') AND body::text ~* %(pattern)s",
            given,
        )
