"""What the assistant explained about a thing that the user brought up, in its own words."""

import re

from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.route import designation
from wikiwright.stages.sentences import Sentence

_ASIDE = re.compile(r", (?:so|which) [^,]*\byour?\b.*")
_PERSONAL = re.compile(r"\b(?:[Yy]our?|I|[Ww]e|me|my|let['’]s)\b|[|`!:]|\]\(")
_PRAISE = re.compile(
    r"\b(?:such|great|wonderful|fantastic|amazing|incredibl\w+|fascinating|excellent|lovely|truly"
    r"|definitely|certainly|indeed|sounds|really|interesting|exciting|beautiful)\b"
)
_POINTS_BACK = re.compile(r", so .*\b(?:there|here|that|this)\b.*")
_SUBJECT_WORDS = 6


def explanation(sentence: Sentence, name: str) -> str | None:
    """The sentence as a statement, if the thing is its subject and it addresses nobody."""
    text = _POINTS_BACK.sub(".", _ASIDE.sub(".", sentence.text.replace("*", "")))
    if sentence.asks or _PERSONAL.search(text) or _PRAISE.search(text) or not text.endswith("."):
        return None
    keys = {fold(name), designation(name)}
    opening = text.split()
    for length in range(1, min(_SUBJECT_WORDS, len(opening) - 1)):
        goes_on = opening[length][0].islower()
        if goes_on and fold(" ".join(opening[:length])) in keys:
            return text
    return None


def is_plain_fact(model: Model, text: str) -> bool:
    return model.lean("explain", text=text) > 0
