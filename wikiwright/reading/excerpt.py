"""What `read` gives of an article: its opening, one section, or all of it."""

from dataclasses import dataclass

from wikiwright.ledger.page_index import Source
from wikiwright.reading.article import Article
from wikiwright.vault.markup import MARKER, plain
from wikiwright.vault.page import Section, unmask


@dataclass(frozen=True)
class Excerpt:
    stem: str
    title: str
    aliases: list[str]
    infobox: dict[str, list[str]]
    section: str | None
    text: str
    contents: list[str]
    # By the labels in `text`.
    sources: dict[str, Source]
    notes: dict[str, str]
    problem: str | None


def excerpt(article: Article, section: str | None = None, whole: bool = False) -> Excerpt:
    shown = [article.section(section)] if section else article.sections[: None if whole else 1]
    labels = {label for part in shown for label in MARKER.findall(part.body)}
    return Excerpt(
        stem=article.stem,
        title=article.title,
        aliases=article.aliases,
        infobox=article.plain_infobox(),
        section=shown[0].heading if section else None,
        text="\n\n".join(map(_readable, shown)).strip("\n"),
        contents=article.contents,
        sources={label: source for label, source in article.sources.items() if label in labels},
        notes={label: plain(note) for label, note in article.notes.items() if label in labels},
        problem=article.problem,
    )


def _readable(section: Section) -> str:
    body = unmask(plain(MARKER.sub(r" [\1]", section.body)))
    return f"## {section.heading}\n\n{body}" if section.heading else body
