"""Writes a record's sentences into a frame, and puts the page in the vault's format.

Normalizing is idempotent, and leaves the owner's words, code, properties and footnotes alone.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from wikiwright.domain.claims import order_of
from wikiwright.domain.dates import undated
from wikiwright.domain.pages import LINKED_FROM_ME, ME
from wikiwright.vault.markdown import slots
from wikiwright.vault.markdown.markup import WIKILINK, inert, wikilink
from wikiwright.vault.markdown.page import (
    CLOSING_KEYS,
    HISTORY,
    SEE_ALSO,
    Page,
    Section,
    mask,
    unmask,
    with_source_links,
)
from wikiwright.vault.record.edits import LEAD, Style
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.notes import note_markdown
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence, fields_of, sentences_of
from wikiwright.vault.record.stored import View, Written, digest
from wikiwright.vault.write import navigation, notes_lead
from wikiwright.vault.write.footnotes import CITATION, cite, number_footnotes, sources_of
from wikiwright.vault.write.links import Linker, retarget
from wikiwright.vault.write.reading_back import Frame

_MOST_SEE_ALSO = 20
# Series lines, embeds and the like, which don't make a lead.
_HATNOTE = re.compile(r"^(?:\*[^\n]*\*|!\[[^\n]*)$", re.MULTILINE)


def normalize(
    record: Record,
    frame: Frame,
    index: Index,
    name_sources: Callable[[set[str]], Mapping[str, str]],
) -> str:
    """Returns the page's text, and notes in `record.view` what it wrote. Uses up the frame."""
    page = frame.page
    view = View(title=record.title, laid=record.laid, owners_name=record.owners_name)
    sentences = [sentence for sentence in sentences_of(record) if sentence.state != "deleted"]
    placed = _placement(record, page, sentences)
    _splice(record, page, placed)
    _order_sections(record, page, placed)
    page.title = record.title
    page.preamble = retarget(page.preamble, index)
    for section in page.sections:
        section.body = retarget(section.body, index, keep_label=section.heading != SEE_ALSO)
    _write_infobox(record, page, sentences, index, view)
    _fill_slots(record, frame, sentences, index, view)
    view.opening = next((s.id for s in sentences if _opens(record, s)), None)
    notes_lead.write(record, page, sentences, index, view)
    navigation.write(record, page, index, view)
    _note_links(record, page, index, view)
    _write_see_also(record, page, index, view)
    view.footnotes = number_footnotes(page, sources_of(record), frame.remarks)
    view.headings = [section.heading for section in page.content[1:]]
    _close(page)
    text = page.dump(name_sources(set(view.footnotes.values())))
    view.digest = digest(text.encode())
    record.view = view
    return text


def leave_as_written(
    record: Record, frame: Frame, text: str, index: Index, source_stems: Mapping[str, str]
) -> str:
    """For the owner's own page until a claim lands on it: only moved links are mended."""
    page, text = frame.page, with_source_links(text)
    view = View(title=page.title or "", laid=record.laid, aliases=page.properties.aliases)
    _note_links(record, page, index, view)
    for section in page.sections:
        for line in section.body.split("\n"):
            if (mended := retarget(line, index)) != line:
                text = text.replace(unmask(line), unmask(mended))
    text = with_source_links(text, source_stems)
    view.digest = digest(text.encode())
    record.view = view
    return text


def _placement(record: Record, page: Page, sentences: list[Sentence]) -> dict[str, list[Sentence]]:
    """The sentences under each heading, in order."""
    spelling = {section.key: section.heading for section in page.sections}
    placed: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        heading = HISTORY if sentence.state == "history" else record.sections[sentence.section]
        placed[spelling.setdefault(heading.casefold(), heading)].append(sentence)
    owners_lead = _HATNOTE.sub("", slots.SLOT.sub("", page.sections[0].body)).strip()
    opener = None if placed[LEAD] or owners_lead else _opener(record, sentences)
    if opener:
        placed[spelling[record.sections[opener.section].casefold()]].remove(opener)
        placed[LEAD].append(opener)
    placed[LEAD].sort(key=lambda sentence: not _opens(record, sentence))
    return {heading: group for heading, group in placed.items() if group}


def _opens(record: Record, sentence: Sentence) -> bool:
    return any(claim.id == record.opening for claim in sentence.claims)


def _opener(record: Record, sentences: list[Sentence]) -> Sentence | None:
    """What moves up into an empty lead: the sentence that superseded it, or the earliest.

    A plan comes last. On About me, the earliest would seldom say who they are.
    """
    successors = {
        later
        for id, entry in record.claims.items()
        if record.sections[entry.section] == LEAD
        for later in record.superseded.get(id, ())
    }
    current = [s for s in sentences if s.state == "current" and not s.is_note]
    current = [sentence for sentence in current if sentence.id not in record.owner.moved]
    superseding = [s for s in current if any(claim.id in successors for claim in s.claims)]
    current = [] if record.page_kind == ME else current
    lasting = [sentence for sentence in current if sentence.claims[0].kind != "plan"]
    return next(iter(superseding or lasting or current), None)


def _splice(record: Record, page: Page, placed: dict[str, list[Sentence]]) -> None:
    page.sections += [Section.new(heading) for heading in placed if not page.section(heading)]
    by_key = {heading.casefold(): group for heading, group in placed.items()}
    for key in dict.fromkeys(section.key for section in page.sections):
        # More than one, if the owner used a heading twice.
        sections = [section for section in page.sections if section.key == key]
        wanted, is_history = by_key.get(key, []), key == HISTORY.casefold()
        as_list = is_history or _style(record, sections[0]) is not None
        if len(sections) == 1 and _is_untouched(record, sections[0].body, is_history):
            sections[0].body = slots.flow([sentence.id for sentence in wanted], as_list)
        else:
            _splice_around_owner(sections, wanted, as_list)
        for section in sections:
            section.body = slots.set_apart(section.body, {s.id for s in wanted if s.is_note})
    page.sections = [
        section
        for section in page.sections
        if section.body or section.heading == LEAD or section.heading in record.owner.headings
    ]


def _style(record: Record, section: Section) -> Style | None:
    styles = record.laid.styles
    styled = (id for id in styles if record.sections.get(id, "").casefold() == section.key)
    return styles.get(next(styled, "")) if section.line else None


def _is_untouched(record: Record, body: str, is_history: bool) -> bool:
    ids, shown = slots.SLOT.findall(body), record.view.sentences
    was_list = is_history or any(id in shown and shown[id].opening for id in ids)
    in_time = ids[1:] if ids[:1] == [record.view.opening] else ids
    orders = [order_of(record.claims[id].claim) for id in in_time if id in record.claims]
    notes = {id for id in ids if id in record.claims and record.claims[id].claim.note}
    return body == slots.set_apart(slots.flow(ids, was_list), notes) and orders == sorted(orders)


def _splice_around_owner(sections: list[Section], wanted: list[Sentence], as_list: bool) -> None:
    sentence_of = {claim.id: sentence.id for sentence in wanted for claim in sentence.claims}
    home: dict[str, Section] = {}
    stayers = []
    for section in sections:
        for id in slots.SLOT.findall(section.body):
            if id in sentence_of and sentence_of[id] not in home:
                home[sentence_of[id]] = section
                stayers.append((section, id))
            else:
                section.body = slots.remove(section.body, slots.slot(id))
    for section, id in stayers:
        section.body = section.body.replace(slots.slot(id), slots.slot(sentence_of[id]))
    ids = [sentence.id for sentence in wanted]
    for place, id in enumerate(ids):
        if id in home:
            continue
        if place and wanted[place].is_note:
            section = home[ids[place - 1]]
            section.body = slots.insert_below(section.body, ids[place - 1], id)
        elif place:
            section = home[ids[place - 1]]
            section.body = slots.insert_after(section.body, ids[place - 1], id, as_list)
        elif later := next((other for other in ids if other in home), None):
            section = home[later]
            section.body = slots.insert_before(section.body, later, id, as_list)
        else:
            section = sections[0]
            section.body = slots.append(section.body, id)
        home[id] = section


def _order_sections(record: Record, page: Page, placed: dict[str, list[Sentence]]) -> None:
    """The committer's sections go by their earliest sentence; the owner's keep their places.

    Those that open with a note come after the others.
    """
    places = [
        at
        for at, section in enumerate(page.sections)
        if section.heading in placed
        and section.heading not in (LEAD, *record.owner.headings)
        and section.key not in CLOSING_KEYS
    ]
    if not record.owner.ordered_sections:
        last = record.laid.last_sections
        ranks = {record.sections.get(id): rank for rank, id in enumerate(last)}
        ordered = sorted(
            (page.sections[at] for at in places),
            key=lambda s: (
                (first := placed[s.heading][0]).is_note,
                -1 if first.is_note else ranks.get(s.heading, -1),
                first.order,
            ),
        )
        for at, section in zip(places, ordered, strict=True):
            page.sections[at] = section
    _close(page)


def _close(page: Page) -> None:
    page.sections.sort(key=lambda s: CLOSING_KEYS.index(s.key) if s.key in CLOSING_KEYS else -1)


def _write_infobox(
    record: Record, page: Page, sentences: list[Sentence], index: Index, view: View
) -> None:
    properties = page.properties
    values: dict[str, str | bool | list[str]] = {"type": record.type, "kind": record.kind}
    if record.laid.tags and not record.owner.removed_tags:
        values["tags"] = list(record.laid.tags)
    for name, shown in sorted(fields_of(record, sentences).items()):
        values[name] = shown.value
        if isinstance(shown.value, str):
            card = index.named(shown.value)
            is_other = card and card.entity != record.entity
            values[name] = wikilink(card.stem) if card and is_other else inert(shown.value)
    view.properties = {n: v for n, v in values.items() if n not in record.owner.properties}
    for name in record.view.properties.keys() - values.keys() - {*record.owner.properties}:
        properties.remove(name)
    for name, value in view.properties.items():
        properties.set(name, value)
    for name in record.owner.properties:
        if name in properties.sources:
            properties.sources[name] = retarget(properties.sources[name], index, keep_label=False)
    view.aliases = sorted(record.aliases, key=lambda alias: (alias.casefold(), alias))
    if not view.aliases:
        properties.remove("aliases")
    elif sorted(properties.aliases) != sorted(view.aliases):
        properties.set("aliases", view.aliases)


def _fill_slots(
    record: Record, frame: Frame, sentences: list[Sentence], index: Index, view: View
) -> None:
    by_id = {sentence.id: sentence for sentence in sentences}
    wording = {s.id: retarget(s.wording, index) for s in sentences if s.wording is not None}
    record.owner.wording.update(wording)
    lead = frame.page.sections[0].body
    owners_lead = "".join([lead, *(wording.get(id, "") for id in slots.SLOT.findall(lead))])
    owners = [*(s.body for s in frame.page.sections if s.heading != SEE_ALSO), *wording.values()]
    linker = Linker(index, record.entity, bolded="**" in owners_lead)
    linker.linked = {
        card.entity
        for link in WIKILINK.finditer("\n".join(owners))
        if (card := index.target(link[1]))
    }

    def fill(section: Section, slot: re.Match[str]) -> str:
        sentence = by_id[slot[1]]
        claim = record.claims[sentence.id].claim
        markdown = wording.get(sentence.id) or (
            note_markdown(claim, claim.note)
            if claim.note
            else linker.markdown(sentence.text, not section.line)
        )
        is_history, opening = sentence.state == "history", _opening(record, section, slot, sentence)
        view.sentences[sentence.id] = Written(
            markdown=markdown,
            heading=HISTORY if is_history else section.heading,
            opening="" if is_history else opening,
            fellows=[other.id for other in sentence.claims if other.id != sentence.id],
        )
        found = [frame.found[claim.id] for claim in sentence.claims if claim.id in frame.found]
        markers = cite(sentence.conversations) + "".join(place.markers for place in found)
        line, gap, quote = markdown.partition("\n\n")
        return opening + mask(line) + markers + gap + mask(quote)

    for section in frame.page.sections:
        section.body = slots.SLOT.sub(lambda slot, at=section: fill(at, slot), section.body)  # type: ignore[misc]


def _opening(record: Record, section: Section, slot: re.Match[str], sentence: Sentence) -> str:
    """The bullet of a sentence in History or in a list."""
    if slot.start() and section.body[slot.start() - 1] != "\n":
        return ""
    if sentence.state == "history":
        until = sentence.until
        return f"- Until {until.year:04}-{until.month:02}: " if until else "- Formerly: "
    style, shown = _style(record, section), record.view.sentences.get(sentence.id)
    # A paragraph that the owner has written into stays one.
    is_item = section.body[slot.end() : slot.end() + 1] in ("", "\n") or (shown and shown.opening)
    if not (style and is_item) or sentence.is_note:
        return ""
    date = sentence.claims[0].date
    is_due = style == "dated" and undated(sentence.text) == sentence.text
    return f"- {date.year:04}-{date.month:02}: " if date and is_due else "- "


def _note_links(record: Record, page: Page, index: Index, view: View) -> None:
    texts = [*page.properties.sources.values(), page.preamble, *(s.body for s in page.sections)]
    targets = {link[1] for link in WIKILINK.finditer(CITATION.sub("", "\n".join(texts)))}
    cards = {target: index.target(target) for target in targets}
    view.links = sorted({card.entity for card in cards.values() if card} - {record.entity})
    view.wanted = sorted(target for target, card in cards.items() if card is None)


def _write_see_also(record: Record, page: Page, index: Index, view: View) -> None:
    """Lists the articles that link here, unless this page already links to them.

    About me lists the user's projects, people and areas instead.
    """
    linking, most = index.inbound[record.entity], _MOST_SEE_ALSO
    if record.page_kind == ME:
        largest = (index.largest(kind, _MOST_SEE_ALSO) for kind in LINKED_FROM_ME)
        linking = {entity for entities in largest for entity in entities}
        linking -= {link.entity for link in view.main_articles}
        most = len(linking)
    linking = linking - {record.entity, *view.links, *record.owner.unlisted}
    cards = heapq.nsmallest(
        most,
        (index.cards[entity] for entity in linking if entity in index.cards),
        key=navigation.by_title,
    )
    view.see_also = {card.entity: card.stem for card in cards}
    navigation.write_list(page, SEE_ALSO, cards)
