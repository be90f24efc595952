"""Which statements bear on a question: by names, words and meaning, and then along the links."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from wikiwright.domain.pages import GATHERING
from wikiwright.names import fold
from wikiwright.reading.index.page_index import Fact
from wikiwright.reading.ranker import BEARS_ON_IT
from wikiwright.reading.ranking import Meanings
from wikiwright.reading.search_terms import keywords, name_candidates, names_a_subject, phrases
from wikiwright.reading.wiki import Wiki

SEARCH_HITS = 200
# The share of a match that its words decide. The rest goes by meaning.
_BY_WORDS = 0.4
# On a ranker's scale.
_UNRELATED, _FAINTLY_RELATED = 0.25, 0.45
# What a wholly unknown question adds to the bar, and what an unknown name does.
_DOUBT, _DOUBT_OF_A_NAME = 0.06, 0.3
# Shares of the best match, which a fact needs by itself, or if it is near in meaning too.
_MATCHED, _MATCHED_NEAR = 0.8, 0.6
_LINKED = 0.2
_PAGES_WALKED = 24  # at each hop
_PAGES_READ = 60
_HOPS = 2
# The share of a page's relevance that reaches a neighbour, by what joins them.
_BY_INFOBOX, _BY_TEXT, _BY_CONVERSATION = 0.7, 0.55, 0.45
# A page or conversation joined to more pages than this says less about each of them.
_CROWD = 8
_NEIGHBOURS = 50
_HISTORY = 0.7
_FLOOR = 0.06  # of the best fact's score

_Key = TypeVar("_Key")


def unknown_words(wiki: Wiki, question: str) -> list[str]:
    """The subjects in the question that no article mentions."""
    subjects = filter(names_a_subject, keywords(question))
    return [word for word in subjects if not wiki.index.mentions(phrases(wiki.index, [word]))]


def match_facts(wiki: Wiki, text: str, meanings: Meanings, limit: int) -> dict[Fact, float]:
    """Scores up to 1, by words and by meaning together."""
    hits = wiki.index.search(phrases(wiki.index, keywords(text), loosely=True), limit)
    # The root keeps one rare word from drowning the facts that match a common one.
    by_words = {fact: (score / hits[0][1]) ** 0.5 for fact, score in hits}
    best = max(meanings.scores.values(), default=0)
    if best <= _UNRELATED:
        return by_words
    by_meaning = {
        fact: (score - _UNRELATED) / (best - _UNRELATED)
        for fact, score in meanings.scores.items()
        if score > _UNRELATED
    }
    fused = {
        fact: _BY_WORDS * by_words.get(fact, 0) + (1 - _BY_WORDS) * by_meaning.get(fact, 0)
        for fact in by_words | by_meaning
    }
    top = max(fused.values())
    return {fact: score / top for fact, score in fused.items()}


def has_a_stranger(wiki: Wiki, question: str) -> bool:
    """Whether it asks about something by a name that no article has, even as a slip."""
    typed = " ".join(word for word in question.split()[1:] if word != word.lower())
    names = filter(names_a_subject, keywords(typed))
    return not all(wiki.index.mentions(phrases(wiki.index, [name], True)) for name in names)


def _bearing(wiki: Wiki, question: str, meanings: Meanings) -> tuple[bool, set[Fact]]:
    """Whether anything is on file, and the facts that are near enough in meaning to show it.

    The more of a question's subjects the wiki lacks, the nearer they must be.
    """
    best = max(meanings.scores.values(), default=0)
    subjects = [word for word in keywords(question) if names_a_subject(word)]
    # A prefix or a slip is trusted where it leads to what the ranker half agrees with.
    loosely = best >= _FAINTLY_RELATED
    known = [w for w in subjects if wiki.index.mentions(phrases(wiki.index, [w], loosely))]
    lacking = 1 - len(known) / len(subjects) if subjects else 0
    bar = BEARS_ON_IT + lacking * _DOUBT + _DOUBT_OF_A_NAME * has_a_stranger(wiki, question)
    near = {fact for fact, score in meanings.scores.items() if score >= bar}
    if not meanings.is_known:
        return bool(near or known or not subjects), near
    return bool(near) or (bool(known) and not lacking and (loosely or len(known) == 1)), near


def rank_facts(wiki: Wiki, question: str, meanings: Meanings) -> list[Fact]:
    """Most relevant first. Empty when nothing on file bears on the question."""
    named = set(wiki.index.named(map(fold, name_candidates(question))).values())
    is_on_file, near = _bearing(wiki, question, meanings)
    if not is_on_file and (not named or (meanings.is_known and has_a_stranger(wiki, question))):
        return []
    matched = match_facts(wiki, question, meanings, SEARCH_HITS)

    pages = dict.fromkeys(sorted(named), 1.0)
    sources: dict[str, float] = defaultdict(float)
    for fact, score in matched.items():
        if meanings.is_known and fact not in near and score < _MATCHED:
            continue
        pages[fact.stem] = max(pages.get(fact.stem, 0), score)
        for source in fact.sources:
            sources[source.id] = max(sources[source.id], score)
    sources = _best(sources, _PAGES_WALKED)
    for source_id, score in sources.items():
        cited_by = wiki.index.citing(source_id, _NEIGHBOURS)
        sources[source_id] = score * _BY_CONVERSATION * _thinning(len(cited_by))
        for stem in cited_by:
            # Chats wander, so this vouches for what was said there more than for the whole page.
            pages[stem] = max(pages.get(stem, 0), sources[source_id] / 3)
    for _ in range(_HOPS):
        for stem, score in _best(pages, _PAGES_WALKED).items():
            for other, share in () if _is_mixed(wiki, stem) else _neighbours(wiki, stem):
                pages[other] = max(pages.get(other, 0), score * share)

    def relevance(fact: Fact) -> float:
        said_alongside = max((sources.get(source.id, 0) for source in fact.sources), default=0)
        score = max(matched.get(fact, 0), said_alongside) + pages[fact.stem] / 2
        score += 0.3 if fact.stem in named else 0
        return score * _HISTORY if fact.kind == "history" else score

    read = _best(pages, _PAGES_READ)
    mixed = {stem for stem in read if _is_mixed(wiki, stem)}

    def bears(fact: Fact) -> bool:
        """A link vouches for a thing's facts, but not for all that an area gathers."""
        if fact.stem not in mixed:
            return pages[fact.stem] >= _LINKED or fact in near
        bar = _MATCHED_NEAR if fact in near or not meanings.is_known else _MATCHED
        return fact.stem in named or matched.get(fact, 0) >= bar

    scores = {f: relevance(f) for f in wiki.index.facts_of(read) if f.kind != "note" and bears(f)}
    floor = _FLOOR * max(scores.values(), default=0)
    return [fact for fact, score in _best(scores, len(scores)).items() if score >= floor]


def _is_mixed(wiki: Wiki, stem: str) -> bool:
    """Its facts and links are on many subjects."""
    return wiki.index.listings([stem])[stem].infobox.get("type", [""])[0] in GATHERING


def _neighbours(wiki: Wiki, stem: str) -> Iterator[tuple[str, float]]:
    outward = wiki.index.links_from(stem)[:_NEIGHBOURS]
    targets = wiki.index.named(fold(link.target) for link in outward)
    for link in outward:
        if target := targets.get(fold(link.target)):
            yield target, _BY_INFOBOX if link.field else _BY_TEXT * _thinning(len(outward))
    inward = wiki.index.links_to(stem, _NEIGHBOURS)
    for link in inward:
        yield link.stem, (_BY_INFOBOX if link.field else _BY_TEXT) * _thinning(len(inward))


def _thinning(count: int) -> float:
    return float(min(1, _CROWD / max(count, 1)) ** 0.5)


def _best(scores: dict[_Key, float], count: int) -> dict[_Key, float]:
    return dict(heapq.nlargest(count, scores.items(), key=lambda item: item[1]))
