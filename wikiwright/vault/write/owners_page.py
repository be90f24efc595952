"""What a page that the owner wrote says about itself, until the first claim lands on it."""

from typing import get_args

from wikiwright.domain.subjects import Kind
from wikiwright.names import fold
from wikiwright.vault.markdown.markup import clean, escape_heading, inert
from wikiwright.vault.markdown.page import Page
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import Sheet


def read_own_page(sheet: Sheet, page: Page) -> None:
    """Notes the page's names and type. What it does to `page` shows once a claim lands."""
    properties = page.properties
    if page.title and page.is_titled(sheet.title):
        _answer_to(sheet, page.title)
        if fold(page.title) == fold(sheet.title) and escape_heading(page.title) == page.title:
            sheet.title = clean(page.title)
            sheet.aliases = [alias for alias in sheet.aliases if alias != sheet.title]
    if not page.is_titled(sheet.title) or "[" in page.title_line:
        # The title that is written in its place must not cost a heading, a link or a footnote.
        page.take_title_as_text()
    for title in (properties.values.get("title"), *properties.info.get("title", ())):
        if isinstance(title, str):
            _answer_to(sheet, title)
    for name in ("type", "kind"):
        value = properties.info.get(name, [""])[0]
        value = value.casefold() if name == "kind" else value
        if value and name not in properties.values and (name == "type" or value in get_args(Kind)):
            properties.set(name, value)


def yield_to_titles(sheet: Sheet, index: Index) -> None:
    """An alias that came with a page must not take another page's title from it."""
    sheet.owner.aliases = [
        alias
        for alias in sheet.owner.aliases
        if (card := index.named(alias)) is None or fold(card.names[0]) != fold(alias)
    ]


def _answer_to(sheet: Sheet, title: str) -> None:
    name = inert(title)
    spoken_for = [*sheet.names, *sheet.owner.dropped_aliases]
    if name and name.casefold() not in map(str.casefold, spoken_for):
        sheet.aliases.append(name)
