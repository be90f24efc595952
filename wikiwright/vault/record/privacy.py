"""What the owner has marked as private, and how it is kept out of other text."""

import json
import re
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from wikiwright.errors import WikiwrightError
from wikiwright.front_matter import find_front_matter
from wikiwright.text import uniform
from wikiwright.vault.markdown.markup import MARKER, UNSPACED
from wikiwright.vault.markdown.page import unmask

PRIVATE = "private"
DECISIONS_PATH = ".wikiwright/decisions.json"
# No checkout changes this one.
KEPT_PATH = ".git/wikiwright/private.json"

# Read as text, so that a slip elsewhere in the front matter makes nothing public.
_KEY = r"""["'*]*private["'*]*[ \t]*"""
_PROPERTY = re.compile(
    rf"^(?:[ \t-]*|{{(?:.*,)? *){_KEY}[:=：]+(?P<value>[^\n,}}]*(?:\n[ \t-].*)*)", re.I | re.M
)
_NO = re.compile(r"""[\s\[-]*(["']?)(?:false|no|off|0)\1[\s\]]*(?:#.*)?""", re.IGNORECASE)
_USUAL = re.compile(r"^private: +true[ \t]*(?:#.*)?$", re.MULTILINE)
# Among the text only a yes counts, since a sentence may open with the word.
_STRAY = re.compile(rf"""^[ \t#]*{_KEY}:+[\s\["'*-]*(?:true|yes|on|1)["'\]]*[ \t]*$""", re.I | re.M)
_CODE = re.compile(r"^(```+|~~~+)(?![`~]| *info\b).*?^\1", re.DOTALL | re.MULTILINE)
_ASSISTANTS = "According to the assistant"
_BLOCK = re.compile(r"(\n\s*\n|\n(?=\s*(?:[-*+>|]|\d+[.)]|#+) ))")
_SENTENCE = re.compile(
    rf".+?(?:(?:{MARKER.pattern})+|(?<=\w\w[.!?])(?= [A-Z\[*])(?![^\n]*\[\^)|[。！？]|\Z)\s*",
    re.DOTALL,
)
_BULLET = re.compile(r"\s*(?:(?:[-*+>]|\d+[.)]|#+) +)*")
_LETTER = rf"[^\W_{UNSPACED}\uac00-\ud7af]"


def is_marked_private(text: str) -> bool:
    """Whatever may be meant as the mark counts, unless it plainly says no."""
    return _mark(text) is not None


def doubt_about_mark(text: str) -> str:
    """Why a page counts as private, if that is not for the usual mark."""
    return _mark(text) or ""


def _mark(text: str) -> str | None:
    if PRIVATE not in text.lower():
        return None
    found = find_front_matter(text)
    if found and any(not _NO.fullmatch(p["value"]) for p in _PROPERTY.finditer(found.source)):
        if not found.is_at_top:
            return "a blank line stands above its front matter"
        return "" if _USUAL.search(found.source) else "`private` is neither `true` nor `false`"
    if _STRAY.search(_CODE.sub("", found.body if found else uniform(text))):
        return "`private` stands outside the front matter"
    return None


def marked_conversations(vault: Path, by_source_page: Iterable[str] = ()) -> list[str]:
    """Also those that `mark --private` named, and those behind a private page that has just gone.

    A mark on a branch's source page covers the conversations that hold its opening.
    """
    (marked, pages), (decided, openings) = read_kept(vault), _decided(vault)
    gone = (ids for place, ids in pages.items() if not (vault / f"articles/{place}.md").exists())
    typed = (id for branch in by_source_page for id in (branch, *openings.get(branch, ())))
    return [*decided, *marked, *typed, *(id for ids in gone for id in ids)]


def read_kept(vault: Path) -> tuple[list[str], dict[str, list[str]]]:
    """The marked conversations, and by its place those that each private page cites."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        marked, pages = json.loads((vault / KEPT_PATH).read_bytes())
        return marked, pages
    return [], {}


def _decided(vault: Path) -> tuple[list[str], dict[str, list[str]]]:
    """Plain JSON, as reading must start quickly."""
    with suppress(FileNotFoundError):
        try:
            decisions = json.loads((vault / DECISIONS_PATH).read_bytes())
            return list(decisions.get(PRIVATE, ())), dict(decisions.get("openings", ()))
        except (ValueError, AttributeError, TypeError):
            raise WikiwrightError(
                f"{vault / DECISIONS_PATH} is damaged, so what is private is unknown. "
                "Bring it back with `git restore`."
            ) from None
    return [], {}


@dataclass(frozen=True)
class Privacy:
    # The titles and aliases of private pages.
    names: frozenset[str] = frozenset()
    conversations: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.names or self.conversations)

    def is_named_in(self, text: str) -> bool:
        return bool(self.names and self._pattern.search(normalize("NFKC", unmask(text))))

    def redacted(
        self, body: str, private_labels: Set[str] = frozenset(), replies: Set[str] = frozenset()
    ) -> str:
        """Markdown without the sentences that name something private, or cite these footnotes.

        Of those that cite `replies`, the assistant's go.
        """

        def is_private(text: str) -> bool:
            labels = {*private_labels, *(replies if _ASSISTANTS in text else ())}
            return self.is_named_in(text) or not labels.isdisjoint(MARKER.findall(text))

        if not is_private(body):
            return body
        parts = ["", *_BLOCK.split(body)]
        kept = (
            gap + left
            for gap, block in zip(parts[::2], parts[1::2], strict=True)
            if (left := _without(block, is_private))
        )
        return "".join(kept).strip("\n")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        spellings = "|".join(map(_loosely, sorted(self.names)))
        return re.compile(rf"(?<!{_LETTER})(?:{spellings})(?:e?s)?(?!{_LETTER})", re.IGNORECASE)


def _loosely(name: str) -> str:
    words: Iterable[str] = re.findall(r"[^\W_]+[+#]*", normalize("NFKC", name))
    return r"[\W_]*".join(map(re.escape, words)) or re.escape(name)


def _without(block: str, is_private: Callable[[str], bool]) -> str:
    if not is_private(block):
        return block
    opening = _BULLET.match(block)
    start = opening.end() if opening else 0
    left = "".join(s[0] for s in _SENTENCE.finditer(block, start) if not is_private(s[0])).rstrip()
    # A name that holds a full stop may have been cut in two.
    return block[:start] + left if left and not is_private(left) else ""
