"""The vault's only writer: turns edits, the owner's changes and their commands into commits."""

import fcntl
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote

from filelock import BaseFileLock, FileLock

from wikiwright.vault.errors import LEFT_ALONE, BrokenPageError, RefusedError
from wikiwright.vault.git.history import OWNERS, following_trailer
from wikiwright.vault.git.repository import Repository, require_in_place
from wikiwright.vault.owner import watching
from wikiwright.vault.record.edits import AddClaim, Edit, Split
from wikiwright.vault.record.forgotten import Forgotten
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.paths import FORMER_FOLDER, stored_files
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Decisions, page_path
from wikiwright.vault.wikify import front_pages
from wikiwright.vault.wikify.splitting import split
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.contents import Contents
from wikiwright.vault.write.files import files_of
from wikiwright.vault.write.gate import check_edit
from wikiwright.vault.write.journal import Journal
from wikiwright.vault.write.keeping_private import keep_marks, mark_what_pages_hid
from wikiwright.vault.write.operations import apply

logger = logging.getLogger(__name__)

_EDIT_TRAILER, _CREATOR_TRAILER = "Edit", "Created-By-Edit"
_TITLES_IN_SUBJECT = 3


@dataclass
class Outcome:
    # Entity -> its new record, or None if it has none any more.
    changed: dict[str, Record | None] = field(default_factory=dict)
    # The claims that are new or were decided on, and those that have gone.
    claims: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    landed: list[str] = field(default_factory=list)
    # The edits that made a new page.
    creators: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def writer_lock(root: Path) -> BaseFileLock:
    """Whoever makes a Writer holds this. The system frees it when the holder dies."""
    require_in_place(root)
    return FileLock(Repository(root).work_dir / "committer.lock", thread_local=False)


@contextmanager
def held_still(root: Path) -> Iterator[None]:
    """Keeps a running committer between two of its steps."""
    folder = Repository(root).work_dir
    folder.mkdir(exist_ok=True)
    with _locked(folder / "queue.lock"), _locked(folder / "turn.lock"):
        yield


def _locked(path: Path) -> IO[str]:
    """Held until it is closed. A FileLock would make the folders of a vault that has gone."""
    file = path.open("a")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


class Writer:
    def __init__(self, root: Path) -> None:
        self.repository = Repository(root)
        self.root = self.repository.root
        self.head: str | None = None
        self._contents: Contents | None = None
        self.left_alone: dict[str, str] = {}
        self._journal = Journal(self.repository)
        self._watch = watching.Watch(self.root)

    @property
    def contents(self) -> Contents:
        assert self._contents, "catch_up comes first"
        return self._contents

    @property
    def store(self) -> Store:
        return self.contents.store

    @property
    def index(self) -> Index:
        return self.contents.index

    @property
    def decisions(self) -> Decisions:
        return self.store.decisions

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One step's hold on the vault. Whoever waits in `held_still` has the next."""
        folder = self.repository.work_dir
        with _locked(folder / "queue.lock"):
            held = _locked(folder / "turn.lock")
        with held:
            yield

    def recover(self) -> None:
        """Finishes an interrupted commit. Raises while the files are halfway through a merge."""
        self.repository.require_no_merge()
        self._journal.recover()

    def catch_up(self) -> None:
        """Rereads the store if anyone else committed."""
        self.recover()
        if self.repository.head() != self.head:
            self.reread()

    def reread(self) -> None:
        head = self.repository.head()
        self._contents, self.head = Contents.load(self.root), head
        self.keep_marks()
        if stored_files(self.root, FORMER_FOLDER):
            self._upgrade()

    def _upgrade(self) -> None:
        """Saves what `Contents` has made of format 1, and writes each page in today's way."""
        # If it fails, the next `catch_up` starts again.
        head, self.head = self.head, None
        change = Change(self.root, self.contents)
        change.mark_stale(self.index.cards)
        change.settle()
        self.head = self._journal.land(head, files_of(change), "Upgrade the vault to format 2\n")
        self._landed(change)

    def keep_marks(self, lifted: Collection[str] = ()) -> None:
        """A conversation stays private until the owner lifts its mark, whatever git does."""
        self.decisions.private = keep_marks(self.root, self.index, self.decisions.private, lifted)

    def landed_since(self, commit: str | None) -> tuple[set[str], set[str]]:
        """The ids of the edits that landed after a commit, and of those that made a page."""
        landed, creators = (
            {unquote(id) for id in self.repository.trailers(commit, key)}
            for key in (_EDIT_TRAILER, _CREATOR_TRAILER)
        )
        return landed, creators

    @contextmanager
    def changing(self) -> Iterator[Change]:
        change = Change(self.root, self.contents)
        try:
            yield change
        except BaseException:
            change.abandon()
            raise

    def commit(
        self, change: Change, subject: str, body: Sequence[str] = (), is_patch: bool = False
    ) -> Outcome:
        """Patches leave the front pages to the pass that follows, so each can be reverted."""
        store = self.store
        change.settle()
        mark_what_pages_hid(store)
        if subject.startswith(OWNERS):
            following = sorted(change.followers & change.before().keys())
            body = [*body, "\n".join(map(following_trailer, following))]
        if not is_patch and store.mark:
            front_pages.refresh(change)
        ids = {*self.contents.flow.restarted, *store.before(store.claims)}
        removed = store.before(store.claims).keys() - store.claims.keys()
        outcome = Outcome(change.changed(), ids & store.claims.keys(), removed)
        if files := files_of(change):
            message = "\n\n".join([subject, *filter(None, body)]) + "\n"
            self.head = self._journal.land(self.head, files, message)
        self._landed(change, bool(files))
        return outcome

    def _landed(self, change: Change, has_written: bool = True) -> None:
        self.store.saved()
        self.contents.behind = change.unwritten
        if has_written:
            change.sources.mend_other_notes(self.repository.work_dir / "note")
            self.keep_marks()

    def land(self, edits: Sequence[Edit]) -> Outcome:
        """Lands the edits that pass the gate, as one commit."""
        with self.changing() as change:
            return self.commit_edits(change, "Update", edits, self.apply(change, edits), True)

    def apply(self, change: Change, edits: Sequence[Edit]) -> Outcome:
        """Works the edits into a change. They have landed once that is committed."""
        outcome = Outcome()
        forgotten = Forgotten(set(self.decisions.forgotten), self.index)
        wanted = []
        for edit in edits:
            try:
                check_edit(edit)
            except RefusedError as error:
                outcome.refused[edit.id] = str(error)
                continue
            if screened := forgotten.screen(edit):
                wanted.append(screened)
            else:
                outcome.landed.append(edit.id)
        pages = set(self.index.cards) if wanted else set()
        # Splits go first, so that a section leaves whole.
        for edit in filter(_split_in, wanted):
            self._apply(change, [edit], outcome)
        self._apply(change, [edit for edit in wanted if not _split_in(edit)], outcome)
        for edit in (edit for edit in wanted if edit.id not in outcome.refused):
            ids = (op.claim.id for op in edit.operations if isinstance(op, AddClaim))
            if made := set(filter(None, map(change.flow.page_of, ids))) - pages:
                outcome.creators.append(edit.id)
                pages |= made
        return outcome

    def commit_edits(
        self,
        change: Change,
        verb: str,
        edits: Sequence[Edit],
        outcome: Outcome,
        is_patch: bool = False,
    ) -> Outcome:
        subject = _subject(verb, list(change.changed().values()))
        done = self.commit(change, subject, _body(edits, outcome), is_patch)
        outcome.changed, outcome.claims, outcome.removed = done.changed, done.claims, done.removed
        return outcome

    def take_in_owners_edits(
        self, entity_named: watching.EntityNamed = lambda name: None, quiet_seconds: float = 0
    ) -> Outcome:
        found = self._watch.differences(self.index, quiet_seconds)
        if found.edited:
            # What the owner has staged is theirs to commit.
            staged = self.repository.staged_paths()
            found.edited = {s: e for s, e in found.edited.items() if page_path(s) not in staged}
        with self.changing() as change:
            left_alone = {s: why for s, why in self.left_alone.items() if s in found.put_off}
            left_alone |= watching.take_in(change, found, entity_named)
            for place in left_alone.keys() - self.left_alone.keys():
                logger.warning("%s is left alone: %s", page_path(place), left_alone[place])
            change.extra[watching.REPORT_PATH] = watching.report(left_alone)
            if not change.before():
                return self._follow_policy(change, left_alone)
            subject = _subject(f"{OWNERS} edits to", list(change.changed().values()))
            outcome = self.commit(change, subject)
        self.left_alone = left_alone
        return outcome

    def _follow_policy(self, change: Change, left_alone: dict[str, str]) -> Outcome:
        change.settle()
        subject = "Lay the pages out again" if change.before() else "Report on pages left alone"
        self.left_alone = left_alone
        return self.commit(change, subject)

    def _apply(self, change: Change, edits: Sequence[Edit], outcome: Outcome) -> None:
        """All at once, or else in halves until the ones at fault are found."""
        by_entity: dict[str, list[Edit]] = {}
        for edit in edits:
            by_entity.setdefault(self.store.root(edit.entity), []).append(edit)
        try:
            with change.together():
                for entity, group in by_entity.items():
                    if operation := _split_in(group[0]):
                        split(change, entity, operation)
                    else:
                        apply(change, entity, group)
            outcome.landed += [edit.id for edit in edits]
            return
        except BrokenPageError as error:
            reason = f"{LEFT_ALONE}{error}"
        except RefusedError as error:
            reason = str(error)
        if len(edits) == 1:
            outcome.refused[edits[0].id] = reason
        for half in (edits[: len(edits) // 2], edits[len(edits) // 2 :]) if edits[1:] else ():
            self._apply(change, half, outcome)


def _split_in(edit: Edit) -> Split | None:
    only = edit.operations[0] if len(edit.operations) == 1 else None
    return only if isinstance(only, Split) else None


def _subject(verb: str, records: Sequence[Record | None]) -> str:
    titles = [record.title for record in records if record and record.has_page]
    titles = titles or [record.title for record in records if record]
    if 0 < len(titles) <= _TITLES_IN_SUBJECT:
        return f"{verb} {', '.join(titles)}"
    return f"{verb} {len(titles)} articles"


def _body(edits: Sequence[Edit], outcome: Outcome) -> list[str]:
    landed = set(outcome.landed)
    conversations = {
        operation.claim.source.id
        for edit in edits
        if edit.id in landed
        for operation in edit.operations
        if isinstance(operation, AddClaim)
    }
    trailers = [
        *(f"Conversation: {id}" for id in sorted(conversations)),
        *(f"{_EDIT_TRAILER}: {quote(id, safe=':')}" for id in outcome.landed),
        *(f"{_CREATOR_TRAILER}: {quote(id, safe=':')}" for id in outcome.creators),
    ]
    return ["\n".join(trailers)]
