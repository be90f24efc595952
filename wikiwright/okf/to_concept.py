"""Writes one article as a concept, noting in its sidecar how to undo each change."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from wikiwright.okf import layout, trust
from wikiwright.okf.bundle import outside_links
from wikiwright.okf.keys import entries, map_text, put
from wikiwright.okf.links import to_path_links
from wikiwright.okf.records import shareable
from wikiwright.okf.sidecar import Sidecar, Swap
from wikiwright.reading.article import Article, parse_article
from wikiwright.vault.markdown.markup import MARKER, escape
from wikiwright.vault.markdown.page import STUB, mask_body, parse_page, unmask
from wikiwright.vault.markdown.path_links import PATH_LINK, Address
from wikiwright.vault.markdown.properties import split_front_matter
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.stored import Review
from wikiwright.vault.write.source_pages import source_path

Version = Literal["0.1", "0.2"]

_FIRST_KEYS = ("type", "title", "description")
_TEXT_KEYS = (*_FIRST_KEYS, "resource")
_OKF_KEYS = (*_TEXT_KEYS, "tags", "sources", "generated", "verified", "status", "stale_after")
_STATUSES = ("draft", "stable", "deprecated")
_STUB_LINE = re.compile(rf"\n*^{re.escape(STUB)}$", re.MULTILINE)
_CITATIONS = re.compile(r"^#+ Citations *\n(.*?)(?=^#+ |\Z)", re.MULTILINE | re.DOTALL)
_CITATION = re.compile(r"^(?:[-*+]|\d+\.|\[\d+\]) +(\S.*)", re.MULTILINE)
_LONGEST_DESCRIPTION = 300


@dataclass(frozen=True)
class Setting:
    """What a concept needs to know of the export around it."""

    version: Version
    path: str
    changed: datetime
    reviews: Mapping[str, Review]
    find: Callable[[Address, bool], str | None]


@dataclass(frozen=True)
class Written:
    text: str
    keys: Mapping[str, Any]
    sidecar: Sidecar


def to_concept(record: Record, text: str, setting: Setting) -> Written:
    draft = _Draft(record, text, setting)
    draft.convert_infobox()
    sources = draft.label_footnotes()
    draft.body = to_path_links(draft.body, setting.find)
    draft.describe()
    if setting.version == "0.2":
        draft.add_provenance(sources)
    else:
        draft.add_citations(sources)
    return draft.finish()


class _Draft:
    def __init__(self, record: Record, text: str, setting: Setting) -> None:
        self.setting = setting
        self.article: Article = parse_article(record.stem, text)
        self.keys, body = split_front_matter(text)
        self.keys.info = parse_page(text).properties.info
        self.body, nested = layout.take_nested_keys(mask_body(body))
        # Keys that came from a bundle already mean what OKF says.
        self.from_bundle = {*nested.values, *(record.owner.properties if record.imported else ())}
        self.keys.values = nested.values | self.keys.values
        self.keys.sources = nested.sources | self.keys.sources
        if record.view.stub:
            self.body = _STUB_LINE.sub("", self.body)
        self.record = shareable(record)
        self.claims = [entry.claim for entry in self.record.claims.values()]
        # A concept that no chat has touched leaves as it came.
        self.is_foreign = bool(record.imported) and not self.claims
        statements = (claim.statement for claim in self.claims)
        reviews = {id: setting.reviews[id] for id in statements if id in setting.reviews}
        self.sidecar = Sidecar(record=self.record, reviews=reviews)

    def convert_infobox(self) -> None:
        keys = self.keys
        lacked_kind = self.record.imported and self.record.imported.lacked_kind
        if self.is_foreign and lacked_kind and keys.values.get("kind") == "thing":
            keys.remove("kind")
        for name, values in keys.info.items():
            if name not in keys.values:
                self._set(name, values if len(values) > 1 or name == "aliases" else values[0])
        for name, value in list(keys.values.items()):
            linked = map_text(value, lambda text: to_path_links(text, self.setting.find))
            if name in _OKF_KEYS and name not in self.from_bundle and not self._fits(name, value):
                # The infobox's `status: sold` is not OKF's `status`.
                earlier = self.sidecar.swaps.pop(
                    name, Swap(exported="", original=keys.sources[name])
                )
                keys.remove(name)
                self._set(f"infobox_{name}", linked, earlier.original)
            elif linked != value:
                self._set(name, linked)

    def label_footnotes(self) -> list[dict[str, Any]]:
        """OKF joins a footnote to its source by a label that survives reordering."""
        sources, labels = {}, {}
        used = set(MARKER.findall(self.body))
        for label, cited in self.article.sources.items():
            id = f"conv-{cited.id}"
            if id in sources or (id != label and id in used):
                continue
            page = self.setting.find(Address(f"/{source_path(cited.id)}"), False)
            claims = [claim for claim in self.claims if claim.source.id == cited.id]
            dates = [trust.timestamp(claim.date) for claim in claims if claim.date]
            source = {
                "id": id,
                "resource": f"/{page}" if page else f"conv:{cited.id}",
                "title": claims[0].source.title if claims else cited.title,
                "last_modified": max(dates, default=None),
                "reviewed": trust.reviewers(claims, self.setting.reviews),
            }
            sources[id], labels[label] = {k: v for k, v in source.items() if v}, id
        self.body = MARKER.sub(lambda m: f"[^{labels.get(m[1], m[1])}]", self.body)
        self.sidecar.labels = {new: old for old, new in labels.items()}
        return list(sources.values())

    def describe(self) -> None:
        lead = next((fact.text for fact in self.article.facts() if not fact.section), "")
        described = {"type": self.record.type}
        if not self.is_foreign:
            described |= {"title": self.record.title}
            described |= {"description": lead} if 0 < len(lead) <= _LONGEST_DESCRIPTION else {}
        for name, value in described.items():
            if name not in self.keys.values:
                self._set(name, value)

    def add_provenance(self, sources: list[dict[str, Any]]) -> None:
        values, changed = self.keys.values, self.setting.changed
        if "sources" not in values and self.record.imported:
            sources = [*self._listed_citations(), *sources]
        if sources:
            self._set("sources", [*entries(values.get("sources")), *sources])
        if self.is_foreign:
            return
        if not self.record.is_owners_alone:
            self._set("generated", {"by": trust.PRODUCER, "at": changed})
        verified = trust.verifiers(self.claims, self.setting.reviews, changed)
        # Nothing has checked the text that an adopted or imported page came with.
        if verified and not self.record.owner.made_page and "verified" not in values:
            self._set("verified", verified)
        if "status" not in values:
            self._set("status", "stable")

    def add_citations(self, sources: list[dict[str, Any]]) -> None:
        """Version 0.1 has a time stamp, and lists its sources in the body."""
        values = self.keys.values
        generated = next(iter(entries(values.get("generated"))), {})
        changed = generated.get("at") if self.is_foreign else self.setting.changed
        if changed and "timestamp" not in values:
            self._set("timestamp", changed)
        items = "".join(map(_citation, [*entries(values.get("sources")), *sources]))
        if items and not _CITATIONS.search(self.body):
            self.sidecar.appendix = f"\n# Citations\n\n{items}"

    def finish(self) -> Written:
        body, keys = self.body, self.keys
        if self.record.imported:
            body = layout.concept_headings(body, self.record.imported)
        self.sidecar.outside_links = outside_links(self.setting.path, body)
        names = dict.fromkeys([*(n for n in _FIRST_KEYS if n in keys.sources), *keys.sources])
        front_matter = keys.opening_comments + "".join(keys.sources[name] for name in names)
        body = unmask(body).rstrip("\n")
        text = f"---\n{front_matter}---\n{body}\n{self.sidecar.appendix}"
        return Written(text, keys.values, self.sidecar)

    def _set(self, name: str, value: object, original: str | None = None) -> None:
        earlier = self.sidecar.swaps.get(name)
        if original is None:
            original = earlier.original if earlier else self.keys.sources.get(name, "")
        put(self.keys, name, value)
        self.sidecar.swaps[name] = Swap(exported=self.keys.sources[name], original=original)

    def _fits(self, name: str, value: object) -> bool:
        """Whether a property can stand as the OKF key of the same name."""
        if name != "type" and name in self.record.view.properties:
            return False
        if name in _TEXT_KEYS:
            return isinstance(value, str) and bool(value.strip()) and not value.startswith("../")
        return (name == "tags" and isinstance(value, list)) or (
            name == "status" and value in _STATUSES
        )

    def _listed_citations(self) -> list[dict[str, Any]]:
        listed = _CITATIONS.search(self.body)
        return [
            {"resource": link["address"], "title": unmask(link["label"])}
            if (link := PATH_LINK.match(item))
            else {"resource": unmask(item).strip()}
            for item in _CITATION.findall(listed[1] if listed else "")
        ]


def _citation(source: Mapping[str, Any]) -> str:
    resource = " ".join(str(source.get("resource", "")).split())
    title = escape(" ".join(str(source.get("title", resource)).split()))
    is_address = re.fullmatch(r"[^\s()<>]*/[^\s()<>]*", resource)
    return f"- [{title}]({resource})\n" if is_address else f"- {title} ({escape(resource)})\n"
