"""All that a writer keeps in memory: the store, its layout, and the index of what is written."""

from dataclasses import dataclass
from pathlib import Path

from wikiwright.vault.layout.flow import Flow
from wikiwright.vault.policy.meta_pages import Policy, parsed_policy, read_meta_pages
from wikiwright.vault.record.former import FormerRecord, add_former_records
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.paths import FORMER_FOLDER, stored_files
from wikiwright.vault.record.records import as_written
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import read_stored


@dataclass
class Contents:
    store: Store
    flow: Flow
    index: Index
    # The pages that don't show their layout, as after a change of policy.
    behind: set[str]

    @classmethod
    def load(cls, root: Path) -> "Contents":
        """The records of format 1 are taken in, as changes that are yet to be saved."""
        store, policy = Store.load(root), read_policy(root)
        formers = (read_stored(FormerRecord, path) for path in stored_files(root, FORMER_FOLDER))
        usual = [row.heading for row in policy.layout.rows]
        add_former_records(store, list(filter(None, formers)), usual)
        index = Index(as_written(store, sheet) for sheet in store.sheets.values())
        contents = cls(store, Flow(store, policy), index, set())
        contents.note_behind()
        return contents

    def note_behind(self) -> None:
        for entity in self.flow.take_due():
            sheet = self.store.sheets.get(entity)
            if self.flow.laid(entity) != (sheet.view.laid if sheet and sheet.has_page else None):
                self.behind.add(entity)
        self.flow.restarted.clear()


def read_policy(root: Path) -> Policy:
    return parsed_policy(frozenset(read_meta_pages(root).items()))
