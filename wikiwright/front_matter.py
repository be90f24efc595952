"""The YAML between `---` lines that opens a page, a policy, a concept or a saved chat.

PyYAML is imported where it is used, because reading an index should start quickly.
"""

import re
from dataclasses import dataclass
from typing import Any

from wikiwright.text import uniform

_BLOCK = re.compile(
    r"(?P<above>\s*?)^---[ \t]*\n(?P<source>.*?)(?:^(?P<end>---|\.\.\.)[ \t]*(?:\n|\Z)|\Z)",
    re.DOTALL | re.MULTILINE,
)
_DEEPEST = 40
_MOST_VALUES = 200_000


class FrontMatterError(ValueError):
    """Its message says what is wrong, and holds none of the text."""


@dataclass(frozen=True)
class FrontMatter:
    source: str
    body: str = ""
    # Without a closing line, `source` is all the rest of the text.
    is_closed: bool = True
    # Below a blank line, Obsidian shows it as text.
    is_at_top: bool = True

    def values(self, *, as_written: bool = False) -> dict[Any, Any]:
        """`as_written` leaves `007` and `no` as text."""
        import yaml

        try:
            _refuse_bombs(self.source)
            values = yaml.load(self.source, yaml.BaseLoader if as_written else yaml_loader())
        except FrontMatterError:
            raise
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            place = f" (line {mark.line + 2})" if mark else ""
            raise FrontMatterError(f"its front matter is not valid YAML{place}") from None
        if not isinstance(values, dict | None):
            raise FrontMatterError("its front matter is not a mapping of keys to values")
        return values or {}


def find_front_matter(text: str) -> FrontMatter | None:
    """Whatever was meant as front matter, also if it is misplaced or never closed."""
    text = uniform(text)
    if not (found := _BLOCK.match(text)):
        return None
    return FrontMatter(found["source"], text[found.end() :], bool(found["end"]), not found["above"])


def proper_front_matter(text: str) -> FrontMatter | None:
    found = find_front_matter(text)
    return found if found and found.is_closed and found.is_at_top else None


def yaml_loader() -> Any:
    import yaml

    return getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _refuse_bombs(source: str) -> None:
    """Aliases and nesting can exhaust the memory or the stack."""
    import yaml

    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(source, yaml_loader()):
        if isinstance(event, yaml.AliasEvent):
            is_cycle = any(event.anchor == anchor for anchor, _ in opened)
            total += _MOST_VALUES if is_cycle else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 50
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if len(opened) > _DEEPEST or total > _MOST_VALUES:
            raise FrontMatterError("its front matter is too large, or nested too deeply")
