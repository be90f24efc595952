"""Joins what two clones made: both sides' claims and decisions, and both sides' own words."""

import re
from collections.abc import Sequence
from pathlib import Path

from wikiwright.text import readable
from wikiwright.vault.curate.removal import pages_of
from wikiwright.vault.curate.three_way import carry_claims, carry_sheet
from wikiwright.vault.git.unjoined_merges import Merge, Side
from wikiwright.vault.markdown.markup import MARKER
from wikiwright.vault.markdown.page import Section, mask
from wikiwright.vault.markdown.slots import SLOT
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import as_written
from wikiwright.vault.record.stored import Choices, Sheet, View, page_path
from wikiwright.vault.write.change import Article, Change, Draft
from wikiwright.vault.write.journal import read_if_there
from wikiwright.vault.write.naming import add_alias
from wikiwright.vault.write.reading_back import Frame, absorb

_CONFLICT_MARKER = re.compile(r"(?:<{7}|={7}|>{7}|\|{7})(?: |$)")


def put_back_our_side(root: Path, merges: Sequence[Merge]) -> None:
    """A merge that was committed by hand may have left the store's files unreadable."""
    for merge in reversed(merges):
        ours = merge.ours.repository.read_files(merge.ours.commit, merge.disputed_paths)
        for path, content in zip(merge.disputed_paths, ours, strict=True):
            (root / path).unlink(missing_ok=True)
            if content is not None:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(content)


def join(change: Change, merges: Sequence[Merge]) -> None:
    store = change.store
    typed = [[_open_as_before(change, merge, *rift) for rift in merge.rifts] for merge in merges]
    for merge, by_hand in zip(merges, typed, strict=True):
        # Reading their pages adds to their store the edits that no committer there had seen.
        pages = [
            (_read(merge.base, theirs, change.index), _read(merge.theirs, theirs, change.index))
            for _, theirs in merge.rifts
        ]
        for entity, _ in merge.rifts:
            change.read(entity)
        ids = carry_claims(merge.base.store, merge.theirs.store, store, spare_edited=True)
        change.mark_stale(pages_of(change, ids & store.claims.keys()))
        for (entity, _), (base, other), lines in zip(merge.rifts, pages, by_hand, strict=True):
            if entity in store.sheets:
                with change.revising(entity) as draft:
                    _add(draft, other, base)
                    _append(draft.frame, "", list(map(mask, lines)))
        _keep_both_wordings(change, merge, ids)
        change.uncommitted.update(merge.disputed_paths)


def _open_as_before(change: Change, merge: Merge, entity: str, theirs: str) -> list[str]:
    """Returns the lines that were typed into the merged page, which is otherwise set aside."""
    if entity in change.articles:
        return []
    store = change.store
    sides = [
        (side.store.sheets.get(id), side.text(id))
        for side, id in ((merge.ours, entity), (merge.theirs, theirs))
    ]
    own, own_text = sides[0]
    is_theirs = sides[1][1] and not (own_text or (own and own.owner.unwanted))
    (start, text), (other, other_text) = reversed(sides) if is_theirs else sides
    path = page_path(start.place) if start and text else None
    merged = read_if_there(change.root / path) if path else None
    if other and other_text and page_path(other.place) != path:
        change.extra[page_path(other.place)] = None
    if theirs != entity and other:
        change.put(theirs, Article())
        gone = {"has_page": False, "merged_into": entity, "view": View(), "owner": Choices()}
        store.put_sheet(theirs, other.model_copy(update=gone))
        change.index.put_names(theirs, None)
    change.put(entity, Article(text, path, merged))
    store.put_sheet(entity, start or (other and other.model_copy(update={"has_page": False})))
    change.index.put_names(entity, None)
    change.index.reset(entity, change.written(entity))
    known = set(f"{text}\n{other_text}".splitlines())
    return [
        line
        for line in readable(merged or b"").splitlines()
        if line.strip()
        and line not in known
        and not (MARKER.search(line) or _CONFLICT_MARKER.match(line))
    ]


def _read(side: Side, entity: str, index: Index) -> Draft:
    store, text = side.store, side.text(entity)
    if entity not in store.sheets:
        return Draft(Sheet(entity=entity, title="", stem="", has_page=False), Frame())
    frame = absorb(store, as_written(store, store.sheets[entity]), text, index) if text else Frame()
    return Draft(store.sheets[entity], frame)


def _add(draft: Draft, other: Draft, base: Draft) -> None:
    """Applies what the other side changed since their common version, if they have one."""
    sheet, properties = draft.sheet, list(draft.sheet.owner.properties)
    if other.sheet.title:
        vars(sheet).update(vars(carry_sheet(base.sheet, other.sheet, sheet)))
    if other.sheet.title != base.sheet.title:
        add_alias(sheet, other.sheet.title)
    # A page that one side deleted stays while the other has written on it.
    sheet.owner.unwanted &= not sheet.has_page
    sheet.owner.properties = properties
    _add_owners_text(draft, other, base)


def _keep_both_wordings(change: Change, merge: Merge, ids: set[str]) -> None:
    """Where both sides reworded a sentence, neither is the committer's to drop."""
    for id in sorted(ids):
        stores = merge.base.store, merge.theirs.store, change.store
        was, theirs, own = (store.on(id).owner.wording for store in stores)
        if theirs and theirs not in (was, own) and (page := change.flow.page_of(id)):
            with change.revising(page) as draft:
                _append(draft.frame, "", [mask(theirs)])


def _add_owners_text(draft: Draft, other: Draft, base: Draft) -> None:
    own, given, was = (side.frame.page.properties for side in (draft, other, base))
    for name in other.sheet.owner.properties:
        if own.values.get(name) == was.values.get(name) != given.values[name]:
            own.values[name], own.sources[name] = given.values[name], given.sources[name]
            draft.sheet.owner.properties = sorted({*draft.sheet.owner.properties, name})
    ours, theirs, old = (_owners_lines(side.frame) for side in (draft, other, base))
    for section in draft.frame.page.sections if other.sheet.has_page else ():
        lines = section.body.split("\n")
        section.body = "\n".join(
            x for x in lines if x.strip() not in old or x.strip() in theirs
        ).strip("\n")
    for heading in dict.fromkeys(theirs.values()):
        _append(
            draft.frame,
            heading,
            [x for x, at in theirs.items() if at == heading and x not in old | ours],
        )


def _owners_lines(frame: Frame) -> dict[str, str]:
    """Each with its heading."""
    bodies = [("", frame.page.preamble), *((s.heading, s.body) for s in frame.page.sections)]
    return {
        line.strip(): heading
        for heading, body in bodies
        for line in SLOT.sub("\n", body).split("\n")
        if any(map(str.isalnum, line))
    }


def _append(frame: Frame, heading: str, lines: list[str]) -> None:
    if lines:
        if (section := frame.page.section(heading)) is None:
            frame.page.sections.append(section := Section.new(heading))
        section.body = "\n".join([section.body, "", *lines]).strip("\n")
