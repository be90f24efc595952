"""A subject's title and aliases."""

import re

from wikiwright.names import fold
from wikiwright.vault.markdown.file_names import free_title, safe_title, stem_key, stem_of
from wikiwright.vault.markdown.markup import clean, inert
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import Sheet


def new_sheet(entity: str, name: str) -> Sheet:
    title = safe_title(name)
    sheet = Sheet(entity=entity, title=title, stem=stem_of(title), has_page=False)
    add_alias(sheet, name)
    return sheet


def title_for(entity: str, name: str, index: Index) -> str:
    def is_taken(stem: str) -> bool:
        card = index.with_stem(stem)
        return card is not None and card.entity != entity

    return free_title(name, is_taken)


def retitle(sheet: Sheet, name: str, index: Index) -> None:
    title = title_for(sheet.entity, name, index)
    if title != sheet.title:
        rename(sheet, title, stem_of(title))


def rename(sheet: Sheet, title: str, stem: str) -> None:
    """The old title stays as an alias, and the old stem still resolves, so links can be mended."""
    old_title, former = sheet.title, dict.fromkeys([*sheet.former_stems, sheet.stem])
    sheet.title, sheet.stem = title, stem
    sheet.former_stems = [old for old in former if stem_key(old) != stem_key(stem)]
    sheet.aliases = [alias for alias in sheet.aliases if alias.casefold() != title.casefold()]
    add_alias(sheet, old_title)


def add_alias(sheet: Sheet, name: str) -> None:
    alias = inert(name)
    is_known = alias.casefold() in {known.casefold() for known in sheet.names}
    if alias and not is_known and fold(alias) not in map(fold, sheet.owner.dropped_aliases):
        sheet.aliases.append(alias)


def may_take(sheet: Sheet, title: str, index: Index) -> bool:
    """Not a name that the owner took off this article, nor another article's."""
    holder = index.with_stem(stem_of(safe_title(title)))
    is_free = holder is None or holder.entity == sheet.entity
    return is_free and fold(title) not in map(fold, sheet.owner.dropped_aliases)


def field_name(name: str) -> str:
    return re.sub(r"\W+", "_", clean(name).casefold()).strip("_")
