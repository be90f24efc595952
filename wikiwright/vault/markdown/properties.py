"""Front matter. Each property keeps its source text, so the owner's are never rewritten."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from wikiwright.front_matter import FrontMatter, FrontMatterError, find_front_matter, yaml_loader
from wikiwright.text import uniform
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.markdown.info_block import split_list

_BARE = re.compile(r"[^\W_](?:[\w ().+/'-]*[\w).+])?")
_RANK = {"type": 0, "kind": 1, "aliases": 3}


@dataclass
class Properties:
    values: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    opening_comments: str = ""
    # The fields of a fenced `info` block. The front matter wins over them.
    info: dict[str, list[str]] = field(default_factory=dict)

    def set(self, name: str, value: str | bool | list[str]) -> None:
        if name in self.values and self.values[name] == value:
            return
        self.values[name] = value
        if isinstance(value, list):
            source = "".join(f"\n  - {_scalar(item)}" for item in value)
        else:
            source = f" {_scalar(value)}"
        self.sources[name] = f"{_scalar(name)}:{source}\n"

    def remove(self, name: str) -> None:
        self.values.pop(name, None)
        self.sources.pop(name, None)

    @property
    def aliases(self) -> list[str]:
        items: list[object] = []
        # Obsidian once took `alias` too, and a line of names with commas.
        for listed in (self.values.get("aliases"), self.values.get("alias")):
            listed = split_list(listed) if isinstance(listed, str) else listed
            items += listed if isinstance(listed, list) else [listed]
        names = [str(item) for item in items if item is not None and str(item).strip()]
        return list(dict.fromkeys([*names, *self.info.get("aliases", ())]))

    def dump(self) -> str:
        ordered = "".join(self.sources[name] for name in sorted(self.sources, key=property_order))
        return f"---\n{self.opening_comments}{ordered}---\n"


def property_order(name: str) -> tuple[int, str]:
    return (_RANK.get(name, 2), name)


def split_front_matter(text: str) -> tuple[Properties, str]:
    """A page's properties and its body."""
    found = find_front_matter(text)
    if not found or not found.is_at_top:
        return Properties(), uniform(text)
    if not found.is_closed:
        raise BrokenPageError("its front matter has no closing `---`")
    return parse_properties(found), found.body


def values_of(front_matter: FrontMatter) -> dict[Any, Any]:
    try:
        return front_matter.values()
    except FrontMatterError as error:
        raise BrokenPageError(str(error)) from None


def parse_properties(front_matter: FrontMatter) -> Properties:
    # Imported here, because reading an index that is up to date should start quickly.
    import yaml

    source, values = front_matter.source, values_of(front_matter)
    root = yaml.compose(source, yaml_loader())
    if root is None:
        return Properties(opening_comments=source)
    is_block = isinstance(root, yaml.MappingNode) and not root.flow_style
    if not is_block or root.start_mark.column:
        raise BrokenPageError("its front matter is not one `name: value` to a line")
    names = [str(key.value) for key, _ in root.value]
    if not len(set(names)) == len(names) == len(values):
        raise BrokenPageError("its front matter names a property twice")
    lines = source.splitlines(keepends=True)
    starts = [key.start_mark.line for key, _ in root.value]
    spans = zip(names, starts, [*starts[1:], len(lines)], strict=True)
    return Properties(
        dict(zip(names, values.values(), strict=True)),
        {name: "".join(lines[start:end]) for name, start, end in spans},
        "".join(lines[: starts[0]]),
    )


def _scalar(value: str | bool) -> str:
    import yaml

    if isinstance(value, str) and _BARE.fullmatch(value):
        tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, value, (True, False))  # type: ignore[no-untyped-call]
        if tag.endswith(":str"):
            return value
    return json.dumps(value, ensure_ascii=False)
