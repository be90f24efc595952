"""The layout of one subject: which of the claims that reach it stay, and where the others go.

A claim starts at its subject. If that has no page it goes on to its area, and from there to About
me. From a section that was split off it goes on to that section's page.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from wikiwright.domain.claims import Claim, order_of, time_order
from wikiwright.domain.pages import ABOUT_ME, AREA, ME, PERSONAL_LIFE, PageKind, page_kind
from wikiwright.vault.layout.dressing import dressed
from wikiwright.vault.layout.earning import area_earns, is_a_name, stands_empty, thing_earns
from wikiwright.vault.policy.meta_pages import Policy
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.records import kind_by_claims, record_of, section_of
from wikiwright.vault.record.sentences import fields_of, sentences_of
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Child, Laid, Placed, Sheet

Way = Literal["own", "guest", "folded", "split", "pointed"]


@dataclass(frozen=True)
class Arrival:
    way: Way = "own"
    # The subjects that it has passed. It is passed on to none of them again.
    via: tuple[str, ...] = ()
    # The name by which it came, which is the title of a page that has no other.
    name: str = ""


@dataclass
class Outcome:
    laid: Laid | None = None
    # By subject and claim.
    sent: dict[str, dict[str, Arrival]] = field(default_factory=dict)


@dataclass
class Subject:
    store: Store
    policy: Policy
    sheet: Sheet
    arrivals: Mapping[str, Arrival]
    # The claims of sections that became this page. One may have started here, and come back.
    handed: Mapping[str, Arrival]
    # The claims whose infobox values name it.
    reasons: Mapping[str, Arrival]
    kin: tuple[str, ...]
    # The subjects that it was split off.
    parents: tuple[str, ...]
    # These two note what the outcome depends on.
    named: Callable[[str], str]
    other: Callable[[str], Sheet | None]
    outcome: Outcome = field(default_factory=Outcome)

    def lay_out(self) -> Outcome:
        staying = dict(self.arrivals)
        is_unwanted = self.sheet.owner.unwanted
        is_pointed_at = bool(self.reasons) and not is_unwanted
        if is_unwanted:
            # The pages that were split off it outlive it.
            staying |= self.handed
            self._page(staying)
            self._pass_on({id: staying[id] for id in self._shown if not self._is_sent(id)})
        elif not (self._has_earned or is_pointed_at):
            self._pass_on(staying)
        staying |= self.handed
        is_showing = any(id in staying for id in self._shown)
        if not is_unwanted and (is_showing or is_pointed_at or self._stands_empty):
            self.outcome.laid = laid = self._page(staying)
            if self._has_earned:
                self._point(laid)
        return self.outcome

    @cached_property
    def _shown(self) -> dict[str, Claim]:
        """Not those that the owner deleted, nor one that says the same again."""
        store = self.store
        claims = {id: store.claims[id].claim for id in (*self.arrivals, *self.handed)}
        struck = {_words(c) for id, c in claims.items() if store.on(id).owner.deleted is not None}
        return {id: claim for id, claim in claims.items() if _words(claim) not in struck}

    def _come(self, *ways: Way) -> list[Claim]:
        come = (id for id, arrival in self.arrivals.items() if arrival.way in ways)
        return [self._shown[id] for id in come if id in self._shown]

    def _is_sent(self, claim: str) -> bool:
        return any(claim in sent for sent in self.outcome.sent.values())

    @property
    def _stands_empty(self) -> bool:
        return stands_empty(self.sheet, bool(self.arrivals or self.handed))

    @cached_property
    def _is_me(self) -> bool:
        return self.named(ABOUT_ME) == self.sheet.entity

    @cached_property
    def _is_a_thing(self) -> bool:
        """And no area, although claims may have come to it by that name."""
        sheet = self.sheet
        if sheet.type == AREA or not self._come("guest"):
            return sheet.type != AREA
        is_typed = sheet.type != "thing" or "type" in sheet.owner.properties
        return is_typed or thing_earns(self.store, self.policy, self._come("own"))

    @cached_property
    def _has_earned(self) -> bool:
        sheet, store = self.sheet, self.store
        is_pinned = any(store.on(claim.id).owner.page for claim in self._come("own"))
        # About me goes on showing the first sentences of an area that has outgrown it.
        is_split_off = any(parent != self.named(ABOUT_ME) for parent in self.parents)
        is_wanted = sheet.is_touched or is_pinned or is_split_off or sheet.children
        if self._is_me or is_wanted or self._stands_empty:
            return True
        if self._is_a_thing and thing_earns(store, self.policy, self._come("own", "folded")):
            return True
        is_gathering = not self._is_a_thing or self._come("guest")
        gathered = self._come("own", "guest", "folded")
        return bool(is_gathering) and area_earns(self.policy, sheet.title, gathered)

    def _pass_on(self, staying: dict[str, Arrival]) -> None:
        """A thing's claims keep together, so that its name leads to one place."""
        store, owner = self.store, self.sheet.owner
        first = min(self._come("own"), key=time_order, default=None)
        for id, arrival in list(staying.items()):
            claim = store.claims[id].claim
            area = (claim if owner.unwanted else first or claim).area or PERSONAL_LIFE
            hosts = [(store.root(owner.folded_into), "")] if owner.folded_into else []
            hosts += [(self.named(area), area)] if self._is_a_thing or owner.unwanted else []
            me = self.other(self.named(ABOUT_ME))
            hosts += [] if me and me.owner.unwanted else [(self.named(ABOUT_ME), ABOUT_ME)]
            for host, name in hosts:
                if self._can_go(arrival, host):
                    way: Way = "guest" if name else "folded"
                    self._send(id, host, replace(staying.pop(id), way=way, name=name))
                    break

    def _can_go(self, arrival: Arrival, subject: str) -> bool:
        self.other(subject)
        return subject not in (*arrival.via, self.sheet.entity)

    def _send(self, claim: str, subject: str, arrival: Arrival) -> None:
        onward = replace(arrival, via=(*arrival.via, self.sheet.entity))
        self.outcome.sent.setdefault(subject, {})[claim] = onward

    def _page(self, staying: dict[str, Arrival]) -> Laid:
        sheet, store = self.sheet, self.store
        type_name, kind = sheet.type, sheet.kind
        if "type" not in sheet.owner.properties and (self._is_me or not self._is_a_thing):
            type_name, kind = ME if self._is_me else AREA, "domain"
        claims = sorted((store.claims[id].claim for id in staying), key=order_of)
        page = kind_by_claims(page_kind(sheet.title, type_name, kind), sheet, claims)
        placed = {claim.id: self._place(claim, staying[claim.id], page) for claim in claims}

        main_articles = {}
        for child in (c for e in (sheet.entity, *self.kin) for c in self._children_of(e)):
            target = store.root(child.entity)
            it = self.other(target)
            heir = store.root(it.owner.folded_into) if it and it.owner.folded_into else None
            if it and it.owner.unwanted and heir not in (None, sheet.entity):
                self._split_off(child, target, placed, staying, may_sum_up=False)
            elif target != sheet.entity and not (it and it.owner.unwanted):
                self._split_off(child, target, placed, staying, not (it and it.is_private))
                shown = sheet.owner.renamed.get(section_of(child.heading), child.heading)
                main_articles[target] = shown
        if self.reasons and not any(id in self._shown for id in placed):
            reason = min((store.claims[id].claim for id in self.reasons), key=order_of)
            origin = self.reasons[reason.id].via[-1]
            placed[reason.id] = Placed(
                conversation=reason.source.id, heading=LEAD, came_from=origin, is_copy=True
            )
        dropped = sheet.owner.dropped_copies
        placed = {id: at for id, at in placed.items() if not (at.is_copy and id in dropped)}

        later = {by for id in placed for by in store.on(id).superseded}
        laid = Laid(
            placed=placed,
            void=tuple(sorted(filter(store.is_void, later))),
            kin=self.kin,
            type=type_name,
            kind=kind,
            is_pointed_at=bool(self.reasons),
            split_from=min(self.parents, default=None),
            main_articles=main_articles,
        )
        return dressed(store, self.policy, sheet.title, page, laid)

    def _children_of(self, entity: str) -> list[Child]:
        return sheet.children if (sheet := self.other(entity)) else []

    def _place(self, claim: Claim, arrival: Arrival, page: PageKind) -> Placed:
        filed, decided = self.store.claims[claim.id], self.store.on(claim.id)
        here, word = (self.sheet.entity, *self.kin), decided.owner
        choices = (
            word.heading if word.page in here else None,
            *(decided.headings.get(subject) for subject in here),
            filed.heading if filed.subject in here else None,
        )
        heading = next((choice for choice in choices if choice is not None), None)
        if heading is None:
            heading = self.policy.layout.headings_for(page, claim, self.sheet.title)[0]
        moved_from = None if filed.subject in here else filed.subject
        return Placed(
            conversation=claim.source.id,
            heading=heading,
            came_from=arrival.via[-1] if arrival.via else moved_from,
            merged_from=filed.subject if filed.subject in self.kin else None,
            is_guest=arrival.way == "guest",
        )

    def _split_off(
        self,
        child: Child,
        target: str,
        placed: dict[str, Placed],
        staying: Mapping[str, Arrival],
        may_sum_up: bool,
    ) -> None:
        store, listed, section = self.store, set(child.claims), section_of(child.heading)

        def belongs(id: str) -> bool:
            if not child.takes_section or section_of(placed[id].heading) != section:
                return id in listed
            return id in listed or not (store.on(id).owner.page or placed[id].merged_from)

        ids = [id for id in placed if not placed[id].is_copy and belongs(id)]
        current = [id for id in ids if id in self._shown and store.is_current(id)]
        for id in ids:
            # A guest may go back to the area that sent it.
            is_free = staying[id].way == "guest" or self._can_go(staying[id], target)
            if is_free and id not in current[: child.keeps]:
                self._send(id, target, replace(staying[id], way="split", name=""))
                left = placed.pop(id)
                if may_sum_up and child.has_summary and [id] == current[:1]:
                    copy = {"heading": child.heading, "is_copy": True, "came_from": None}
                    placed[id] = left.model_copy(update=copy)

    def _point(self, laid: Laid) -> None:
        """What a thing's infobox names has a page, so that a reader can follow the field."""
        offers = (offer for id in laid.placed for offer in self.store.on(id).offers)
        if self.sheet.is_private or not any(is_a_name(offer.value) for offer in offers):
            return
        record = record_of(self.store, self.sheet, laid)
        shown = fields_of(record, sentences_of(record)) if record.page_kind == "thing" else {}
        for value in (value for value in shown.values() if is_a_name(value.value)):
            name = str(value.value)
            if (target := self.named(name)) != self.sheet.entity:
                self._send(value.claims[0].id, target, Arrival("pointed", name=name))


def _words(claim: Claim) -> str:
    """Two notes may answer one question."""
    return claim.id if claim.note else claim.text.casefold()
