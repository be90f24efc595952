"""Takes a bundle into a vault, as one change. What the vault already has always stays."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from wikiwright.names import fold, stable_id
from wikiwright.okf import extras
from wikiwright.okf.bundle import Concept, read_bundle
from wikiwright.okf.joining import join
from wikiwright.okf.links import IMPORTED_FOLDER, Relinker
from wikiwright.okf.to_page import to_page
from wikiwright.vault.curate.forgetting import Target, drop_mentions
from wikiwright.vault.curate.removal import remove
from wikiwright.vault.markdown.file_names import free_title, safe_title, stem_key, stem_of
from wikiwright.vault.markdown.page import decode, parse_page
from wikiwright.vault.owner.watching import EntityNamed
from wikiwright.vault.record.forgotten import Forgotten, name_hash
from wikiwright.vault.record.former import file_claims, file_under_parent, own_claims, sheet_of
from wikiwright.vault.record.records import Record, record_of
from wikiwright.vault.record.stored import Imported, Sheet, digest, page_path
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import add_alias

_FORGOTTEN = "it is about something that you had forgotten"


@dataclass
class Report:
    """Each by its path in the bundle."""

    # The page that it became, or changed.
    added: dict[str, str] = field(default_factory=dict)
    updated: dict[str, str] = field(default_factory=dict)
    unchanged: list[str] = field(default_factory=list)
    # Why it was left out, or what else the owner should know.
    skipped: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)


class Import:
    def __init__(self, change: Change, folder: Path, entity_named: EntityNamed) -> None:
        store, decisions = change.store, change.store.decisions
        self.change, self.bundle = change, read_bundle(folder)
        self.report = Report(errors=self.bundle.errors)
        self._origin = stable_id("bundle", folder)
        self._entity_named = entity_named
        self._forgotten = Forgotten(set(decisions.forgotten), change.index)
        rejected = {id for id, review in decisions.reviews.items() if review.verdict == "rejected"}
        self._unwanted = Target(self._forgotten, statements=rejected)
        self._known_claims, self._known_sheets = set(store.claims), dict(store.sheets)
        # Earlier imports, by path and digest, and by path and bundle.
        self._earlier: dict[tuple[str, str], Sheet] = {}
        for record in store.sheets.values():
            if imported := record.imported:
                marks = (imported.digest, imported.bundle)
                self._earlier |= {(imported.path, mark): record for mark in marks}
        # Broken pages and folders have no card, but their names are taken.
        self._stems = {stem_key(path.stem) for path in (change.root / "articles").rglob("*")}
        self._places = {path: f"{IMPORTED_FOLDER}/{path}" for path in self.bundle.others}
        # The concepts that get a page of their own, and those that join an article.
        self._arrivals: dict[str, Record] = {}
        self._joiners: dict[str, Record] = {}
        self._entities: set[str] = set()
        self._sidecars = {p: c.sidecar for p, c in self.bundle.concepts.items() if c.sidecar}
        self._given = {s.record.entity: path for path, s in reversed(self._sidecars.items())}

    def carry_out(self) -> None:
        for concept in self.bundle.concepts.values():
            self._place(concept)
        # Every name is known before any page is read, so that links lead somewhere.
        for path, record in list(self._arrivals.items()):
            with self.bundle.reporting(path):
                self._put(self.bundle.concepts[path], self._arrivals.pop(path))
                self._arrivals[path] = record
        unwanted = {
            id
            for record in (*self._arrivals.values(), *self._joiners.values())
            for id, entry in record.claims.items()
            if self._forgotten.hashes or self._unwanted.statements
            if self._unwanted.covers(entry.claim, record.owner.wording.get(id))
        }
        change, store = self.change, self.change.store
        for record in self._arrivals.values():
            file_under_parent(store, record, store.claims.keys() - self._known_claims)
            change.announce(record.entity)
        for record in self._arrivals.values():
            self._leave_out(record, unwanted)
        for path, record in self._joiners.items():
            with self.bundle.reporting(path):
                self._join(self.bundle.concepts[path], record, unwanted)
        faults = change.write_what_can_be()
        for path, record in self._arrivals.items():
            self._settle_in(path, record.entity, faults.get(record.entity))
        change.settle()

        extras.add_source_pages(change, self.bundle, self._places, self._forgotten)
        self.report.skipped |= extras.add_other_files(change, self.bundle, self._forgotten)
        extras.add_reviews(change, self.bundle)

    def _place(self, concept: Concept) -> None:
        """Decides where a concept goes, if anywhere."""
        path, report = concept.path, self.report
        names = (concept.title, safe_title(concept.title))
        if not self._forgotten.hashes.isdisjoint(map(name_hash, names)):
            report.skipped[path] = _FORGOTTEN
        elif concept.sidecar:
            record = concept.sidecar.record.as_record()
            # Its links are written as from the top of `articles/`.
            record.folder = ""
            if self._given[record.entity] != path:
                report.errors[path] = "another concept has the same record beside it"
            elif home := self._home(self._known_sheets.get(record.entity)):
                self._joiners[path] = record
                self._lead_to(path, home)
            else:
                self._admit(concept, record)
        elif same := self._earlier.get((path, concept.digest)):
            self._lead_to(path, self._home(same) or same)
            if same.has_page or same.merged_into:
                report.unchanged.append(path)
            else:
                report.skipped[path] = "you have deleted its page"
        elif older := self._earlier.get((path, self._origin)):
            self._lead_to(path, self._home(older) or older)
            if older.imported and older.view.digest == older.imported.page_digest:
                self._arrivals[path] = self._new_record(concept, older.entity, older)
            else:
                report.skipped[path] = "it has changed, but so has its page, which stays as it is"
        else:
            self._admit(concept, self._new_record(concept, self._new_entity(concept)))

    def _new_record(self, concept: Concept, entity: str, older: Sheet | None = None) -> Record:
        title = safe_title(concept.title)
        sheet = (
            older.duplicate() if older else Sheet(entity=entity, title=title, stem=stem_of(title))
        )
        record = record_of(self.change.store, sheet, None)
        record.owner.made_page = True
        record.owner.properties = []
        record.imported = Imported(path=concept.path, bundle=self._origin, digest=concept.digest)
        return record

    def _new_entity(self, concept: Concept) -> str:
        """A thing that chats have raised, but that has no page yet, is this concept."""
        entity = self._entity_named(concept.title) or stable_id("page", fold(concept.title))
        while entity in self._entities or entity in self._given or entity in self._known_sheets:
            entity = stable_id(entity)
        return entity

    def _admit(self, concept: Concept, record: Record) -> None:
        index, name = self.change.index, record.title
        # As the owner's choice, a title stays whatever later chats call the thing. It also takes
        # the name in the ledger, which must not happen to another article's alias.
        record.owner.chose_title = index.named(name) is None
        if stem_key(record.stem) in self._stems or index.with_stem(record.stem):
            record.title = free_title(name, lambda stem: stem_key(stem) in self._stems)
            record.stem = stem_of(record.title)
            add_alias(record, name)
            self.report.notes[concept.path] = (
                f"its name was taken, so it is “{record.title}”; `wikiwright merge` joins the two"
            )
            record.owner.chose_title = True
        self._stems.add(stem_key(record.stem))
        self._arrivals[concept.path] = record
        self._lead_to(concept.path, record)

    def _lead_to(self, path: str, record: Sheet) -> None:
        self._places[path] = page_path(record.stem)
        self._entities.add(record.entity)

    def _home(self, sheet: Sheet | None) -> Sheet | None:
        return sheet and self._known_sheets.get(self.change.store.root(sheet.entity), sheet)

    def _text(self, concept: Concept, record: Record) -> str:
        # An exported article's links keep the stems that its record knows them by.
        places = self._places_by_record if concept.sidecar else self._places
        return to_page(concept, record, Relinker(places, concept.path, bool(concept.sidecar)))

    @cached_property
    def _places_by_record(self) -> dict[str, str]:
        return self._places | {p: page_path(s.record.stem) for p, s in self._sidecars.items()}

    def _put(self, concept: Concept, record: Record) -> None:
        text = self._text(concept, record)
        if record.imported and not concept.sidecar:
            record.imported.page_digest = digest(text.encode())
        parse_page(text)
        store = self.change.store
        self.change.set_text(record.entity, text)
        store.put_sheet(record.entity, sheet_of(record))
        # A claim may be here already under another name, after a split or an `unmerge`.
        file_claims(store, record, own_claims(record) - store.claims.keys(), record.entity)

    def _leave_out(self, record: Record, unwanted: set[str]) -> None:
        """As if the forgetting had come afterwards."""
        change, hashes = self.change, self._forgotten.hashes
        change.read(record.entity)
        remove(change, record.claims.keys() & unwanted & change.store.claims.keys())
        if hashes and record.claims:
            drop_mentions(change, self._forgotten, record.claims.keys(), {record.entity})
            with change.editing(record.entity) as sheet:
                sheet.aliases = [alias for alias in sheet.aliases if name_hash(alias) not in hashes]

    def _settle_in(self, path: str, entity: str, fault: str | None) -> None:
        change, report = self.change, self.report
        text = change.articles[entity].text
        if fault:
            report.errors[path] = fault
        elif text is None:
            report.skipped[path] = "all that it says is forgotten, or in the vault already"
        elif self._forgotten.hashes and self._forgotten.is_named_in(text):
            report.skipped[path] = "its text names something that you had forgotten"
        else:
            taken = report.updated if entity in self._known_sheets else report.added
            taken[path] = page_path(change.store.sheets[entity].place)
            self._keep_names_in_place(entity)
            return
        self._withdraw(entity, self._arrivals[path])

    def _keep_names_in_place(self, entity: str) -> None:
        """An alias that another article has too must go on routing there."""
        store, shared = self.change.store, self.change.index.named
        with store.editing(store.sheets[entity]) as sheet:
            own = (a for a in sheet.owner.aliases if (card := shared(a)) and card.entity == entity)
            sheet.owner.aliases = list(own)

    def _withdraw(self, entity: str, record: Record) -> None:
        change, content = self.change, self.change.articles[entity].content
        change.set_text(entity, None if content is None else decode(content))
        change.store.put_sheet(entity, self._known_sheets.get(entity))
        remove(change, own_claims(record) & change.store.claims.keys() - self._known_claims)

    def _join(self, concept: Concept, record: Record, unwanted: set[str]) -> None:
        home = self._home(self._known_sheets[record.entity])
        assert home
        text, report = self._text(concept, record), self.report
        joined = join(self.change, home.entity, record, text, self._known_claims, unwanted)
        if joined.has_other_text:
            report.notes[concept.path] = "only its cited statements can join the article you have"
        if joined.is_changed:
            report.updated[concept.path] = page_path(home.place)
        elif home.owner.unwanted:
            report.skipped[concept.path] = "you have deleted its page"
        else:
            report.unchanged.append(concept.path)
