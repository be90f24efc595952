"""The vault's truth, in memory: each claim once, the decisions on it, and each subject's sheet."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wikiwright.domain.claims import Claim, Frozen
from wikiwright.vault.record.edits import Recheck, Reword
from wikiwright.vault.record.paths import (
    CLAIMS_FOLDER,
    SHEETS_FOLDER,
    claims_path,
    sheet_path,
    stored_files,
)
from wikiwright.vault.record.privacy import DECISIONS_PATH
from wikiwright.vault.record.stored import (
    Decisions,
    Sheet,
    Stored,
    View,
    read_decisions,
    read_stored,
)

# The conversation with which a decision waits, while its claim is still on the way.
_WAITING = ""


class Filed(Frozen):
    claim: Claim
    subject: str
    # On its subject's page. None leaves it to the layout.
    heading: str | None = None


class Offer(Frozen):
    """An infobox value that a claim gives a subject."""

    subject: str
    field: str
    value: str | bool


class OwnersWord(BaseModel):
    page: str | None = None
    heading: str | None = None
    # Markdown. A deleted sentence's is kept, so that it is known if it comes back.
    wording: str | None = None
    deleted: str | None = None
    # It was never true, and so outdates nothing.
    is_wrong: bool = False
    # They put it in History, or took it out.
    holds: bool | None = None


class Decided(BaseModel):
    """The decisions on one claim. The owner's outrank the model's."""

    moved_to: str | None = None
    # By page.
    headings: dict[str, str] = {}
    # The claims whose wording stands for it.
    repeats: list[str] = []
    # By later claim: until when it held.
    superseded: dict[str, datetime | None] = {}
    offers: list[Offer] = []
    # The librarian's sentence that opens with it.
    rewording: Reword | None = None
    check: Recheck | None = None
    owner: OwnersWord = OwnersWord()

    @property
    def others(self) -> tuple[str, ...]:
        """The claims that these decisions name."""
        return *self.repeats, *self.superseded, *(self.rewording.claims if self.rewording else ())


UNDECIDED = Decided()


class Conversation(Stored):
    """One file of `.wikiwright/claims/`."""

    claims: dict[str, Filed] = {}
    decided: dict[str, Decided] = {}


class Store:
    """A value is replaced, and never changed in place, so that each change can be taken back."""

    def __init__(self) -> None:
        self.claims: dict[str, Filed] = {}
        self.decided: dict[str, Decided] = {}
        self.sheets: dict[str, Sheet] = {}
        self.decisions = Decisions()
        # These two only grow: a stale entry costs one needless look.
        self._by_conversation: dict[str, set[str]] = defaultdict(set)
        self._naming: dict[str, set[str]] = defaultdict(set)
        # Those with a claim that has changed since the last save.
        self.unsaved_conversations: set[str] = set()
        self._log: list[tuple[dict[str, Any], str, Any]] = []
        # What has changed since the layout last looked. A sheet comes as it was then.
        self.unseen_claims: set[str] = set()
        self.unseen_sheets: dict[str, Sheet | None] = {}

    @classmethod
    def load(cls, vault: Path) -> "Store":
        store = cls.of(
            (read_stored(Conversation, path) for path in stored_files(vault, CLAIMS_FOLDER)),
            (read_stored(Sheet, path) for path in stored_files(vault, SHEETS_FOLDER)),
        )
        store.decisions = read_decisions(vault)
        return store

    @classmethod
    def of(
        cls, conversations: Iterable[Conversation | None], sheets: Iterable[Sheet | None] = ()
    ) -> "Store":
        store = cls()
        for conversation in filter(None, conversations):
            for id, filed in conversation.claims.items():
                store.put_claim(id, filed)
            for id, decided in conversation.decided.items():
                store.put_decided(id, decided)
        for sheet in filter(None, sheets):
            store.put_sheet(sheet.entity, sheet)
        store.saved()
        return store

    def on(self, claim: str) -> Decided:
        return self.decided.get(claim, UNDECIDED)

    def said_in(self, conversation: str) -> list[str]:
        return sorted(self._by_conversation.get(conversation, set()) & self.claims.keys())

    def naming(self, claim: str) -> list[str]:
        """The claims whose decisions name this one."""
        return sorted(id for id in self._naming.get(claim, ()) if claim in self.on(id).others)

    def root(self, entity: str) -> str:
        """The subject that it has been merged into. Two clones may have merged in a circle."""
        path = [entity]
        while (sheet := self.sheets.get(path[-1])) and (target := sheet.merged_into):
            if target in path:
                return min(path[path.index(target) :])
            path.append(target)
        return path[-1]

    def subject_of(self, claim: str) -> str:
        decided = self.on(claim)
        return self.root(decided.owner.page or decided.moved_to or self.claims[claim].subject)

    def is_withdrawn(self, claim: str) -> bool:
        """Whether its conversation is marked as not the user's. What they reworded stays."""
        filed = self.claims.get(claim)
        is_marked = filed is not None and is_withdrawn(filed.claim, self.decisions.disowned)
        return is_marked and self.on(claim).owner.wording is None

    def is_void(self, claim: str) -> bool:
        return self.on(claim).owner.is_wrong or self.is_withdrawn(claim)

    def is_outdated(self, claim: str) -> bool:
        decided = self.on(claim)
        if decided.owner.holds is not None:
            return not decided.owner.holds
        return not all(map(self.is_void, decided.superseded))

    def is_current(self, claim: str) -> bool:
        is_shown = self.on(claim).owner.deleted is None and not self.is_withdrawn(claim)
        return is_shown and not self.is_outdated(claim)

    def put_claim(self, id: str, filed: Filed | None) -> None:
        self._put(self.claims, id, filed)

    def put_decided(self, id: str, decided: Decided | None) -> None:
        self._put(self.decided, id, None if decided == UNDECIDED else decided)

    def put_sheet(self, entity: str, sheet: Sheet | None) -> None:
        self._put(self.sheets, entity, sheet)

    def put_decisions(self, decisions: Decisions) -> None:
        self._put(vars(self), "decisions", decisions)

    @contextmanager
    def deciding(self, claim: str) -> Iterator[Decided]:
        decided = self.on(claim).model_copy(deep=True)
        yield decided
        self.put_decided(claim, decided)

    @contextmanager
    def editing(self, sheet: Sheet) -> Iterator[Sheet]:
        """The copy shares the view, which is only ever replaced whole."""
        copy = sheet.model_copy(update={"view": View()}).model_copy(deep=True)
        copy.view = sheet.view
        yield copy
        self.put_sheet(copy.entity, copy)

    def amend_claim(self, id: str, **fields: object) -> None:
        """For what a newer import or `forget` changes in it: its chat's title, say."""
        filed = self.claims[id]
        self.put_claim(
            id, filed.model_copy(update={"claim": filed.claim.model_copy(update=fields)})
        )

    @property
    def mark(self) -> int:
        return len(self._log)

    def roll_back(self, mark: int = 0) -> None:
        while len(self._log) > mark:
            self._set(*self._log.pop())

    def saved(self) -> None:
        self._log.clear()
        self.unsaved_conversations.clear()

    def before(self, table: dict[str, Any]) -> dict[str, Any]:
        """The saved value of each key of the table that differs now. None where there was none."""
        first = {key: old for logged, key, old in reversed(self._log) if logged is table}
        return {key: old for key, old in sorted(first.items()) if old != table.get(key)}

    def unsaved_files(self) -> dict[str, bytes | None]:
        old_claims = self.before(self.claims)
        conversations = set()
        for id in {*old_claims, *self.before(self.decided)}:
            for filed in (self.claims.get(id), old_claims.get(id, self.claims.get(id))):
                conversations.add(filed.claim.source.id if filed else _WAITING)
        files = {claims_path(id): self._conversation(id) for id in sorted(conversations)}
        for entity in self.before(self.sheets):
            files[sheet_path(entity)] = sheet.dump() if (sheet := self.sheets.get(entity)) else None
        if "decisions" in self.before(vars(self)):
            files[DECISIONS_PATH] = self.decisions.dump()
        return files

    def _conversation(self, id: str) -> bytes | None:
        ids = self.said_in(id) if id else sorted(self.decided.keys() - self.claims.keys())
        claims = {id: self.claims[id] for id in ids if id in self.claims}
        decided = {id: self.decided[id] for id in ids if id in self.decided}
        return Conversation(claims=claims, decided=decided).dump() if ids else None

    def _put(self, table: dict[str, Any], key: str, value: object) -> None:
        if (old := table.get(key)) != value:
            self._log.append((table, key, old))
            self._set(table, key, value)

    def _set(self, table: dict[str, Any], key: str, value: Any) -> None:
        if table is self.sheets:
            self.unseen_sheets.setdefault(key, table.get(key))
        elif isinstance(value, Decisions):
            for conversation in value.disowned.keys() ^ self.decisions.disowned.keys():
                self.unseen_claims.update(self.said_in(conversation))
        else:
            self.unseen_claims.add(key)
        if isinstance(value, Filed):
            self._by_conversation[value.claim.source.id].add(key)
            self.unsaved_conversations.add(value.claim.source.id)
        for other in value.others if isinstance(value, Decided) else ():
            self._naming[other].add(key)
        if value is None:
            del table[key]
        else:
            table[key] = value


def is_withdrawn(claim: Claim, conversations: Container[str]) -> bool:
    """What was learned on a topic stays, and so does a draft that the owner promoted."""
    is_on_a_topic = claim.role != "user" and not (claim.tie or claim.note)
    is_doubted = not is_on_a_topic and claim.tier != "human-reviewed"
    return is_doubted and claim.source.id in conversations
