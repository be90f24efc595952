"""A concept's front matter: any YAML mapping, from anybody."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import yaml

from wikiwright.front_matter import FrontMatter, yaml_loader
from wikiwright.vault.markdown.properties import Properties, parse_properties, values_of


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
    values = values_of(FrontMatter(source))
    apart = source if _keys_stand_apart(source) else "".join(map(_dump, values.items()))
    return parse_properties(FrontMatter(apart))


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


def _keys_stand_apart(source: str) -> bool:
    events = list(yaml.parse(source, yaml_loader()))
    top = next((e for e in events if isinstance(e, yaml.CollectionStartEvent)), None)
    is_inline = top and (top.flow_style or (top.start_mark and top.start_mark.column))
    return not is_inline and not any(isinstance(event, yaml.AliasEvent) for event in events)
