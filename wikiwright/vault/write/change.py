"""A change to the vault, worked out in memory. Nothing is written until it is whole.

Its user changes the store. The pages then follow from the layout.
"""

import logging
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.markdown.file_names import stem_of
from wikiwright.vault.markdown.page import decode
from wikiwright.vault.record.records import Record, as_written, record_of
from wikiwright.vault.record.stored import Laid, Sheet, View, digest, page_path
from wikiwright.vault.write.calling import owners_name
from wikiwright.vault.write.contents import Contents, read_policy
from wikiwright.vault.write.gate import Baseline
from wikiwright.vault.write.naming import add_alias, title_for
from wikiwright.vault.write.normalizer import leave_as_written, normalize
from wikiwright.vault.write.reading_back import Frame, absorb
from wikiwright.vault.write.source_names import SourceNames
from wikiwright.vault.write.talk_pages import open_signals

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Article:
    text: str | None = None
    # The file, as the change found it.
    path: str | None = None
    content: bytes | None = None


@dataclass
class Draft:
    """The owner's part of a page, while a command revises it."""

    sheet: Sheet
    frame: Frame


def require_not_emptied(sheet: Sheet | None, place: str, content: bytes) -> None:
    """A crash or a sync tool does that far more often than an owner, who would delete the file."""
    if sheet and sheet.has_page and sheet.view.sentences and not content.strip(b"\0 \t\r\n"):
        raise BrokenPageError(
            f"it is empty. Bring it back with `git restore {shlex.quote(page_path(place))}`, "
            "or delete the file to delete the page"
        )


class Change:
    def __init__(self, root: Path, contents: Contents | None = None) -> None:
        self.root, self.contents = root, contents or Contents.load(root)
        self.store, self.flow = self.contents.store, self.contents.flow
        self.index, self.policy = self.contents.index, read_policy(root)
        self.flow.follow(self.policy)
        self.contents.note_behind()
        self.articles: dict[str, Article] = {}
        # Other files to write, or with None to delete.
        self.extra: dict[str, bytes | None] = {}
        # Files to commit as they are on disk, if the change leaves them alone.
        self.uncommitted: set[str] = set()
        self.sources = SourceNames(root, self.store)
        # The articles that were opened only to keep up with others.
        self.followers: set[str] = set()
        # The pages that could not be brought up to date.
        self.unwritten: set[str] = set()
        # The pages that have been read and not yet written.
        self._frames: dict[str, Frame] = {}
        self._stale: set[str] = set()
        self._replaced: list[tuple[str, Article | None]] = []
        self._owners_name = owners_name(root, self.contents)

    def record(self, entity: str) -> Record | None:
        """As the layout has it now."""
        if (sheet := self.flow.sheet(entity)) is None:
            return None
        record = record_of(self.store, sheet, laid := self.flow.laid(entity))
        record.has_page = laid is not None
        return record

    def written(self, entity: str) -> Record | None:
        return as_written(self.store, sheet) if (sheet := self.store.sheets.get(entity)) else None

    def editing(self, entity: str) -> AbstractContextManager[Sheet]:
        """Its page is read first, so that the owner's latest word on it counts."""
        self.read(entity)
        if (sheet := self.store.sheets.get(entity) or self.flow.sheet(entity)) is None:
            raise RefusedError("the article has no record")
        return self.store.editing(sheet)

    @contextmanager
    def revising(self, entity: str) -> Iterator[Draft]:
        frame = self.read(entity)
        with self.editing(entity) as sheet:
            yield Draft(sheet, frame)
            frame.is_revised, sheet.owner.has_text = True, bool(frame.owners_text)

    def open(self, entity: str, place: str | None = None) -> Article:
        """`place` says where the owner has put the page, if not where its sheet says."""
        if entity not in self.articles:
            sheet, article = self.store.sheets.get(entity), Article()
            if place := place or (sheet.place if sheet and sheet.has_page else None):
                content = self._read_page(path := page_path(place))
                require_not_emptied(sheet, place, content)
                article = Article(decode(content), path, content)
            self.put(entity, article)
        return self.articles[entity]

    def put(self, entity: str, article: Article) -> None:
        self._replaced.append((entity, self.articles.get(entity)))
        self._frames.pop(entity, None)
        self.articles[entity] = article

    def set_text(self, entity: str, text: str | None) -> None:
        """As if the owner had saved it so. The page is written at the end of the change."""
        self.put(entity, replace(self.open(entity), text=text))
        self._stale.add(entity)

    def remove_page(self, entity: str) -> None:
        """Without reading it. Its file may have gone already."""
        path = self.root / page_path(self.store.sheets[entity].place)
        if entity not in self.articles and not path.exists():
            self.put(entity, Article())
        self.set_text(entity, None)
        self._stale |= self.index.put_names(entity, None) | self.index.put_links(entity, [])

    def read(self, entity: str) -> Frame:
        """Takes in the owner's edits to a page, which will be written anew."""
        if entity not in self._frames:
            text, frame = self.open(entity).text, Frame()
            if text is not None and (sheet := self.store.sheets.get(entity)):
                # Of the layout it needs only the deleted sentences, which may have come back.
                is_as_written = digest(text.encode()) == sheet.view.digest
                laid = sheet.view.laid if is_as_written else self.flow.laid(entity)
                frame = absorb(self.store, record_of(self.store, sheet, laid), text, self.index)
            self._frames[entity] = frame
        return self._frames[entity]

    def announce(self, entity: str) -> None:
        """Makes a page's names known, before any page that may link to it is written."""
        self._stale |= self.index.put_names(entity, self.record(entity))

    def mark_stale(self, entities: Iterable[str]) -> None:
        self._stale.update(entities)

    def decide(self, **fields: object) -> None:
        self.store.put_decisions(self.store.decisions.model_copy(update=fields))

    @contextmanager
    def together(self) -> Iterator[None]:
        """If a page that the work changes can't be written, none of the work is kept."""
        self.write()
        mark, replaced = self.store.mark, len(self._replaced)
        try:
            yield
            self.write()
        except BaseException:
            self._roll_back(mark, replaced)
            raise

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Whatever the work does is taken back."""
        mark, replaced = self.store.mark, len(self._replaced)
        try:
            yield
        finally:
            self._roll_back(mark, replaced)

    def abandon(self) -> None:
        self._roll_back(0, 0)

    def write(self) -> None:
        """Writes the pages whose layout or text has changed. Raises if one can't be."""
        while due := self._read_due():
            self._name(due)
            for entity in due:
                self._write(entity)

    def write_what_can_be(self) -> dict[str, str]:
        """Returns the pages that stay as they are, with the reasons. The store moves on."""
        faults: dict[str, str] = {}
        while due := self._read_due(faults):
            self._name(due)
            for entity in due:
                try:
                    self._write(entity)
                except RefusedError as error:
                    faults[entity] = str(error)
                    self.index.reset(entity, self.written(entity))
        return faults

    def settle(self) -> None:
        """Also brings the links and See also of the neighbouring articles up to date."""
        self.write()
        faults: dict[str, str] = {}
        self._stale |= self.contents.behind - self.articles.keys() - self.unwritten
        self._owners_name = owners_name(self.root, self.contents)
        self._stale.update(
            entity
            for entity, sheet in self.store.sheets.items()
            if sheet.view.owners_name != self._owners_name and sheet.view.sentences
        )
        while self._stale or self._follow_sources():
            # In waves, so that a page which many link to is written once for them all.
            wave, self._stale = self._stale - faults.keys(), set()
            self.followers |= wave - self.articles.keys()
            for entity in sorted(wave):
                try:
                    self.read(entity)
                except BrokenPageError as error:
                    faults[entity] = str(error)
            faults |= self.write_what_can_be()
        for entity in faults.keys() - self.contents.behind - self.unwritten:
            logger.warning("Article %s was left as it is: %s", entity, faults[entity])
        self.unwritten |= faults.keys()

    def before(self) -> dict[str, Sheet | None]:
        """The sheets that the change has touched, as it found them."""
        return self.store.before(self.store.sheets)

    def changed(self) -> dict[str, Record | None]:
        return {entity: self.written(entity) for entity in self.before()}

    def _read_due(self, faults: dict[str, str] | None = None) -> list[str]:
        """Reading a page may bring decisions to light, which change other pages in turn."""
        read: set[str] = set(faults or ())
        while due := (self.flow.take_due() | self._frames.keys()) - read:
            read |= due
            for entity in sorted(due):
                try:
                    self.read(entity)
                except BrokenPageError as error:
                    if faults is None:
                        raise
                    faults[entity] = str(error)
        return sorted(read - set(faults or ()), key=self._turn_at_naming)

    def _turn_at_naming(self, entity: str) -> tuple[bool, bool, str]:
        """A page that goes, or is renamed, gives up its name before a new one takes it."""
        sheet = self.store.sheets.get(entity)
        return self.flow.laid(entity) is not None, not (sheet and sheet.has_page), entity

    def _name(self, due: list[str]) -> None:
        for entity in due:
            sheet, laid = self.flow.sheet(entity), self.flow.laid(entity)
            if sheet and laid is not None:
                with self.store.editing(sheet) as named:
                    self._give_title(named, laid, self._frames[entity])
            self.announce(entity)

    def _give_title(self, sheet: Sheet, laid: Laid, frame: Frame) -> None:
        if sheet.is_implied and not sheet.is_touched:
            sheet.title = title_for(sheet.entity, self.flow.titles[sheet.entity], self.index)
            sheet.stem = stem_of(sheet.title)
        if not sheet.has_page:
            # Its stem may have gone to another article in the meantime.
            name, sheet.title = sheet.title, title_for(sheet.entity, sheet.title, self.index)
            sheet.stem, sheet.has_page = stem_of(sheet.title), True
            add_alias(sheet, name)
        if laid.placed and not sheet.view.properties and frame.page.title:
            # The owner's own page now takes the vault's format, and its file's name as title.
            add_alias(sheet, frame.page.title)
        is_shown = (self.store.on(id).owner.deleted is None for id in laid.placed)
        sheet.owner.emptied &= bool(laid.placed) and not any(is_shown)

    def _write(self, entity: str) -> None:
        frame, record = self._frames.pop(entity), self.record(entity)
        self.flow.mark_written(entity)
        self._stale.discard(entity)
        if record is None or not record.has_page:
            self._take_down(entity)
            return
        record.signals = open_signals(record, self.index)
        try:
            text = self._text(record, frame)
        except (ValueError, LookupError, RecursionError) as error:
            # A page that trips the normalizer stays as it is, and must not stop the others.
            logger.exception("Normalizing article %s failed", entity)
            raise RefusedError(f"normalizing failed with {type(error).__name__}") from error
        self.put(entity, replace(self.articles[entity], text=text))
        with self.store.editing(self.store.sheets[entity]) as sheet:
            sheet.view, sheet.signals = record.view, record.signals
        for id, wording in record.owner.wording.items():
            # Its links may have been mended.
            with self.store.deciding(id) as decided:
                decided.owner.wording = wording
        self._stale |= self.index.put_contents(record)

    def _text(self, record: Record, frame: Frame) -> str:
        old = self.articles[record.entity].text
        record.owners_name = self._owners_name if record.claims else ""
        if record.is_owners_alone and old is not None and not frame.is_revised:
            return leave_as_written(record, frame, old, self.index, self.sources.stems)
        baseline = Baseline(record, frame)
        text = normalize(record, frame, self.index, self.sources.cite)
        baseline.check(record, text)
        return text

    def _take_down(self, entity: str) -> None:
        store, sheet = self.store, self.store.sheets.get(entity)
        self.put(entity, replace(self.articles[entity], text=None))
        if sheet and sheet.has_page:
            self._leave_forwarding(sheet)
            with store.editing(sheet) as gone:
                gone.has_page, gone.view, gone.signals = False, View(), []
        if sheet and sheet.is_implied and not (sheet.is_touched or sheet.merged_into):
            store.put_sheet(entity, None)
        self._stale |= self.index.put_links(entity, [])
        self.index.reset(entity, self.written(entity))

    def _leave_forwarding(self, gone: Sheet) -> None:
        """The owner's links to it lead on to the page that took most, which gains no alias."""
        homes = Counter(filter(None, map(self.flow.page_of, gone.view.sentences)))
        heir = max(sorted(homes), key=homes.__getitem__, default=gone.owner.folded_into)
        heir = self.store.root(gone.entity) if gone.merged_into else heir
        if heir and heir in self.store.sheets:
            with self.store.editing(self.store.sheets[heir]) as sheet:
                sheet.former_stems = sorted({*sheet.former_stems, gone.stem, *gone.former_stems})
            self.announce(heir)

    def _roll_back(self, mark: int, replaced: int) -> None:
        self._frames.clear()
        spoiled = {entity for entity, _ in self._replaced[replaced:]}
        while len(self._replaced) > replaced:
            entity, old = self._replaced.pop()
            self.articles.pop(entity)
            self.articles |= {entity: old} if old else {}
        self.store.roll_back(mark)
        self.flow.take_due()
        for entity in spoiled:
            self.index.put_names(entity, None)
        for entity in spoiled:
            self.index.reset(entity, self.written(entity))

    def _follow_sources(self) -> bool:
        """Marks the pages that link to a source page whose name has changed."""
        sheets = self.store.sheets
        for entity, old in self.before().items():
            for id in cited_by(old) - cited_by(sheets.get(entity)):
                if not any(id in cited_by(sheets.get(e)) for e in self.index.citers[id]):
                    self.sources.unname(id)
        moved, self.sources.unsettled = self.sources.unsettled, set()
        linking = [(entity, id) for id in moved for entity in self.index.citers[id]]
        linking += [
            (entity, id)
            for entity, targets in (self.index.wanted.items() if moved else ())
            for target in targets
            if (id := target.removeprefix("sources/").removesuffix(".md")) in moved
        ]
        for entity, id in linking:
            written, stem = self.articles.get(entity), self.sources.stems.get(id)
            if not (written and stem and stem in (written.text or "")):
                self._stale.add(entity)
        return bool(self._stale)

    def _read_page(self, path: str) -> bytes:
        file = self.root / path
        if file.is_symlink():
            raise BrokenPageError("it is a symbolic link")
        try:
            return file.read_bytes()
        except OSError as error:
            raise BrokenPageError(f"it can't be read: {error.strerror}") from None


def cited_by(sheet: Sheet | None) -> set[str]:
    return set(sheet.view.footnotes.values()) if sheet and sheet.has_page else set()
