"""Holds a ledger to its vault's forget list, to which another home or a clone may have added."""

from collections import defaultdict
from pathlib import Path

from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import forgetting
from wikiwright.ledger.mirror import following
from wikiwright.ledger.queue.receipts import drop_receipts
from wikiwright.ledger.scrubbing import scrub
from wikiwright.names import fold
from wikiwright.reading.wiki import forget_in_indexes
from wikiwright.servers.places import LEDGER_NAME
from wikiwright.servers.private import PrivateServers
from wikiwright.settings import load_settings
from wikiwright.vault.git.repository import require_in_place
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.forgotten import Forgotten, conversation_hash, name_hash
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import read_decisions
from wikiwright.vault.writer import held_still


def honour_forget_list(vault: Path | None, conn: Connection) -> None:
    """For whoever reads the ledger while no committer of its own may be running.

    The ledger's own list stays as it is, so that the next committer still sees to the vault.
    """
    if not (vault and any(_overdue(vault, conn))):
        return
    require_in_place(vault)
    # Or this could meet a committer halfway through the same work.
    with held_still(vault), conn.transaction():
        conversations, things = _overdue(vault, conn)
        records = list(read_records(vault))
        kept = {fold(name) for record in records for name in record.names}
        for id in conversations:
            lone, _ = forgetting.names_used(conn, id)
            forgetting.forget_conversation(conn, id, lone - kept, [r.entity for r in records])
        forgotten = Forgotten(set(read_decisions(vault).forgotten), Index(records))
        for entity, names in things.items():
            forgetting.forget_thing(conn, entity, names, (), forgotten)
        if conversations or things:
            drop_receipts(conn)
    if conversations or things:
        wipe_deleted_text(vault, conn)


def wipe_deleted_text(vault: Path, conn: Connection) -> None:
    """Takes it out of the home's indexes and the ledger's files."""
    forget_in_indexes([vault, *PrivateServers(load_settings()).vaults()])
    scrub(conn, is_private_server=bool(LEDGER_NAME.fullmatch(conn.info.dbname)))


def _overdue(vault: Path, conn: Connection) -> tuple[list[str], dict[str, list[str]]]:
    """The conversations, and the things with their names."""
    things: dict[str, list[str]] = defaultdict(list)
    if not (hashes := set(read_decisions(vault).forgotten) - following.forgotten_hashes(conn)):
        return [], things
    for entity, name in following.entity_names(conn):
        if name_hash(name) in hashes:
            things[entity].append(name)
    ids = following.conversation_ids(conn)
    return [id for id in ids if conversation_hash(id) in hashes], things
