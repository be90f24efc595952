"""Keeps every subject's layout, and works out again only those that a change reaches."""

from collections import defaultdict
from collections.abc import Iterator

from wikiwright.names import fold
from wikiwright.vault.layout.naming import Names, keys_of
from wikiwright.vault.layout.rules import Arrival, Outcome, Subject
from wikiwright.vault.markdown.file_names import safe_title, stem_of
from wikiwright.vault.policy.meta_pages import Policy
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Laid, Sheet

_START = ""  # the sender of a claim that is at its own subject
# What was written, and where, has no bearing on a layout.
_OF_THE_FILE = {"view", "has_page", "stem", "former_stems", "signals"}


class Flow:
    def __init__(self, store: Store, policy: Policy) -> None:
        self.store, self.policy = store, policy
        self.names = Names(store)
        self._start: dict[str, str] = {}
        # By subject, sender and claim.
        self._arrivals: dict[str, dict[str, dict[str, Arrival]]] = defaultdict(dict)
        self._outcomes: dict[str, Outcome] = {}
        self._sheets: dict[str, Sheet] = {}
        # By subject, the name by which claims came to it.
        self.titles: dict[str, str] = {}
        # These only grow. By id or name: the subjects that looked it up, merge into it or split it.
        self._readers: dict[str, set[str]] = defaultdict(set)
        self._relatives: dict[str, set[str]] = defaultdict(set)
        self._unsettled: set[str] = set()
        # The subjects whose page may have to be written, and the claims that have another subject.
        self._due: set[str] = set()
        self.restarted: set[str] = set()
        store.unseen_claims.update(store.claims)
        store.unseen_sheets = dict.fromkeys(store.sheets)

    def follow(self, policy: Policy) -> None:
        if policy != self.policy:
            self.policy = policy
            self._unsettled.update(self._outcomes)

    def laid(self, entity: str) -> Laid | None:
        """None for a subject that has no page."""
        self.settle()
        return outcome.laid if (outcome := self._outcomes.get(entity)) else None

    def sheet(self, entity: str) -> Sheet | None:
        """One is made up for a subject that only the layout knows of."""
        self.settle()
        return self.store.sheets.get(entity) or self._sheets.get(entity)

    def page_of(self, claim: str) -> str | None:
        self.settle()
        for subject in self._reached_by(claim):
            laid = self._outcomes[subject].laid
            if laid and claim in laid.placed and not laid.placed[claim].is_copy:
                return subject
        return None

    def mark_written(self, entity: str) -> None:
        self._due.discard(entity)

    def take_due(self) -> set[str]:
        self.settle()
        due, self._due = self._due, set()
        return due

    def settle(self) -> None:
        store = self.store
        if not (store.unseen_claims or store.unseen_sheets or self._unsettled):
            return
        sheets, store.unseen_sheets = store.unseen_sheets, {}
        changed, store.unseen_claims = store.unseen_claims, set()
        for entity, old in sheets.items():
            changed |= self._see_sheet(entity, old)
        changed.update(*map(store.naming, changed))
        for claim in changed:
            self._see_claim(claim)
        while self._unsettled:
            # In waves, so that a page which gathers from many is laid out once for them all.
            wave, self._unsettled = self._unsettled, set()
            for entity in sorted(wave):
                self._unsettled.discard(entity)
                self._lay_out(entity)

    def _see_sheet(self, entity: str, old: Sheet | None) -> set[str]:
        """Returns the claims that a merge may have given another subject."""
        new = self.store.sheets.get(entity)
        if old and new and _decided(old) == _decided(new):
            return set()
        self.names.follow(entity, old, new)
        related = {other for sheet in (old, new) for other in _related(sheet)}
        for other in related:
            self._relatives[other].add(entity)
        roots = {self.store.root(each) for each in (entity, *related)}
        self._due.add(entity)
        self._unsettled |= {entity, *roots}
        if _seen_by_others(old) != _seen_by_others(new):
            for key in {entity, *keys_of(old), *keys_of(new)}:
                self._unsettled |= self._readers.get(key, set())
        if ((old and old.merged_into) or None) == ((new and new.merged_into) or None):
            return set()
        for subject in roots:
            self._unsettled |= self._readers.get(subject, set())
        return {id for at in (entity, *roots) for id in self._arrivals[at].get(_START, ())}

    def _see_claim(self, claim: str) -> None:
        store, reached = self.store, list(self._reached_by(claim))
        self._unsettled.update(reached)
        self._due.update(reached)
        is_shown = claim in store.claims and not store.is_withdrawn(claim)
        old, new = self._start.pop(claim, None), store.subject_of(claim) if is_shown else None
        if old:
            del self._arrivals[old][_START][claim]
        if new:
            self._start[claim] = new
            name = store.claims[claim].claim.subject
            self._arrivals[new].setdefault(_START, {})[claim] = Arrival(name=name)
            self._unsettled.add(new)
        self.restarted.add(claim)

    def _reached_by(self, claim: str) -> Iterator[str]:
        waiting, seen = [self._start[claim]] if claim in self._start else [], set()
        while waiting:
            if (subject := waiting.pop()) not in seen and subject in self._outcomes:
                seen.add(subject)
                yield subject
                waiting += [to for to, ids in self._outcomes[subject].sent.items() if claim in ids]

    def _lay_out(self, entity: str) -> None:
        store, old = self.store, self._outcomes.get(entity, Outcome())
        arrivals: dict[str, Arrival] = {}
        handed: dict[str, Arrival] = {}
        reasons: dict[str, Arrival] = {}
        by_way = {"split": handed, "pointed": reasons}
        for _, sent in sorted(self._arrivals[entity].items()):
            # A sender that is yet to be laid out may still offer a claim that has gone.
            for id in sent.keys() & self._start.keys():
                by_way.get(sent[id].way, arrivals)[id] = sent[id]

        def named(name: str) -> str:
            self._readers[fold(name)].add(entity)
            return self.names.subject(name)

        def other(subject: str) -> Sheet | None:
            self._readers[subject].add(entity)
            return store.sheets.get(subject)

        names = (arrival.name for arrival in (*arrivals.values(), *reasons.values()))
        title = safe_title(min(filter(None, names), default=""))
        self._sheets.pop(entity, None)
        self.titles[entity] = title
        if not (sheet := store.sheets.get(entity)) and (arrivals or handed or reasons):
            sheet = self._sheets[entity] = Sheet(
                entity=entity, title=title, stem=stem_of(title), has_page=False, is_implied=True
            )
        new = Outcome()
        if sheet and store.root(entity) == entity:
            kin = self._kin(entity)
            family = kin, self._parents(entity, kin)
            subject = Subject(
                store, self.policy, sheet, arrivals, handed, reasons, *family, named, other
            )
            new = subject.lay_out()
        self._outcomes[entity] = new
        if new.laid != old.laid or (sheet and sheet.is_implied and sheet.title != title):
            self._due.add(entity)
        for target in old.sent.keys() | new.sent.keys():
            if (sent := new.sent.get(target, {})) != old.sent.get(target, {}):
                self._arrivals[target][entity] = sent
                self._unsettled.add(target)

    def _kin(self, entity: str) -> tuple[str, ...]:
        found = [entity]
        for subject in found:
            for other in self._relatives.get(subject, set()).difference(found):
                if (sheet := self.store.sheets.get(other)) and sheet.merged_into == subject:
                    found.append(other)
        return tuple(sorted(found[1:]))

    def _parents(self, entity: str, kin: tuple[str, ...]) -> tuple[str, ...]:
        store, own = self.store, {entity, *kin}
        sheets = (store.sheets.get(o) for each in own for o in self._relatives.get(each, ()))
        parents = (s for s in sheets if s and any(child.entity in own for child in s.children))
        return tuple(sorted({store.root(sheet.entity) for sheet in parents} - {entity}))


def _decided(sheet: Sheet) -> dict[str, object]:
    return {name: value for name, value in vars(sheet).items() if name not in _OF_THE_FILE}


def _related(sheet: Sheet | None) -> list[str]:
    if sheet is None:
        return []
    return [*filter(None, [sheet.merged_into]), *(child.entity for child in sheet.children)]


def _seen_by_others(sheet: Sheet | None) -> object:
    if sheet is None:
        return None
    rank = sheet.title, sheet.is_implied and not sheet.is_touched, sheet.owner.made_page
    fate = sheet.merged_into, sheet.owner.unwanted, sheet.is_private, sheet.children
    return keys_of(sheet), rank, fate
