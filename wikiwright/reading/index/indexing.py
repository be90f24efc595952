"""What the index keeps of an article."""

import re
from typing import get_args

from wikiwright.domain.pages import GATHERING, PageKind, page_kind
from wikiwright.names import fold
from wikiwright.reading.article import Article
from wikiwright.reading.index.laid_out import LIST_DATE, LaidOut
from wikiwright.reading.index.page_index import Entry, Fact, Listing
from wikiwright.reading.index.shelves import FIELD
from wikiwright.reading.search_terms import filter_key, searchable
from wikiwright.vault.markdown.markup import WIKILINK
from wikiwright.vault.record.privacy import Privacy

_OUR_TAG = re.compile("|".join([*get_args(PageKind), "pet", "area/.+"]))
_STATUS = re.compile(r"^(?:\d{4}-\d\d-\d\d|Undated)[^.]*\.")


def index_entry(
    article: Article, layout: LaidOut, stamp: str, modified: int, privacy: Privacy
) -> Entry:
    infobox = article.plain_infobox()
    values = {(field, value) for field, values in infobox.items() for value in values}
    for field, written in article.infobox.items():
        values |= {(field, link[1]) for value in written for link in WIKILINK.finditer(value)}
    # Every article has this fact, even if empty, so that its name can be searched for.
    summary = Fact(article.stem, "", describe_infobox(infobox), "infobox", ())
    names = [article.title, *article.aliases, *_types(infobox), *_tags(infobox)]
    page_words = searchable(" ".join(names))
    kind, type_name = _kind(article.title, infobox), type_key(infobox.get("type", [""])[0])
    facts = [summary, *article.facts()]

    def row(fact: Fact) -> tuple[Fact, str, str, str, str, str]:
        opening, _, shown = fact.text.partition("\n")
        line = layout.line(fact.text)
        reply = line.reply if line.reply and not privacy.is_named_in(line.reply) else shown
        fact = fact._replace(claim_kind=line.claim_kind)
        own = searchable(f"{opening} {reply}")
        return fact, _passage(fact, article), reply, own, page_words, _setting(fact)

    return Entry(
        Listing(article.stem, article.title, modified, infobox),
        stamp,
        names={fold(alias): True for alias in article.aliases}
        | {fold(name): False for name in (article.title, article.stem)},
        fields={(fold(field), fold(value)) for field, value in values},
        links=article.links(),
        facts=list(map(row, facts)),
        aliases=article.aliases,
        is_private=article.is_private,
        kind=kind,
        filter_key=" ".join(map(filter_key, (article.title, article.stem, *article.aliases))),
        type="" if type_name in ("thing", *GATHERING) else type_name,
        tags=_shelving_tags(article.title, kind, infobox),
    )


def type_key(type_name: str) -> str:
    return type_name.casefold()


def tag_key(tag: str) -> str:
    return tag.strip("#/ ").casefold()


def is_tags_field(name: str) -> bool:
    return fold(name) in ("tags", "tag")


def describe_infobox(infobox: dict[str, list[str]]) -> str:
    """On one line, without what says nothing: kind, tags, and the type of an untyped thing."""
    return "; ".join(
        f"{field}: {', '.join(values)}"
        for field, values in infobox.items()
        if field not in ("kind", "tags") and (field, values) != ("type", ["thing"])
    )


def _kind(title: str, infobox: dict[str, list[str]]) -> PageKind:
    """Only its tag tells a topic from a thing."""
    kind = page_kind(title, *(infobox.get(key, [""])[0] for key in ("type", "kind")))
    return "topic" if kind == "thing" and "topic" in infobox.get("tags", ()) else kind


def _passage(fact: Fact, article: Article) -> str:
    """Without the date that opens a list's item, and with the name that a note may leave out."""
    text = LIST_DATE.sub("", fact.text)
    if fact.kind == "note":
        chat = "".join(f" {source.title}." for source in fact.sources[:1])
        return f"{article.title}: {fact.section}.{chat} {_STATUS.sub('', fact.text)}"
    if fact.kind == "infobox":
        return f"{article.title}, {text}" if ";" in text else ""
    is_alone = fact.sources or article.title.casefold() in text.casefold()
    return text if is_alone else f"{article.title}: {text}"


def _types(infobox: dict[str, list[str]]) -> list[str]:
    return [name for name in infobox.get("type", []) + infobox.get("kind", []) if name != "thing"]


def _tags(infobox: dict[str, list[str]]) -> list[str]:
    """The owner's, with each part of a nested one. The committer's say nothing of their page."""
    theirs = (
        tag for tag in _all_tags(infobox) if "kind" not in infobox or not _OUR_TAG.fullmatch(tag)
    )
    return [re.sub(r"[/#_]", " ", tag) for tag in theirs]


def _all_tags(infobox: dict[str, list[str]]) -> list[str]:
    return [tag for name, tags in infobox.items() if is_tags_field(name) for tag in tags]


def _shelving_tags(title: str, kind: PageKind, infobox: dict[str, list[str]]) -> set[str]:
    """A field's own page is in that field, even before the librarian has tagged it."""
    tags = set(map(tag_key, _all_tags(infobox))) - {""}
    if kind == "area" and not any(tag.startswith(FIELD) for tag in tags):
        tags.add(FIELD + re.sub(r"\W+", "-", title.casefold()).strip("-"))
    return tags


def _setting(fact: Fact) -> str:
    """A sentence often leaves out the subject that its heading or conversation title names."""
    return searchable(" ".join([fact.section, *(source.title for source in fact.sources[:3])]))
