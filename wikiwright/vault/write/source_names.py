"""What each conversation's page is called, while a change makes, renames and removes them."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.folders import visible_files
from wikiwright.vault.markdown.page import decode, with_source_links
from wikiwright.vault.markdown.source_links import source_stem
from wikiwright.vault.record.source_files import source_files
from wikiwright.vault.record.store import Store
from wikiwright.vault.write.durable import write_synced

_ID = re.compile(r"[A-Za-z0-9_-]+")


class SourceNames:
    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self.renamed: set[str] = set()
        self.forgotten: set[str] = set()
        # Those whose links have not been brought up to date yet.
        self.unsettled: set[str] = set()

    @cached_property
    def found(self) -> dict[str, list[str]]:
        return source_files(self._root)

    @cached_property
    def stems(self) -> dict[str, str]:
        """A conversation that no page cites has none, so its id stands for it."""
        return {id: stems[0] for id, stems in self.found.items() if stems[0] != id}

    def cite(self, cited: Collection[str]) -> dict[str, str]:
        """Returns every stem. A page has its chat's first day, and its newest claim's title."""
        store = self._store
        for id in cited:
            if id in store.unsaved_conversations or id not in self.stems:
                claims = [store.claims[claim].claim for claim in store.said_in(id)]
                days = (c.source.date.date().isoformat() for c in claims if c.source.date)
                title = max(claims, key=lambda claim: (claim.position, claim.id)).source.title
                if (stem := source_stem(id, min(days, default=None), title)) != self.stems.get(id):
                    self.stems[id] = stem
                    self._note(id)
        return self.stems

    def unname(self, conversation: str) -> None:
        if self.stems.pop(conversation, None):
            self._note(conversation)

    def forget(self, conversation: str) -> None:
        self.forgotten.add(conversation)
        self.stems.pop(conversation, None)
        self._note(conversation)

    def mend_other_notes(self, scratch: Path) -> None:
        """The owner's links from outside `articles/`, once the change has landed.

        A link to a page that has only gone for now, as during a `redo`, is left to wait for it.
        """
        moved = {id for id in self.renamed if id in self.found}
        stems = {id: there[0] for id, there in source_files(self._root).items()} if moved else {}
        moved &= stems.keys() | self.forgotten
        for place, fault in visible_files(self._root) if moved else ():
            if fault or place.startswith("articles/") or not place.endswith((".md", ".canvas")):
                continue
            with suppress(OSError, BrokenPageError):
                text = decode((path := self._root / place).read_bytes())
                if (
                    not moved.isdisjoint(_ID.findall(text))
                    and (mended := with_source_links(text, stems)) != text
                ):
                    write_synced(scratch, mended.encode())
                    scratch.chmod(path.stat().st_mode)
                    scratch.replace(path)

    def _note(self, conversation: str) -> None:
        self.renamed.add(conversation)
        self.unsettled.add(conversation)
