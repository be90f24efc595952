"""Whether a section should be an article of its own."""

import re
from collections import Counter
from collections.abc import Sequence

from wikiwright.domain.dates import undated
from wikiwright.domain.pages import ME
from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name, is_proper, names_and_numbers, stems
from wikiwright.vault.policy.meta_pages import Policy, Upkeep
from wikiwright.vault.record.edits import LEAD, Split
from wikiwright.vault.wikify.outline import Outline

_SHOWN_SENTENCES = 5
_SHOWN_CHARACTERS = 700
_SHARE_ABOUT_IT = 0.6
_USUAL_SECTION_RATIO = 4
_PRONOUN = re.compile(r"\b(?:[Ii]ts?)\b")


def may_split(outline: Outline, heading: str, limits: Upkeep) -> bool:
    record = outline.record
    if record.page_kind == ME or record.is_private:
        return False
    was_split = heading in record.split_headings
    # The owner's merge is not to be undone.
    was_merged = any(record.claims[s.id].merged_from for s in outline.under(heading))
    if heading == LEAD or was_split or was_merged:
        return False
    return _has_outgrown(outline, heading, limits) or _may_be_specific(outline, heading, limits)


def limits_for(outline: Outline, heading: str, policy: Policy) -> Upkeep:
    """A page is expected to have its usual sections, so they leave only when they are very long."""
    record, limits = outline.record, policy.upkeep
    if heading not in policy.layout.headings(record.page_kind):
        return limits
    longest = _USUAL_SECTION_RATIO * limits.long_section
    return limits.model_copy(update={"long_section": longest, "specific_section": longest})


def find_split(model: Model, outline: Outline, heading: str, limits: Upkeep) -> Split | None:
    if _may_be_specific(outline, heading, limits) and (name := _subject(model, outline, heading)):
        return Split(heading=heading, title=name, is_specific=True)
    if _has_outgrown(outline, heading, limits):
        title = f"{outline.record.title} ({heading})"
        return Split(heading=heading, title=title, is_specific=False)
    return None


def _subject(model: Model, outline: Outline, heading: str) -> str | None:
    texts = [undated(text) for text in outline.texts_under(heading)]
    shown = " ".join(texts[:_SHOWN_SENTENCES])[:_SHOWN_CHARACTERS]
    answer = re.sub(r"^[Tt]he ", "", model.write("focus", text=shown).strip(' ."'))
    found = find_name(answer, " ".join([*texts, heading]))
    if not found or not is_proper(found[0]):
        return None
    marks = stems(found[0]) - _own_words(outline)
    is_own_name = any(fold(found[0]) in fold(name) for name in outline.record.names)
    # A sentence on a sister model shares the name's words, and is about something else.
    own = [text if not _names_sister(text, found[0]) else "" for text in texts]
    return found[0] if not is_own_name and _is_about(own, marks) else None


def _has_outgrown(outline: Outline, heading: str, limits: Upkeep) -> bool:
    """An article's only section is the article, however long."""
    others = outline.record.headings - {heading, LEAD}
    return (
        len(outline.texts_under(heading)) >= limits.long_section
        and any(map(outline.texts_under, others))
        and fold(heading) not in fold(outline.record.title)
    )


def _may_be_specific(outline: Outline, heading: str, limits: Upkeep) -> bool:
    """Spares the call unless some name runs through the section."""
    texts = [undated(text) for text in outline.texts_under(heading)]
    if len(texts) < limits.specific_section:
        return False
    own = _own_words(outline)
    named = Counter(word for text in texts for word in _names_in(text) - own)
    # A section that keeps naming the article's own subject is where it belongs.
    on_topic = sum(any(find_name(n, text) for n in outline.record.names) for text in texts)
    return 2 * on_topic < len(texts) and _is_about(texts, {w for w, _ in named.most_common(3)})


def _is_about(texts: Sequence[str], marks: set[str]) -> bool:
    """Most sentences name it, or say "it" after one that is about it."""
    about, is_about = 0, False
    for text in texts:
        is_about = bool(stems(text) & marks) or (is_about and bool(_PRONOUN.search(text)))
        about += is_about
    return about >= _SHARE_ABOUT_IT * len(texts)


def _names_sister(text: str, name: str) -> bool:
    parts = name.split()
    numbered = re.findall(r"(\S+) (\S*\d\w*)", text)
    is_numbered = any(map(str.isdigit, name))
    return is_numbered and any(
        word in parts and mark not in parts
        for word, mark in numbered
        if not any(map(str.isdigit, word))
    )


def _names_in(text: str) -> set[str]:
    return stems(" ".join(names_and_numbers(f"x {text}")))


def _own_words(outline: Outline) -> set[str]:
    return stems(" ".join(outline.record.names))
