"""What a page that the owner wrote says about itself, until the first claim lands on it."""

from typing import get_args

from wikiwright.domain.subjects import Kind
from wikiwright.names import fold
from wikiwright.vault.markdown.markup import clean, escape_heading, inert
from wikiwright.vault.markdown.page import Page
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import Record


def read_own_page(record: Record, page: Page) -> None:
    """Notes the page's names and type. What it does to `page` shows once a claim lands."""
    properties = page.properties
    if page.title and page.is_titled(record.title):
        _answer_to(record, page.title)
        if fold(page.title) == fold(record.title) and escape_heading(page.title) == page.title:
            record.title = clean(page.title)
            record.aliases = [alias for alias in record.aliases if alias != record.title]
    if not page.is_titled(record.title) or "[" in page.title_line:
        # The title that is written in its place must not cost a heading, a link or a footnote.
        page.take_title_as_text()
    for title in (properties.values.get("title"), *properties.info.get("title", ())):
        if isinstance(title, str):
            _answer_to(record, title)
    for name in ("type", "kind"):
        value = properties.info.get(name, [""])[0]
        value = value.casefold() if name == "kind" else value
        if value and name not in properties.values and (name == "type" or value in get_args(Kind)):
            properties.set(name, value)


def yield_to_titles(record: Record, index: Index) -> None:
    """An alias that came with a page must not take another page's title from it."""
    record.owner.aliases = [
        alias
        for alias in record.owner.aliases
        if (card := index.named(alias)) is None or fold(card.names[0]) != fold(alias)
    ]


def _answer_to(record: Record, title: str) -> None:
    name = inert(title)
    spoken_for = [*record.names, *record.owner.dropped_aliases]
    if name and name.casefold() not in map(str.casefold, spoken_for):
        record.aliases.append(name)
