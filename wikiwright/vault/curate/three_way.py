"""Carries the change between two versions of the store over to a third, for undo and for merges."""

from collections.abc import Collection
from typing import Any, TypeVar

from pydantic import BaseModel

from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Sheet

# These describe the file as it is now.
_OF_THE_FILE = {"view", "has_page", "title", "stem", "folder"}
_ABSENT: Any = object()
_Model = TypeVar("_Model", bound=BaseModel)


def carry_claims(old: Store, new: Store, store: Store, spare_edited: bool = False) -> set[str]:
    """Also the decisions on them, and the marks. Returns the claims that the change concerns."""
    ids = {*old.claims, *new.claims, *old.decided, *new.decided}
    ids = {id for id in ids if (old.claims.get(id), old.on(id)) != (new.claims.get(id), new.on(id))}
    for id in sorted(ids):
        if spare_edited and id not in new.claims and store.on(id).owner != old.on(id).owner:
            continue
        if store.claims.get(id) == old.claims.get(id):
            store.put_claim(id, new.claims.get(id))
        is_gone = id in old.claims and id not in store.claims
        store.put_decided(id, None if is_gone else _carried(old.on(id), new.on(id), store.on(id)))
    store.put_decisions(_carried(old.decisions, new.decisions, store.decisions))
    return ids


def carry_sheet(old: Sheet | None, new: Sheet | None, now: Sheet) -> Sheet:
    blank = Sheet(entity=now.entity, title=now.title, stem=now.stem)
    return _carried(old or blank, new or blank, now, _OF_THE_FILE)


def _carried(old: _Model, new: _Model, now: _Model, kept: Collection[str] = ()) -> _Model:
    fields = carried(*(each.model_dump(exclude=set(kept)) for each in (old, new, now)))
    return now.model_validate(fields | {name: getattr(now, name) for name in kept})


def carried(old: Any, new: Any, now: Any) -> Any:
    """`now`, with what changed between the other two. A list is a set. A clash keeps `now`."""
    if now == old:
        return new
    if old == new or now is _ABSENT:
        return now
    if isinstance(now, dict) and isinstance(new, dict) and isinstance(old, dict):
        values = {
            key: carried(*(side.get(key, _ABSENT) for side in (old, new, now))) for key in new | now
        }
        return {key: value for key, value in values.items() if value is not _ABSENT}
    if all(isinstance(side, list) for side in (old, new, now)):
        kept = [item for item in now if item in new or item not in old]
        return kept + [item for item in new if item not in old and item not in kept]
    return now
