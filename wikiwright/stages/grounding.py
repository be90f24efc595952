"""Grounding: a statement enters an article only on the evidence of its source."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from functools import cache

from wikiwright.inference.prompts import load_prompt
from wikiwright.stages.model import Model
from wikiwright.stages.sentences import Sentence, split_sentences
from wikiwright.stages.words import content, negated, normalize, particulars, stems
from wikiwright.vault.policy import Grounding

_CLAUSE_BREAK = re.compile(r"[;:—]| [-–] |,? \b(?:but|so|though|although|because)\b|, (?:and|I)\b")
_HEDGE = re.compile(
    r"\b(?:might|may|maybe|perhaps|probably|thinking(?! about how)|considering|want|wants"
    r"|hope|hopes|hoping|plan|plans|planning|used to)\b"
)
_AFTER_DETERMINER = re.compile(r"\b(?:user's|their|[Tt]he|[Aa]n?) (?=(\w+))")
# A statement in the source's own words and order is seldom wrong. In log-odds.
_SAME_WORDS_BIAS = 1.5


class Reason(StrEnum):
    ABSENT = "evidence_absent"
    TOO_SHORT = "evidence_too_short"
    NOT_IN_SOURCE = "evidence_not_in_source"
    TOO_PLENTIFUL = "evidence_too_plentiful"
    UNSUPPORTED = "evidence_not_supporting"


def quote(message: str, sentence: Sentence, limits: Grounding) -> str:
    """The sentence, with its neighbours if it is too short to count alone."""
    start, end = sentence.start, sentence.end
    if end - start >= limits.shortest_quote:
        return sentence.text
    around = split_sentences(message)
    while len(normalize(message[start:end])) < limits.shortest_quote:
        later = [other.end for other in around if other.end > end]
        earlier = [other.start for other in around if other.start < start]
        if later and not message[end : later[0]].count("\n") > 2:
            end = min(later[0], start + limits.longest_quote)
        elif earlier:
            start = max(earlier[-1], end - limits.longest_quote)
        else:
            return message[start : start + limits.longest_quote].strip()
        if end - start >= limits.longest_quote:
            break
    return message[start:end]


def check_quotes(quotes: Sequence[str], sources: Sequence[str], limits: Grounding) -> Reason | None:
    texts = [normalize(source) for source in sources]
    given = [normalize(quoted) for quoted in quotes if quoted.strip()]
    if not given:
        return Reason.ABSENT
    if len(given) > limits.most_quotes:
        return Reason.TOO_PLENTIFUL
    if not all(any(quoted in text for text in texts) for quoted in given):
        return Reason.NOT_IN_SOURCE
    if not any(len(quoted) >= limits.shortest_quote or quoted in texts for quoted in given):
        return Reason.TOO_SHORT
    return None


def is_supported(model: Model, statement: str, source: str) -> bool:
    if not keeps_to(statement, source):
        return False
    doubt_needed = 0.0
    if _follows(statement, source):
        doubt_needed = _SAME_WORDS_BIAS
    elif content(statement) <= content(source) and len(particulars(statement)) < 2:
        # Reordered, but with no two names that could have changed places.
        doubt_needed = _SAME_WORDS_BIAS / 2
    return model.lean("support", source=source, claim=statement) > -doubt_needed


def keeps_to(statement: str, source: str) -> bool:
    """No new name or number, few new words, and no negation or hedge gained or lost."""
    said, known = content(statement), content(source)
    if particulars(statement) - known or len(said - known) > max(1, len(said) // 3):
        return False
    # A new noun is an invention, and a word from the prompt's examples is a leak.
    if (content(" ".join(_AFTER_DETERMINER.findall(statement))) | said & _example_words()) - known:
        return False
    if not said & known or (negated(statement) and not negated(source)):
        return False
    # A word said more often than in the source has taken the place of another.
    if any(
        Counter(stems(part)) - Counter([*stems(source), *said - known])
        for part in statement.split(";")
    ):
        return False
    someone = re.match(r"My (\w+)(?!.*\bI\b)", source)
    if someone and statement.startswith("The user ") and not content(someone[1]) <= said:
        return False
    if any(
        _is_not_the_users(verb, source) for verb in re.findall(r"he user (\w{3,})s\b", statement)
    ):
        return False
    clause = max(
        _CLAUSE_BREAK.split(re.sub(r"^No\b", "", source)),
        key=lambda part: (len(content(part) & said), negated(part) == negated(statement)),
    )
    if negated(clause) and not negated(statement):
        return False
    return not _HEDGE.search(clause) or _HEDGE.search(statement) is not None


def _is_not_the_users(verb: str, source: str) -> bool:
    """The source's "it depends" or ", depending" must not become "the user depends"."""
    pattern = rf"\b(?:it|he|she|that|this) (?:\w+ly )?{verb}s\b|, {verb}ing\b"
    return re.search(pattern, source, re.IGNORECASE) is not None


def _follows(statement: str, source: str) -> bool:
    remaining = iter(stems(source))
    return all(stem in remaining for stem in stems(statement))


@cache
def _example_words() -> set[str]:
    return content(" ".join(example["answer"] for example in load_prompt("claim").examples))
