"""Writes one concept as a page. Its text is taken as given."""

from wikiwright.okf import layout
from wikiwright.okf.bundle import Concept
from wikiwright.okf.keys import is_flat, map_text, put, read_keys
from wikiwright.okf.links import Relinker
from wikiwright.okf.sidecar import Swap
from wikiwright.vault.markdown.markup import MARKER
from wikiwright.vault.markdown.page import parse_page, unmask
from wikiwright.vault.markdown.properties import Properties
from wikiwright.vault.record.records import Record


def to_page(concept: Concept, record: Record, relinker: Relinker) -> str:
    """Notes in `record.imported` what an export has to undo."""
    ours = concept.sidecar
    swaps, labels, appendix = (ours.swaps, ours.labels, ours.appendix) if ours else ({}, {}, "")
    keys = _page_keys(concept.keys, swaps, relinker)
    body = concept.body.rstrip("\n").removesuffix(appendix.rstrip("\n")).rstrip("\n")
    body = MARKER.sub(lambda m: f"[^{labels.get(m[1], m[1])}]", f"{body}\n")
    body = relinker.to_wikilinks(body)
    if imported := record.imported:
        if concept.sidecar is None:
            layout.note_headings(body, concept.title, imported)
            imported.lacked_kind = "kind" not in keys.values
        body = layout.page_headings(body, record.title, imported)
        if "kind" not in keys.values:
            keys.set("kind", record.kind)
    nested = {
        name: keys.sources[name]
        for name, value in keys.values.items()
        if not is_flat(value) and name not in record.owner.properties
    }
    for name in nested:
        keys.remove(name)
    if nested:
        body = layout.add_nested_keys(body, "".join(nested.values()))
    has_front_matter = keys.sources or keys.opening_comments or body.startswith("---")
    text = (keys.dump() if has_front_matter else "") + unmask(body)
    parse_page(text)
    return text


def _page_keys(given: Properties, swaps: dict[str, Swap], relinker: Relinker) -> Properties:
    """A key that the export added or rewrote goes back, unless someone has changed it since."""
    keys = Properties(opening_comments=given.opening_comments)
    for name, value in given.values.items():
        swap = swaps.get(name)
        if swap and list(read_keys(swap.exported).values.values()) == [value]:
            original = read_keys(swap.original)
            keys.values |= original.values
            keys.sources |= original.sources
        elif (linked := map_text(value, relinker.to_wikilinks)) != value:
            put(keys, name, linked)
        else:
            keys.values[name], keys.sources[name] = value, given.sources[name]
    return keys
