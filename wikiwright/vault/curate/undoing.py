"""Takes back the decisions of one commit, and keeps whatever has landed since."""

from collections import Counter
from typing import NoReturn

from wikiwright.errors import WikiwrightError
from wikiwright.vault.curate.taking_back import pieces, take_back
from wikiwright.vault.curate.three_way import carry_claims, carry_sheet
from wikiwright.vault.git.history import stores_between
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.markdown.page import decode
from wikiwright.vault.record.records import as_written
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Sheet, digest, page_path
from wikiwright.vault.write.change import Change, Draft
from wikiwright.vault.write.reading_back import frame_of


def undo(change: Change, before: str, after: str) -> tuple[Store, Store]:
    """Returns what the two commits stored, where they differ."""
    store, repository = change.store, Repository(change.root)
    if not repository.contains(after):
        _refuse("the wiki's history has changed")
    old, new = stores_between(change.root, before, after)
    if not new.decisions.forgotten == old.decisions.forgotten == store.decisions.forgotten:
        _refuse("something has been forgotten")
    if new.claims.keys() - old.claims.keys() - store.claims.keys():
        _refuse("its sentence has been removed")

    def read(sheet: Sheet | None, commit: str) -> tuple[str, Draft] | None:
        if not (sheet and sheet.has_page):
            return None
        [content] = repository.read_files(commit, [page_path(sheet.place)])
        text = decode(content or b"")
        return text, Draft(sheet, frame_of(as_written(store, sheet), text, change.index))

    entities = sorted(old.sheets | new.sheets)
    was = {entity: read(old.sheets.get(entity), before) for entity in entities}
    became = {entity: read(new.sheets.get(entity), after) for entity in entities}
    # The owner's text that goes back: to the pages that lost it, or into a sentence of theirs.
    leaving = Counter(plain(d.owner.wording) for d in old.decided.values() if d.owner.wording)
    for entity in entities:
        if page := was[entity]:
            stayed = pieces(kept[1].frame) if (kept := became[entity]) else Counter()
            leaving += pieces(page[1].frame) - stayed

    # A page gives up the names that it took before another has them back.
    for entity in sorted(entities, key=lambda entity: not became[entity]):
        versions = old.sheets.get(entity), new.sheets.get(entity)
        _rewind(change, entity, *versions, was[entity], became[entity], leaving)
    carry_claims(new, old, store)
    change.decide(private=sorted({*store.decisions.private, *store.decisions.marked_private}))
    change.mark_stale(entities)
    return old, new


def _rewind(
    change: Change,
    entity: str,
    old: Sheet | None,
    new: Sheet | None,
    was: tuple[str, Draft] | None,
    became: tuple[str, Draft] | None,
    leaving: Counter[str],
) -> None:
    store, text = change.store, change.open(entity).text
    now = store.sheets.get(entity)
    if old and was and not (now and now.has_page) and change.index.with_stem(old.stem):
        _refuse(f"another page has taken the name {old.title}")
    if old and was and not became and now and now.has_page:
        _refuse(f"{old.title} has been written again")

    is_untouched = now == new and (
        text is None or (now and now.view.digest == digest(text.encode()))
    )
    if is_untouched or (was and not became):
        # The page comes back word for word, with the owner's own text.
        sheet = old
        if old and now and not is_untouched:
            sheet = carry_sheet(new, old, now).model_copy(update={"view": old.view})
            sheet.has_page = old.has_page
        change.set_text(entity, was[0] if was else None)
        store.put_sheet(entity, sheet)
        change.index.reset(entity, change.written(entity))
        change.mark_stale(change.index.inbound[entity])
    elif now:
        with change.revising(entity) as draft:
            vars(draft.sheet).update(vars(carry_sheet(new, old, draft.sheet)))
            if became:
                take_back(draft.frame, was[1] if was else None, became[1], leaving)
            values = draft.frame.page.properties.values
            draft.sheet.owner.properties = [n for n in draft.sheet.owner.properties if n in values]


def _refuse(cause: str) -> NoReturn:
    raise WikiwrightError(f"That can't be undone, because since then {cause}.")
