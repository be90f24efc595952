"""The vault's only writer: turns edits, the owner's changes and their commands into commits."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import BaseFileLock, FileLock

from wikiwright.vault import owner
from wikiwright.vault.change import Change
from wikiwright.vault.edits import AddClaim, Edit, Split
from wikiwright.vault.errors import LEFT_ALONE, BrokenPageError, RefusedError
from wikiwright.vault.forgotten import Forgotten
from wikiwright.vault.gate import check_edit
from wikiwright.vault.index import Index
from wikiwright.vault.journal import Journal
from wikiwright.vault.record import (
    DECISIONS_PATH,
    Decisions,
    Record,
    page_path,
    read_decisions,
    read_records,
)
from wikiwright.vault.repository import Repository
from wikiwright.vault.splitting import split

logger = logging.getLogger(__name__)

_EDIT_TRAILER, _CREATOR_TRAILER = "Edit", "Created-By-Edit"
_TITLES_IN_SUBJECT = 3


@dataclass
class Outcome:
    # Entity -> its new record, or None if it has none any more.
    changed: dict[str, Record | None] = field(default_factory=dict)
    landed: list[str] = field(default_factory=list)
    # The edits that made a new page.
    creators: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def writer_lock(root: Path) -> BaseFileLock:
    """Whoever makes a Writer holds this. The system frees it when the holder dies."""
    return FileLock(Repository(root).work_dir / "committer.lock", thread_local=False)


class Writer:
    def __init__(self, root: Path) -> None:
        self.repository = Repository(root)
        self.root = self.repository.root
        self.head: str | None = None
        self.index = Index()
        self.decisions = Decisions()
        self.left_alone: dict[str, str] = {}
        self._journal = Journal(self.repository)
        self._watch = owner.Watch(self.root)

    def catch_up(self) -> None:
        """Finishes an interrupted commit, and rereads the records if anyone else committed."""
        self._journal.recover()
        head = self.repository.head()
        if head != self.head:
            self.index = Index(read_records(self.root))
            self.decisions = read_decisions(self.root)
            self.head = head

    def landed_since(self, commit: str) -> tuple[set[str], set[str]]:
        """The ids of the edits that landed after a commit, and of those that made a page."""
        landed, creators = (
            {unquote(id) for id in self.repository.trailers(commit, key)}
            for key in (_EDIT_TRAILER, _CREATOR_TRAILER)
        )
        return landed, creators

    @contextmanager
    def changing(self) -> Iterator[Change]:
        change = Change(self.root, self.index)
        try:
            yield change
        except BaseException:
            change.abandon()
            raise

    def commit(self, change: Change, subject: str, body: Sequence[str] = ()) -> Outcome:
        change.settle()
        if files := change.files():
            message = "\n\n".join([subject, *filter(None, body)]) + "\n"
            self.head = self._journal.land(self.head, files, message)
        if DECISIONS_PATH in files:
            self.decisions = read_decisions(self.root)
        return Outcome(change.changed())

    def land(self, edits: Sequence[Edit]) -> Outcome:
        """Lands the edits that pass the gate, as one commit."""
        with self.changing() as change:
            return self.commit_edits(change, "Update", edits, self.apply(change, edits))

    def apply(self, change: Change, edits: Sequence[Edit]) -> Outcome:
        """Works the edits into a change. They have landed once that is committed."""
        outcome = Outcome()
        forgotten = Forgotten(set(self.decisions.forgotten), self.index)
        by_entity: dict[str, list[Edit]] = {}
        splits = []
        for edit in edits:
            try:
                check_edit(edit)
            except RefusedError as error:
                outcome.refused[edit.id] = str(error)
                continue
            if not (wanted := forgotten.screen(edit)):
                outcome.landed.append(edit.id)
            elif _split_in(wanted):
                splits.append(wanted)
            else:
                by_entity.setdefault(self._home_of(change, edit.entity), []).append(wanted)
        # Splits go first, so that a section leaves whole.
        for edit in splits:
            self._apply(change, edit.entity, [edit], outcome)
        for entity, group in by_entity.items():
            self._apply(change, entity, group, outcome)
        return outcome

    def commit_edits(
        self, change: Change, verb: str, edits: Sequence[Edit], outcome: Outcome
    ) -> Outcome:
        subject = _subject(verb, list(change.changed().values()))
        outcome.changed = self.commit(change, subject, _body(edits, outcome)).changed
        return outcome

    def has_lost_a_page(self, edits: Sequence[Edit]) -> bool:
        """Whether an edit's page is not where it was, as after a rename by the owner."""
        cards = filter(None, (self.index.cards.get(edit.entity) for edit in edits))
        return not all((self.root / page_path(card.place)).exists() for card in cards)

    def take_in_owners_edits(
        self, entity_named: owner.EntityNamed = lambda name: None, quiet_seconds: float = 0
    ) -> Outcome:
        found = self._watch.differences(self.index, quiet_seconds)
        if found.edited:
            # What the owner has staged is theirs to commit.
            staged = self.repository.staged_paths()
            found.edited = {s: e for s, e in found.edited.items() if page_path(s) not in staged}
        with self.changing() as change:
            left_alone = {s: why for s, why in self.left_alone.items() if s in found.put_off}
            left_alone |= owner.take_in(change, found, entity_named)
            for place in left_alone.keys() - self.left_alone.keys():
                logger.warning("%s is left alone: %s", page_path(place), left_alone[place])
            change.extra[owner.REPORT_PATH] = owner.report(left_alone)
            records = list(change.changed().values())
            subject = _subject("Record the owner's edits to", records)
            outcome = self.commit(change, subject if records else "Report on pages left alone")
        self.left_alone = left_alone
        return outcome

    def _apply(self, change: Change, entity: str, edits: list[Edit], outcome: Outcome) -> None:
        try:
            if operation := _split_in(edits[0]):
                split(change, entity, operation)
            elif change.apply(entity, edits):
                outcome.creators.append(edits[0].id)
            outcome.landed += [edit.id for edit in edits]
            return
        except BrokenPageError as error:
            reason = f"{LEFT_ALONE}{error}"
        except RefusedError as error:
            reason = str(error)
        if len(edits) == 1:
            outcome.refused[edits[0].id] = reason
        else:
            for edit in edits:
                self._apply(change, entity, [edit], outcome)

    def _home_of(self, change: Change, entity: str) -> str:
        """An edit that was on its way during a merge follows the article."""
        while entity not in self.index.cards:
            record = change.record(entity)
            if record is None or record.merged_into is None:
                break
            entity = record.merged_into
        return entity


def _split_in(edit: Edit) -> Split | None:
    only = edit.operations[0] if len(edit.operations) == 1 else None
    return only if isinstance(only, Split) else None


def _subject(verb: str, records: Sequence[Record | None]) -> str:
    titles = [record.title for record in records if record]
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
