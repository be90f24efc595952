"""Takes claims out of the vault, with every decision that holds their words."""

from collections.abc import Callable, Collection, Set

from wikiwright.domain.claims import ENTRY, Claim
from wikiwright.vault.markdown.page import mask
from wikiwright.vault.markdown.slots import slot
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.store import OwnersWord, Store
from wikiwright.vault.write.change import Change


def pages_of(change: Change, ids: Collection[str]) -> list[str]:
    return sorted(set(filter(None, map(change.flow.page_of, ids))))


def remove(change: Change, ids: Collection[str]) -> list[Claim]:
    """What they alone had superseded is current again."""
    store, pages = change.store, pages_of(change, ids)
    for entity in pages:
        change.read(entity)
    claims = [store.claims[id].claim for id in sorted(ids)]
    for id in sorted(ids):
        unsay(store, id)
        store.put_decided(id, None)
        store.put_claim(id, None)
    for entity in pages:
        record = change.record(entity)
        offered = {(offer.field, offer.value) for offer in record.offers} if record else set()
        if record and record.owner.dropped_values:
            with change.editing(entity) as sheet:
                sheet.owner.dropped_values = [v for v in sheet.owner.dropped_values if v in offered]
    return claims


def withdraw(change: Change, is_chosen: Callable[[Claim], bool]) -> list[Claim]:
    ids = {id for id, filed in change.store.claims.items() if is_chosen(filed.claim)}
    leave_rewordings(change, ids)
    return remove(change, ids)


def leave_rewordings(change: Change, ids: Set[str]) -> None:
    """What the owner reworded of these claims becomes text of their own, in the claims' place."""
    store = change.store
    for entity in pages_of(change, ids):
        frame = change.read(entity)
        record = change.record(entity)
        for sentence in sentences_of(record) if record else ():
            found, leaving = frame.found.get(sentence.id), ids & {c.id for c in sentence.claims}
            if not (found and sentence.wording and leaving):
                continue
            with change.revising(entity):
                own = mask(sentence.wording) + frame.found.pop(sentence.id).markers
                found.section.body = found.section.body.replace(slot(sentence.id), own)
            for id in sorted(leaving):
                unsay(store, id, keep_verdicts=True)
                with store.deciding(id) as decided:
                    decided.owner.wording, decided.owner.deleted = None, ""


def clear_for_redo(change: Change, conversations: Collection[str]) -> list[Claim]:
    """Takes out these conversations' claims, but none that the owner has had a hand in."""
    store = change.store
    ids = [id for conversation in conversations for id in store.said_in(conversation)]
    struck: set[tuple[str, str | bool]] = set()
    for entity in pages_of(change, ids):
        change.read(entity)
        struck.update(store.sheets[entity].owner.dropped_values)
    return remove(change, [id for id in ids if not _is_owners(store, id, struck)])


def _is_owners(store: Store, id: str, struck: Set[tuple[str, str | bool]]) -> bool:
    claim, decided = store.claims[id].claim, store.on(id)
    later = decided.superseded.keys() & store.claims.keys()
    return (
        decided.owner != OwnersWord()
        or any((offer.field, offer.value) in struck for offer in decided.offers)
        or any(store.claims[by].claim.source.origin == ENTRY for by in later)
        or claim.tier == "human-reviewed"
        or claim.source.origin == ENTRY
    )


def unsay(store: Store, id: str, keep_verdicts: bool = False) -> None:
    for other in store.naming(id):
        with store.deciding(other) as decided:
            decided.repeats = [kept for kept in decided.repeats if kept != id]
            if not keep_verdicts:
                decided.superseded.pop(id, None)
            shared = decided.rewording.claims if decided.rewording else ()
            decided.rewording = None if id in shared else decided.rewording
        # What the owner made of that sentence would still hold the claim's words.
        for fellow in shared if id in shared else ():
            with store.deciding(fellow) as decided:
                decided.owner.wording = None
                decided.owner.deleted = decided.owner.deleted and ""
