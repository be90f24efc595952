"""`forget`: takes a conversation or a thing out of the claims, the decisions and the names."""

from collections.abc import Collection, Set
from dataclasses import dataclass, field

from wikiwright.domain.claims import Claim, order_of
from wikiwright.domain.pages import PERSONAL_LIFE
from wikiwright.names import fold
from wikiwright.vault.curate.removal import pages_of, remove
from wikiwright.vault.record.forgotten import Forgotten, name_hash
from wikiwright.vault.record.privacy import PRIVATE, Privacy
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Child, Sheet, View
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.naming import retitle
from wikiwright.vault.write.talk_pages import LOOSE_ENDS_PATH, loose_ends

_PLAIN_HEADING = "Other"


@dataclass(frozen=True)
class Target:
    """What to forget."""

    forgotten: Forgotten
    # A thing, whose whole article goes, and the statements that were filed under it.
    entity: str | None = None
    statements: Set[str] = frozenset()
    # Folded names that only the conversation used, and ones that others used too.
    lone_names: Set[str] = frozenset()
    shared_names: Set[str] = frozenset()
    # Set if it is a conversation alone, so that no text need be searched for a name.
    conversation: str | None = None

    def covers(self, claim: Claim, wording: str | None) -> bool:
        return (
            claim.statement in self.statements
            or name_hash(claim.subject) in self.forgotten.hashes
            or self.forgotten.covers(claim)
            or self.forgotten.is_named_in(wording or "")
        )

    def claims_in(self, change: Change) -> list[str]:
        store = change.store
        if self.conversation:
            return store.said_in(self.conversation)
        return [
            id
            for id, filed in sorted(store.claims.items())
            if self.covers(filed.claim, store.on(id).owner.wording)
            or (self.entity and self.entity in (store.subject_of(id), change.flow.page_of(id)))
        ]


@dataclass
class Removed:
    claims: list[Claim] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def forget(change: Change, target: Target) -> Removed:
    store = change.store
    # Judged before anything changes, while the index still knows every longer name.
    ids = target.claims_in(change)
    affected = {*pages_of(change, ids), *map(store.subject_of, ids)}
    affected |= {store.claims[id].subject for id in ids}
    affected |= {e for e, s in store.sheets.items() if target.lone_names & {*map(fold, s.names)}}
    gone = [entity for entity in store.sheets if store.root(entity) == target.entity]

    removed = Removed(remove(change, ids))
    if target.entity:
        drop_mentions(change, target.forgotten, {*store.claims, *store.decided}, {*store.sheets})
    for entity in gone:
        if store.sheets[entity].has_page:
            change.remove_page(entity)
        store.put_sheet(entity, None)
    for entity in sorted(affected & store.sheets.keys()):
        removed.names |= _clear_sheet(change, entity, removed.claims, target)
    if target.conversation:
        change.sources.forget(target.conversation)

    # The old stems were needed until now, to mend the links to them.
    change.settle()
    subjects = {filed.subject for filed in store.claims.values()}
    subjects.update(
        *((each.owner.page or "", each.moved_to or "") for each in store.decided.values())
    )
    roots = set(map(store.root, subjects))
    for entity in sorted(affected & store.sheets.keys() - subjects):
        if (sheet := store.sheets.get(entity)) is None:
            continue
        kin = [other for other in store.sheets.values() if other.merged_into == entity]
        if not sheet.has_page and (sheet.merged_into or entity not in roots):
            removed.names |= set(sheet.names)
            store.put_sheet(entity, None)
            for other in kin:
                heir = sheet.merged_into and other.model_copy(
                    update={"merged_into": sheet.merged_into}
                )
                removed.names |= set() if heir else set(other.names)
                store.put_sheet(other.entity, heir or None)
    _drop_ways_to_the_gone(change, set(map(fold, removed.names)), target.forgotten)
    change.settle()
    if (change.root / LOOSE_ENDS_PATH).exists():
        change.extra[LOOSE_ENDS_PATH] = loose_ends(change.root, change.index).page
    return removed


def drop_mentions(change: Change, forgotten: Forgotten, ids: Set[str], entities: Set[str]) -> None:
    """From claims that stay, from the decisions on them, and from sheets."""
    store, is_named_in = change.store, forgotten.is_named_in

    def plain(heading: str) -> str:
        return _PLAIN_HEADING if is_named_in(heading) else heading

    for id in sorted(ids & store.claims.keys()):
        filed = store.claims[id]
        claim = forgotten.retitled(filed.claim)
        if is_named_in(claim.area):
            claim = claim.model_copy(update={"area": PERSONAL_LIFE})
        heading = filed.heading and plain(filed.heading)
        store.put_claim(id, filed.model_copy(update={"claim": claim, "heading": heading}))
    for id in sorted(ids & store.decided.keys()):
        with store.deciding(id) as decided:
            decided.offers = [o for o in decided.offers if not is_named_in(str(o.value))]
            decided.headings = {page: plain(h) for page, h in decided.headings.items()}
    for entity in sorted(entities & store.sheets.keys()):
        with store.editing(stored := store.sheets[entity]) as sheet:
            owner = sheet.owner
            owner.dropped_values = [v for v in owner.dropped_values if not is_named_in(str(v[1]))]
            owner.dropped_aliases = [
                alias for alias in owner.dropped_aliases if name_hash(alias) not in forgotten.hashes
            ]
            sheet.signals = [s for s in sheet.signals if not is_named_in(f"{s.heading}: {s.title}")]
            for child in sheet.children:
                child.heading = plain(child.heading)
            if not sheet.has_page and is_named_in(str(sheet.view.properties)):
                sheet.view = View()
        change.mark_stale([entity] if store.sheets[entity] != stored else [])


def _clear_sheet(change: Change, entity: str, gone: Collection[Claim], target: Target) -> set[str]:
    """Returns the names that only the forgotten conversation gave it."""
    store, record = change.store, change.record(entity)
    shown = [entry.claim for entry in record.claims.values()] if record else []
    own = (filed.claim for id, filed in store.claims.items() if store.subject_of(id) == entity)
    claims = sorted({*shown, *own}, key=order_of)
    with change.editing(entity) as sheet:
        sheet.view = sheet.view if sheet.has_page else View()
        if not claims and _hides_nothing(change, sheet):
            change.read(entity).page.properties.remove(PRIVATE)
            sheet.owner.properties = []
        if target.entity:
            return set()
        said = " ".join(text for claim in claims for text in claim.texts).casefold()
        lone = (target.lone_names | {fold(claim.subject) for claim in gone}) - target.shared_names
        lone -= {*(fold(claim.subject) for claim in claims), *map(fold, sheet.owner.aliases)}
        names = {name for name in sheet.names if fold(name) in lone and name.casefold() not in said}
        if sheet.title in names and claims and not (sheet.owner.chose_title or sheet.is_kept):
            retitle(sheet, claims[0].subject, change.index)
        names.discard(sheet.title)
        sheet.aliases = [alias for alias in sheet.aliases if alias not in names]
    return names


def _hides_nothing(change: Change, sheet: Sheet) -> bool:
    """Whether only its private mark is left of a page, and no other sentence names it."""
    owner, store = sheet.owner, change.store
    if owner.properties != [PRIVATE] or owner.has_text or owner.made_page:
        return False
    # A page that loses nothing has its link from the owner.
    linking = (store.sheets[entity] for entity in change.index.inbound[sheet.entity])
    if any(other.view.laid.placed.keys() <= store.claims.keys() for other in linking):
        return False
    return not _is_named(store, Privacy(frozenset(sheet.names)))


def _is_named(store: Store, privacy: Privacy) -> bool:
    return any(privacy.is_named_in(t) for filed in store.claims.values() for t in filed.claim.texts)


def _drop_ways_to_the_gone(change: Change, names: Set[str], forgotten: Forgotten) -> None:
    """A heading is a small statement too, so it goes with the page that it led to."""
    store = change.store
    leading = (
        s for s in store.sheets.values() if s.former_stems or s.children or s.owner.folded_into
    )
    for stored in list(leading):
        with store.editing(stored) as sheet:
            if sheet.owner.folded_into not in store.sheets:
                sheet.owner.folded_into = None
            sheet.former_stems = [
                stem
                for stem in sheet.former_stems
                if fold(stem) not in names and name_hash(stem) not in forgotten.hashes
            ]
            sheet.children = [
                child
                for child in sheet.children
                if child.entity in store.sheets and _has_claims(store, child)
            ]
        change.announce(stored.entity)


def _has_claims(store: Store, child: Child) -> bool:
    return store.sheets[child.entity].has_page or not store.claims.keys().isdisjoint(child.claims)
