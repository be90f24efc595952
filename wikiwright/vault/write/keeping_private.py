"""Keeps a conversation private when what hid it goes: a page, or the commit with its mark."""

import json
from collections.abc import Collection
from pathlib import Path

from wikiwright.vault.record.forgotten import conversation_hash
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.privacy import KEPT_PATH, read_kept
from wikiwright.vault.record.store import Store
from wikiwright.vault.write.durable import write_synced


def mark_what_pages_hid(store: Store) -> None:
    """The conversations behind the private pages that the unsaved changes remove."""
    hidden = {
        id
        for entity, old in store.before(store.sheets).items()
        if old and old.has_page and old.is_private
        if not ((new := store.sheets.get(entity)) and (new.has_page or new.merged_into))
        for id in old.view.footnotes.values()
        if conversation_hash(id) not in store.decisions.forgotten
    }
    private = sorted(hidden.union(store.decisions.private))
    store.put_decisions(store.decisions.model_copy(update={"private": private}))


def keep_marks(
    root: Path, index: Index, marked: Collection[str], lifted: Collection[str]
) -> list[str]:
    """Brings the copy outside git's history up to date. Returns the private conversations."""
    kept = read_kept(root)
    private = sorted({*kept[0], *marked}.difference(lifted))
    cards = index.cards
    pages = {cards[entity].place: ids for entity, ids in index.private.items() if entity in cards}
    if (private, pages) != kept:
        unfinished = (root / KEPT_PATH).with_suffix(".new")
        write_synced(unfinished, json.dumps([private, pages]).encode())
        unfinished.replace(root / KEPT_PATH)
    return private
