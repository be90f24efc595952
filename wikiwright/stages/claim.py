"""Claim: one of the user's sentences becomes short third-person statements."""

import re

from wikiwright.errors import BadAnswerError
from wikiwright.stages.model import Model
from wikiwright.stages.pronouns import points_back
from wikiwright.stages.screen import speaks_of_self
from wikiwright.stages.words import FUNCTION_WORDS, content, is_english, negated, particulars

_FIRST_PERSON = re.compile(r"^(?:I|My|We|Our)\b|\b(?:I['’](?:m|ve|d|ll)|my|me|myself)\b")
_REFUSAL = re.compile(r"(?:I['’]m sorry|I am sorry|I can(?:not|['’]t) (?:help|assist)|As an AI)")
_PREAMBLE = re.compile(r"^(?:(?:You know|Oh|Well|Actually), )?Speaking of [^,.]{1,60}, (?=.{12})")
_ASSENT = re.compile(r"^(?:Yes|Yeah|Oh|Well), the user")
_THIRD_PERSON = (
    (r"^I['’]m\b|^I am\b", "The user is"),
    (r"^I['’]ve\b|^I have\b", "The user has"),
    (r"^I\b", "The user"),
    (r"^My\b", "The user's"),
    (r"\bmy\b", "their"),
)


def without_flourish(sentence: str) -> str:
    """Emphasis marks and "Speaking of...," state nothing, and mislead a small model."""
    return _PREAMBLE.sub("", re.sub(r"\*{1,2}(\w[^*]*)\*{1,2}", r"\1", sentence))


def restate(model: Model, sentence: str) -> list[str]:
    """Statements that together hold every name, number and negation of the sentence."""
    if not is_english(sentence):
        return [verbatim(sentence)]
    answer = model.write("claim", draft=_guess(sentence), text=sentence)
    lines = [line.strip().removeprefix("- ") for line in answer.splitlines() if line.strip()]
    if not lines or (_REFUSAL.match(lines[0]) and not _REFUSAL.match(sentence)):
        raise BadAnswerError("The model refused, or gave no statement.")
    lines = [_with_true_owner(_ASSENT.sub("The user", line), sentence) for line in lines]
    whole = " ".join(lines)
    if "user" in whole and "user" not in sentence and not speaks_of_self(sentence):
        # It was in the third person already.
        return [sentence[0].upper() + re.sub(r"!$", ".", sentence[1:])]
    if (
        particulars(sentence) - content(whole)
        or len(content(sentence) - content(whole)) > max(4, len(content(sentence)) // 2)
        or (negated(re.sub(r"^No\b", "", sentence)) and not negated(whole))
        or any(_FIRST_PERSON.search(line) for line in lines)
    ):
        return [verbatim(sentence)]
    statements: list[str] = []
    for line in dict.fromkeys(lines):
        line = line if line[-1] in ".!" else f"{line}."
        if statements and points_back(line):
            # One sentence, so that one citation covers both halves.
            opening = line[0].lower() if line.split()[0].lower() in FUNCTION_WORDS else line[0]
            statements[-1] = f"{statements[-1][:-1]}; {opening}{line[1:]}"
        elif not any(content(line) == content(other) for other in statements):
            statements.append(line)
    return statements


def verbatim(sentence: str) -> str:
    """For when a rewording loses something, or can't be checked."""
    return "The user said: “{}”".format(re.sub('["“”]', "'", sentence))


def _with_true_owner(line: str, sentence: str) -> str:
    """Models like to open with "The user's", whoever the thing belongs to."""
    if claimed := re.match(r"The user's ([\w-]+)", line):
        owner = re.search(rf"\b(my|our|his|her|its|their|\w+['’]s) {claimed[1]}\b", sentence, re.I)
        if owner and owner[1].lower() not in ("my", "our"):
            line = line.replace("The user's", owner[1][0].upper() + owner[1][1:], 1)
        elif not speaks_of_self(sentence):
            line = line.replace("The user's", "The", 1)
    opening = sentence.split()[0]
    return re.sub(rf"^The (?={re.escape(opening)} )", "", line) if opening.istitle() else line


def _guess(sentence: str) -> str:
    for pattern, replacement in _THIRD_PERSON:
        sentence = re.sub(pattern, replacement, sentence)
    return sentence
