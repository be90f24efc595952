"""Wikilinks to standard links and back. Texts here have their code masked."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from wikiwright.vault.markdown.markup import WIKILINK
from wikiwright.vault.markdown.page import unmask
from wikiwright.vault.markdown.path_links import (
    LINK_DEFINITION,
    PATH_LINK,
    Address,
    readdressed,
    relative,
)

IMPORTED_FOLDER = "imported"

_IN_A_PAGE = "articles/page.md"
_ENDS_A_WIKILINK = re.compile(r"[|\[\]]")


def to_path_links(text: str, find: Callable[[Address, bool], str | None]) -> str:
    """`find` gives the place in the bundle of what a link names, and is told if it's a wikilink."""

    def standard(link: re.Match[str]) -> str:
        address = Address.parse(link["address"])
        if address and (path := find(address, False)):
            return readdressed(link, Address(f"/{path}", address.anchor))
        return link[0]

    def wiki(link: re.Match[str]) -> str:
        path = find(Address(link[1].strip()), True)
        return f"[{link[4] or link[1]}]({Address(f'/{path}', link[2] or '')})" if path else link[0]

    return WIKILINK.sub(wiki, LINK_DEFINITION.sub(standard, PATH_LINK.sub(standard, text)))


@dataclass(frozen=True)
class Relinker:
    # Path in the bundle -> path in the vault.
    places: Mapping[str, str]
    # The concept that the text is from.
    path: str
    is_from_a_vault: bool

    def to_wikilinks(self, text: str) -> str:
        text = PATH_LINK.sub(lambda link: self._inline(link, text), text)
        return LINK_DEFINITION.sub(self._by_path, text)

    def _inline(self, link: re.Match[str], text: str) -> str:
        address, label = Address.parse(link["address"]), link["label"]
        place = self._place(address) if address else None
        if address is None or place is None or not place.endswith(".md") or link["title"]:
            return self._by_path(link)
        if _ENDS_A_WIKILINK.search(unmask(label) + address.anchor) or not label:
            return self._by_path(link)
        target = place.removesuffix(".md").removeprefix("articles/")
        is_in_table = text[text.rfind("\n", 0, link.start()) + 1] == "|"
        shown = "" if label == target else ("\\|" if is_in_table else "|") + label
        return f"[[{target}{address.anchor}{shown}]]"

    def _by_path(self, link: re.Match[str]) -> str:
        address = Address.parse(link["address"])
        if address and (place := self._place(address)):
            return readdressed(link, Address(relative(place, _IN_A_PAGE), address.anchor))
        return link[0]

    def _place(self, address: Address) -> str | None:
        path = address.seen_from(self.path)
        # Producers often leave out the slash of a path from the top.
        if place := self.places.get(path) or self.places.get(posixpath.normpath(address.path)):
            return place
        # A vault's link to a page that it didn't have stays a wikilink to that page.
        is_page = self.is_from_a_vault and re.fullmatch(r"/(articles|sources)/.*\.md", address.path)
        return path if is_page else None
