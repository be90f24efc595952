"""The owner's policy, read from the text of the `Meta/` pages."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TypeVar, cast, get_args

from pydantic import BaseModel, PositiveInt, ValidationError

from wikiwright.domain.subjects import Kind
from wikiwright.errors import WikiwrightError
from wikiwright.front_matter import FrontMatterError, proper_front_matter
from wikiwright.text import readable
from wikiwright.vault.policy.layout import Layout

_LIST_ITEM = re.compile(r"^\s*(?:[-*+]|\d+\.)\s+(\S.*?)\s*$", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\s*\|(.*)\|\s*$", re.MULTILINE)


class Chunking(BaseModel):
    most_messages: PositiveInt = 24


class Notability(BaseModel):
    owned: PositiveInt = 2
    named: PositiveInt = 5
    brief: PositiveInt = 3
    conversations: PositiveInt = 2
    messages: PositiveInt = 3


class Grounding(BaseModel):
    ingest: bool = True
    corrections: bool = True
    wikify: bool = True
    shortest_quote: PositiveInt = 20
    longest_quote: PositiveInt = 300
    most_quotes: PositiveInt = 10


class Upkeep(BaseModel):
    lead_sentences: PositiveInt = 4
    long_section: PositiveInt = 15
    specific_section: PositiveInt = 5
    series_members: PositiveInt = 5


Properties = TypeVar("Properties", bound=BaseModel)


@dataclass(frozen=True)
class ArticleType:
    kind: Kind
    fields: tuple[str, ...]
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Policy:
    """A missing page means the defaults."""

    pages: Mapping[str, str]

    @cached_property
    def chunking(self) -> Chunking:
        return self._properties("Chunking", Chunking)

    @cached_property
    def chunking_rules(self) -> list[str]:
        return self._items("Chunking")

    @cached_property
    def ignored_topics(self) -> list[str]:
        return self._items("Topics_to_Ignore")

    @cached_property
    def notability(self) -> Notability:
        return self._properties("Notability", Notability)

    @cached_property
    def grounding(self) -> Grounding:
        return self._properties("Grounding", Grounding)

    @cached_property
    def upkeep(self) -> Upkeep:
        return self._properties("Upkeep", Upkeep)

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(_table(self.pages.get("Sections") or starter_page("Sections")))

    @cached_property
    def types(self) -> dict[str, ArticleType]:
        rows = _table(self.pages.get("Infobox_Schemas", ""))
        others = {row[0]: _split(row[1]) for row in rows if len(row) == 2}
        return {
            row[0].lower(): ArticleType(
                cast(Kind, row[1]), _split(row[2]), others.get(f"type: {row[0]}", ())
            )
            for row in rows
            if len(row) == 3 and row[1] in get_args(Kind)
        }

    def _items(self, page: str) -> list[str]:
        found = proper_front_matter(text := self.pages.get(page, ""))
        return _LIST_ITEM.findall(found.body if found else text)

    def _properties(self, page: str, shape: type[Properties]) -> Properties:
        found = proper_front_matter(self.pages.get(page, ""))
        try:
            return shape.model_validate(found.values() if found else {})
        except (FrontMatterError, ValidationError) as error:
            raise WikiwrightError(
                f"The properties of Meta/{page}.md can't be read. Correct them, then run "
                f"`wikiwright retry --all`. {error}"
            ) from error


@lru_cache(4)
def parsed_policy(pages: frozenset[tuple[str, str]]) -> Policy:
    """Every job reads the pages and they rarely change, so equal pages share one parse."""
    return Policy(dict(pages))


def starter_page(name: str) -> str:
    return (files("wikiwright.vault") / "starter" / f"{name}.md").read_text("utf-8")


def read_meta_pages(root: Path) -> dict[str, str]:
    # The dispatcher waits for a row, also in a vault whose owner deleted every policy page.
    pages = {"Chunking": ""}
    for path in (root / "Meta").glob("*.md"):
        with suppress(FileNotFoundError, IsADirectoryError):
            pages[path.stem] = readable(path.read_bytes()).replace("\0", "")
    return pages


def _table(text: str) -> list[list[str]]:
    return [[cell.strip() for cell in row.split("|")] for row in _TABLE_ROW.findall(text)]


def _split(cell: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in cell.split(",") if part.strip())
