"""Which parts of the notes' replies answer a question, and a note cut down to those."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wikiwright.reading.index.page_index import Fact
from wikiwright.reading.index.reply_parts import Part
from wikiwright.reading.ranking import Meanings
from wikiwright.reading.relevance import has_a_stranger
from wikiwright.reading.search_terms import keywords, names_a_subject, phrases
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.markdown.notes import MORE_IN_THE_CHAT

_MORE = "(The page has the rest.)"
_FURTHER = "(Also in that reply:)"
_SHORTLIST = 30
# In points of BM25, for a ranker's full score.
_BY_MEANING, _BY_NOTE = 30, 15
# A ranker scores only its best, and the rest are taken for this.
_UNRANKED = 0.2
# Of the best part's score, which another note's needs.
_RIVAL = 0.7
# On a ranker's scale: what the nearest part must reach, and what it loses if no page has any of
# the question's words, or lacks a name in it.
_ANSWERS, _DOUBT, _DOUBT_OF_A_NAME = 0.29, 0.25, 0.3
# Without a ranker, the share of the question that the best note must hold.
_ANSWERS_BY_WORDS = 0.4


@dataclass(frozen=True)
class Answer:
    """A note, with as much of its reply as a pack has taken. No part is ever cut."""

    note: Fact
    parts: tuple[Part, ...]
    taken: frozenset[Part] = frozenset()
    # It also has all that the note's page shows.
    is_as_shown: bool = False

    def taking(self, part: Part) -> "Answer":
        return replace(self, taken=self.taken | {part})

    @property
    def fact(self) -> Fact:
        opening, shown = self.note.text.partition("\n")[0], self.note.text
        taken = [part.text for part in self.parts if part in self.taken]
        if len(taken) == len(self.parts):
            lines = [opening, *filter(None, taken)]
        elif self.is_as_shown:
            further = [text for text in taken if not set(text.split()) <= set(shown.split())]
            rest = [_FURTHER, *further] if further else []
            lines = [shown.removesuffix(MORE_IN_THE_CHAT).rstrip() if further else shown, *rest]
        else:
            lines = [opening, *taken, _MORE]
        return self.note._replace(text="\n".join(lines))


def rank_parts(
    wiki: Wiki, question: str, meanings: Meanings, unknown: Sequence[str]
) -> list[tuple[Answer, Part]]:
    """Best first, each with its note. Empty when no note answers the question."""
    index = wiki.index
    by_words = index.parts.search(phrases(index, keywords(question), True), _SHORTLIST)
    nearest = heapq.nlargest(_SHORTLIST, meanings.parts, key=meanings.parts.__getitem__)
    parts = index.parts.around([*by_words, *nearest])
    notes = index.facts({part.note for part in parts})

    scores = {
        part: by_words.get(part.id, 0)
        + _BY_MEANING * meanings.parts.get(part.id, _UNRANKED)
        + _BY_NOTE * meanings.scores.get(notes[part.note], _UNRANKED)
        for part in parts
    }
    if not (ranked := sorted(parts, key=lambda part: -scores[part])):
        return []
    answers = {id: Answer(notes[id], tuple(p for p in parts if p.note == id)) for id in notes}
    best = answers[ranked[0].note]
    if meanings.is_known:
        lacking = len(unknown) / (len(keywords(question)) or 1)
        margin = max(meanings.parts.values(), default=0) - _DOUBT * lacking - _ANSWERS
    else:
        margin = _share_held(wiki, question, best.parts) - _ANSWERS_BY_WORDS
    if margin < _DOUBT_OF_A_NAME * has_a_stranger(wiki, question):
        return []
    bar = _RIVAL * scores[ranked[0]]
    return [(answers[p.note], p) for p in ranked if p in best.parts or scores[p] >= bar]


def _share_held(wiki: Wiki, question: str, parts: Sequence[Part]) -> float:
    """Of the question's words, the rarer counting for more."""
    count, held, whole = wiki.index.parts.count(), 0.0, 0.0
    for word in filter(names_a_subject, keywords(question)):
        holding = wiki.index.parts.holding(phrases(wiki.index, [word]))
        rarity = math.log(1 + count / (len(holding) + 0.5))
        whole += rarity
        held += rarity * any(part.id in holding for part in parts)
    return held / whole if whole else 0
