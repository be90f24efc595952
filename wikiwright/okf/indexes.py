"""The `index.md` of each folder in a bundle."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from wikiwright.okf.bundle import INDEX
from wikiwright.vault.markdown.markup import clean, escape, escape_heading
from wikiwright.vault.markdown.path_links import Address

_FOLDERS, _FILES = "Folders", "Files"


def indexes(files: Mapping[str, Mapping[str, Any]], version: str) -> dict[str, bytes]:
    """`files` has each concept's keys, and none for another file."""
    groups: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    groups[""] = defaultdict(set)
    for path, keys in files.items():
        folder, name = posixpath.split(path)
        item = _item(keys.get("title") or name, name, keys.get("description"))
        groups[folder][clean(str(keys.get("type", _FILES)))].add(item)
        while folder:
            folder, name = posixpath.split(folder)
            groups[folder][_FOLDERS].add(_item(name, f"{name}/{INDEX}", None))
    pages = {}
    for folder, listed in groups.items():
        head = "" if folder else f'---\nokf_version: "{version}"\n---\n'
        sections = (
            f"# {escape_heading(heading)}\n\n{''.join(sorted(items, key=str.casefold))}"
            for heading, items in sorted(listed.items())
        )
        pages[posixpath.join(folder, INDEX)] = (head + "\n".join(sections)).encode()
    return pages


def _item(title: object, path: str, description: object) -> str:
    remark = f" - {escape(clean(str(description)))}" if description else ""
    # A colon in a bare name would make it a URL.
    address = Address(f"./{path}" if ":" in path else path)
    return f"* [{escape(clean(str(title)))}]({address}){remark}\n"
