"""Which subject a name stands for, whether or not it has a page."""

from collections import defaultdict

from wikiwright.domain.pages import ABOUT_ME, ME
from wikiwright.names import fold, stable_id
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Sheet


class Names:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._bearers: dict[str, set[str]] = defaultdict(set)

    def follow(self, entity: str, old: Sheet | None, new: Sheet | None) -> None:
        for key in keys_of(old):
            self._bearers[key].discard(entity)
        for key in keys_of(new):
            self._bearers[key].add(entity)

    def subject(self, name: str) -> str:
        """For a name that nothing bears, the id that the ledger would give it."""
        key, store = fold(name), self._store

        def rank(entity: str) -> tuple[bool, bool, bool, str]:
            sheet = store.sheets[entity]
            is_bare = sheet.is_implied and not sheet.is_touched
            return is_bare, not sheet.owner.made_page, fold(sheet.title) != key, entity

        bearers = self._bearers.get(key)
        return store.root(min(bearers, key=rank) if bearers else stable_id("entity", key))


def keys_of(sheet: Sheet | None) -> set[str]:
    if sheet is None:
        return set()
    return set(map(fold, [*sheet.names, *([ABOUT_ME] if sheet.type.casefold() == ME else [])]))
