"""The lines that lead to other pages: series banners, member lists and Main-article links."""

import re

from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.markup import WIKILINK, wikilink
from wikiwright.vault.markdown.page import MEMBERS, Page, Section
from wikiwright.vault.record.index import Card, Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.stored import MainArticle, View

_BANNER = re.compile(r"^\*Part of a series on \[\[[^\n\]]*\]\]\.\*$", re.MULTILINE)
_MAIN_ARTICLE = re.compile(r"^\*Main article: \[\[([^\n\]|]*)[^\n\]]*\]\]\*$", re.MULTILINE)
_LISTED = re.compile(r"^- (\[\[[^\n\]]*\]\])$", re.MULTILINE)


def lift(page: Page, view: View) -> set[str]:
    """Takes out the banner and the Main-article links that were written. Returns their targets."""
    found = set()
    lead = page.sections[0]
    if view.series and (banner := _BANNER.search(lead.body)):
        lead.body = slots.remove(lead.body, banner[0])
        found.add(view.series)
    for link in view.main_articles:
        for section in page.sections:
            for line in _MAIN_ARTICLE.finditer(section.body):
                is_ours = line[1] == link.stem or section.heading == link.heading
                if is_ours and link.entity not in found:
                    section.body = slots.remove(section.body, line[0])
                    found.add(link.entity)
    return found


def lift_list(section: Section | None, listed: dict[str, str], index: Index) -> set[str]:
    """Takes out the listed articles' lines. Returns the articles that the owner struck."""
    missing = dict(listed)
    by_stem = {stem: entity for entity, stem in missing.items()}
    if section is None:
        return set(missing)

    def take(item: re.Match[str]) -> str:
        link = WIKILINK.fullmatch(item[1])
        card = index.target(link[1]) if link else None
        entity = by_stem.get(link[1] if link else "") or (card.entity if card else "")
        return "\x02\x03" if missing.pop(entity, None) else item[0]

    # Runs of lines go at once, or a long series would take quadratic time.
    body = re.sub(r"\x02\x03(?:\n\x02\x03)+", "\x02\x03", _LISTED.sub(take, section.body))
    while "\x02\x03" in body:
        body = slots.remove(body, "\x02\x03")
    section.body = body
    return set(missing)


def write(record: Record, page: Page, index: Index, view: View) -> None:
    _write_banner(record, page, index, view)
    for child, heading in record.laid.main_articles.items():
        card = index.cards.get(child)
        if card and card.entity not in (record.entity, *record.owner.unlisted):
            section = _section(page, heading)
            line = f"*Main article: {wikilink(card.stem, card.names[0])}*"
            section.body = f"{line}\n\n{section.body}".strip("\n")
            view.main_articles.append(
                MainArticle(entity=card.entity, stem=card.stem, heading=section.heading)
            )
    if record.series_of:
        members = index.members[record.series_of] - {record.entity, *record.owner.unlisted}
        cards = sorted((index.cards[e] for e in members if e in index.cards), key=by_title)
        view.members = {card.entity: card.stem for card in cards}
        write_list(page, MEMBERS, cards)


def write_list(page: Page, heading: str, cards: list[Card]) -> None:
    if cards:
        section = _section(page, heading)
        items = "\n".join(f"- {wikilink(card.stem, card.names[0])}" for card in cards)
        gap = "\n" if section.body.rpartition("\n")[2].startswith("- ") else "\n\n"
        section.body = f"{section.body}{gap}{items}".strip("\n")


def by_title(card: Card) -> tuple[str, str]:
    return card.stem.casefold(), card.stem


def _write_banner(record: Record, page: Page, index: Index, view: View) -> None:
    card, lead = index.cards.get(index.series_pages.get(record.type, "")), page.sections[0]
    is_wanted = card and card.entity not in (record.entity, *record.owner.unlisted)
    if card and is_wanted and not _BANNER.search(lead.body):
        banner = f"*Part of a series on {wikilink(card.stem, card.names[0])}.*"
        lead.body, view.series = f"{banner}\n\n{lead.body}".strip("\n"), card.entity


def _section(page: Page, heading: str) -> Section:
    section = page.section(heading)
    if section is None:
        section = Section.new(heading)
        page.sections.append(section)
    return section
