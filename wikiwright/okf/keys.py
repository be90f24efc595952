"""A concept's front matter: any YAML mapping, from anybody."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import yaml

from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.markdown.properties import LOADER, Properties, parse_properties

_DEEPEST = 40
_MOST_VALUES = 200_000


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_moment(self, moment: datetime) -> yaml.Node:
        written = moment.isoformat().replace("+00:00", "Z")
        return self.represent_scalar("tag:yaml.org,2002:timestamp", written)


_Dumper.add_representer(datetime, _Dumper.represent_moment)


def read_keys(source: str) -> Properties:
    """Each key keeps its source text, unless that can't stand without the others."""
    try:
        stands_apart = _vet(source)
        values = yaml.load(source, LOADER) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" (line {mark.line + 2})" if mark else ""
        raise BrokenPageError(f"its front matter is not valid YAML{place}") from None
    if not isinstance(values, dict):
        raise BrokenPageError("its front matter is not a mapping of keys to values")
    return parse_properties(source if stands_apart else "".join(map(_dump, values.items())))


def put(keys: Properties, name: str, value: object) -> None:
    keys.values[name], keys.sources[name] = value, _dump((name, value))


def is_flat(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, list | dict) for item in items)


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """Changes a flat value's text."""
    if isinstance(value, list):
        return [change(item) if isinstance(item, str) else item for item in value]
    return change(value) if isinstance(value, str) else value


def entries(value: object) -> list[dict[str, Any]]:
    """One mapping counts as a list of one."""
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, dict)]


def _dump(item: tuple[object, object]) -> str:
    return yaml.dump(dict([item]), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)


def _vet(source: str) -> bool:
    """Refuses what would exhaust the stack or the memory. Says if keys are one to a line."""
    stands_apart, total = True, 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(source, LOADER):
        if isinstance(event, yaml.AliasEvent):
            stands_apart = False
            is_cycle = any(event.anchor == anchor for anchor, _ in opened)
            total += _MOST_VALUES if is_cycle else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 50
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            if not opened and (event.flow_style or (event.start_mark and event.start_mark.column)):
                stands_apart = False
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if len(opened) > _DEEPEST or total > _MOST_VALUES:
            raise BrokenPageError("its front matter is too large, or nested too deeply")
    return stands_apart
