"""Keeps what points at a file working when notes move: links, canvases, bookmarks and bases."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from html import escape, unescape

from wikiwright.vault.markdown.file_names import stem_key
from wikiwright.vault.markdown.markup import WIKILINK
from wikiwright.vault.markdown.page import mask_body, unmask
from wikiwright.vault.markdown.path_links import (
    LINK_DEFINITION,
    PATH_LINK,
    Address,
    readdressed,
    relative,
)

_HTML_LINK = re.compile(
    r"""(<(?:img|a|video|audio|source|embed|iframe)\b[^<>]{0,1000}?\s(?:src|href)\s*=\s*)"""
    r"""("[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)""",
    re.I,
)
_JSON_TEXT = re.compile(r'("(file|background|path|text)"\s*:\s*)("(?:[^"\\]|\\.)*")')
_QUERY_BLOCK = re.compile(r"(?ms)^(`{3,})(?:base|dataview)[ \t]*\r?\n.*?^\1")
# A test of a file's place, with its path where that is spelled out.
_PLACE_TEST = re.compile(
    r"""(?:\binFolder\((?:[\w.]+, *)?|\bFROM +"""
    r"""|\bfile\.(?:folder|path)(?: *[!=]?= *|\.startsWith\())"""
    r"""\\?["'](?P<path>[^"'\\\n]*)|\b(?:inFolder|file\.(?:folder|path)[. ]).{0,60}""",
    re.I,
)


@dataclass
class Mended:
    text: str = ""
    # As they were written.
    changed: list[str] = field(default_factory=list)
    beyond_mending: list[str] = field(default_factory=list)


class _Files:
    def __init__(self, paths: Collection[str]) -> None:
        self._by_path = {stem_key(path): path for path in paths}
        self._by_ending = defaultdict(list)
        for path in paths:
            for depth in range(path.count("/") + 1):
                self._by_ending[stem_key(path.split("/", depth)[-1])].append(path)

    def at(self, path: str) -> str | None:
        return self._by_path.get(stem_key(path)) or self._by_path.get(stem_key(f"{path}.md"))

    def named(self, address: Address, note: str) -> list[str]:
        """What Obsidian may open, likeliest first: it also finds a file by the end of its path."""
        if exact := self.at(address.seen_from(note)) or self.at(address.path):
            return [exact]
        ends = (stem_key(address.path + ending) for ending in ("", ".md"))
        found = sorted((p for end in ends for p in self._by_ending.get(end, ())), key=len)
        folder = posixpath.dirname(note)
        return [path for path in found if path.startswith(f"{folder}/")] or found


class Mender:
    def __init__(self, files: Collection[str], moves: Mapping[str, str]) -> None:
        self._moves = moves
        self._before = _Files(files)
        self._after = _Files([moves.get(path, path) for path in files])
        # By folder: where its notes go, and None for those that stay.
        self._folders: dict[str, set[str | None]] = defaultdict(set)
        for note in (path for path in files if path.endswith(".md")):
            for depth in range(1, note.count("/") + 1):
                new = moves[note].rsplit("/", depth)[0] if note in moves else None
                self._folders[note.rsplit("/", depth)[0]].add(new)

    def mend(self, path: str, text: str) -> Mended:
        """The file as it would have to read after the moves."""
        mended = Mended()
        if path.endswith(".base"):
            mended.text = self._query(text, mended)
        elif path.endswith(".md"):
            text = _QUERY_BLOCK.sub(lambda block: self._query(block[0], mended), text)
            mended.text = self._markdown(path, text, mended)
        else:
            mended.text = _JSON_TEXT.sub(lambda member: self._member(path, member, mended), text)
        return mended

    def _markdown(self, note: str, text: str, mended: Mended) -> str:
        home = self._moves.get(note, note)

        def new_place(address: Address, is_path: bool) -> str | None:
            if not (found := self._before.named(address, note)):
                return None
            new = self._moves.get(found[0], found[0])
            # What worked as a path must still work as one, in programs other than Obsidian.
            if is_path and self._before.at(address.seen_from(note)):
                works = self._after.at(address.seen_from(home)) == new
            else:
                works = self._after.named(address, home) == [self._moves.get(p, p) for p in found]
            mended.changed += [] if works else [address.path]
            return None if works else new

        def readdress(written: str) -> Address | None:
            address = Address.parse(written)
            new = address and new_place(address, is_path=True)
            return Address(relative(new, home), address.anchor) if address and new else None

        def wikilink(link: re.Match[str]) -> str:
            new = new_place(Address(link[1].strip()), is_path=False)
            rest = link[0][link.end(1) - link.start() :]
            return f"[[{new.removesuffix('.md')}{rest}" if new else link[0]

        def path_link(link: re.Match[str]) -> str:
            return readdressed(link, new) if (new := readdress(link["address"])) else link[0]

        def html_link(link: re.Match[str]) -> str:
            new = readdress(unescape(link[2].strip("\"'")))
            return f'{link[1]}"{escape(str(new))}"' if new else link[0]

        text = _HTML_LINK.sub(html_link, WIKILINK.sub(wikilink, mask_body(text)))
        return unmask(LINK_DEFINITION.sub(path_link, PATH_LINK.sub(path_link, text)))

    def _member(self, file: str, member: re.Match[str], mended: Mended) -> str:
        """A canvas's card or a bookmark. The rest of the JSON keeps its bytes."""
        old = json.loads(member[3])
        if member[2] == "text":
            new = self._markdown(file, old, mended)
        elif (new := self._moved(old, old, mended)) != old:
            mended.changed.append(old)
        return member[0] if new == old else member[1] + json.dumps(new, ensure_ascii=False)

    def _query(self, text: str, mended: Mended) -> str:
        def place_test(test: re.Match[str]) -> str:
            old = test["path"]
            if old is None or not old.strip("/"):
                mended.beyond_mending.append(test[0].strip())
            elif (new := self._moved(old, test[0], mended)) != old:
                mended.changed.append(old)
                return test[0].removesuffix(old) + new
            return test[0]

        return _PLACE_TEST.sub(place_test, text)

    def _moved(self, path: str, written: str, mended: Mended) -> str:
        """A note's or a folder's new path. A folder moves if all its notes do."""
        if (note := self._before.at(path)) and note in self._moves and path not in self._folders:
            return self._moves[note].removesuffix("" if path.endswith(".md") else ".md")
        places = self._folders.get(path.strip("/"), set())
        if len(places) > 1:
            mended.beyond_mending.append(written)
            return path
        new = next(iter(places), None)
        return new + "/" * path.endswith("/") if new else path
