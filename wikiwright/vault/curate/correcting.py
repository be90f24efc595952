"""What an owner would do to a page in their editor, done for them."""

from collections.abc import Collection

from wikiwright.errors import WikiwrightError
from wikiwright.text import BYTE_ORDER_MARK
from wikiwright.vault.markdown.properties import split_front_matter
from wikiwright.vault.owner.watching import delete_page
from wikiwright.vault.record.privacy import PRIVATE, doubt_about_mark, is_marked_private
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import separable
from wikiwright.vault.record.stored import Sheet, digest
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.reading_back import put_in_history


def strike(change: Change, entity: str, claims: Collection[str]) -> None:
    """They were never true, so they outdate nothing. The rest of a librarian's sentence stays."""
    record, ids = sentence_on(change, entity, claims)
    written = record.view.sentences
    for id in ids:
        is_whole = id in written and ids >= {*written[id].fellows}
        with change.store.deciding(id) as decided:
            decided.owner.deleted = written[id].markdown if is_whole else ""
            decided.owner.is_wrong = True
    for rewording in (r for r in record.rewordings if ids & {*r.claims} and {*r.claims} - ids):
        with change.store.deciding(rewording.claims[0]) as decided:
            decided.rewording = None
    with change.editing(entity) as sheet:
        sheet.owner.has_edited = True


def outdate(change: Change, entity: str, claims: Collection[str]) -> None:
    """As moving their sentence to History does."""
    put_in_history(change.store, *sentence_on(change, entity, claims))
    with change.editing(entity) as sheet:
        sheet.owner.has_edited = True


def restore(change: Change, entity: str, claims: Collection[str]) -> None:
    """As moving their sentence out of History does."""
    for id in sentence_on(change, entity, claims)[1]:
        with change.store.deciding(id) as decided:
            decided.owner.holds = True


def delete(change: Change, entity: str) -> None:
    record, text = _page(change, entity)
    if digest(text.encode()) != record.view.digest:
        raise WikiwrightError(
            f"Nothing was changed: {record.title} has edits of yours that git doesn't have yet."
        )
    delete_page(change, entity)


def set_private(change: Change, entity: str, is_private: bool) -> None:
    """Changes that one property, and no other byte."""
    _, text = _page(change, entity)
    if is_marked_private(text) == is_private:
        return
    properties, body = split_front_matter(text)
    for name in [name for name in properties.values if name.casefold() == PRIVATE]:
        properties.remove(name)
    if is_private:
        properties.set(PRIVATE, True)
    lines = properties.opening_comments + "".join(properties.sources.values())
    marked = f"---\n{lines}---\n{body}" if lines else body
    if not is_private and (doubt := doubt_about_mark(marked)):
        raise WikiwrightError(f"Nothing was changed: {doubt}. Mend that on the page itself.")
    marked = marked.replace("\n", "\r\n") if "\r\n" in text else marked
    change.set_text(entity, BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) + marked)
    change.read(entity)


def sentence_on(change: Change, entity: str, claims: Collection[str]) -> tuple[Record, set[str]]:
    """The page, and these claims with those that repeat them."""
    change.read(entity)
    record = change.record(entity)
    if not (record and record.has_page and record.claims.keys() >= set(claims)):
        raise WikiwrightError("Nothing was changed: that sentence is no longer on the page.")
    groups = ({claim.id for claim in sentence.claims} for sentence in separable(record))
    return record, {id for group in groups if not group.isdisjoint(claims) for id in group}


def _page(change: Change, entity: str) -> tuple[Sheet, str]:
    sheet, text = change.store.sheets.get(entity), change.open(entity).text
    if sheet is None or text is None:
        raise WikiwrightError("Nothing was changed: one of those pages is gone.")
    return sheet, text
