"""The infobox that some wikis keep as a fenced `info` block of `key: value` lines."""

import re

INFO_FENCE = re.compile(r" {0,3}(?:`{3,}|~{3,})[ \t]*info[ \t]*\n", re.IGNORECASE)

_FIELD = re.compile(r"\s*([^\W_][^:]*?)\s*:(?:\s+(.*)|\s*)")
_ITEM = re.compile(r"\s*[-*] +(.*)")
_LINK = r"\[\[[^\[\]]*\]\]"
_LINKS = re.compile(rf"{_LINK}(?:\s*[,;]\s*{_LINK})+")
_LISTED = re.compile(rf"""(?:{_LINK}|"[^"]*"|[^,;])+""")
_QUOTED = re.compile(r"""\A(["'])((?:(?!\1).)*)\1\Z""")
_ONE_WORD = {"type": "type", "kind": "kind", "aliases": "aliases", "alias": "aliases"}


def parse_info(block: str) -> dict[str, list[str]]:
    """Each field's values. They are not YAML: `price: $5 #2` and `f: 1:4` mean what they say."""
    fields: dict[str, list[str]] = {}
    name = None
    for line in block.split("\n")[1:]:
        if name and (item := _ITEM.fullmatch(line)):
            fields[name].append(_unquoted(item[1]))
        elif field := _FIELD.fullmatch(line):
            name = _ONE_WORD.get(field[1].casefold(), field[1])
            value = (field[2] or "").strip()
            is_list = name == "aliases" or _LINKS.fullmatch(value)
            fields.setdefault(name, []).extend(split_list(value) if is_list else [_unquoted(value)])
    return {name: kept for name, values in fields.items() if (kept := list(filter(None, values)))}


def is_all_fields(block: str) -> bool:
    lines = filter(str.strip, block.split("\n")[1:-1])
    return all(_FIELD.fullmatch(line) or _ITEM.fullmatch(line) for line in lines)


def split_list(text: str) -> list[str]:
    """The items of `a, b` or `[a, b]`."""
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        text = text[1:-1]
    return [name for item in _LISTED.findall(text) if (name := _unquoted(item))]


def _unquoted(text: str) -> str:
    return _QUOTED.sub(r"\2", text.strip())
