"""Claim: one of the user's sentences becomes short third-person statements."""

import re
from collections.abc import Sequence

from wikiwright.errors import BadAnswerError
from wikiwright.stages.model import Model
from wikiwright.stages.sentences import Sentence
from wikiwright.stages.words import content, find_name, negated, particulars

_PRONOUN = re.compile(r"\b(?:[Ii]t|[Ss]he|[Hh]e|[Tt]hey|them)\b")
_DANGLING = re.compile(r"^(?:It|Its|She|He|They|This|That)\b|\b(?:it|them|one)\b")
_FIRST_PERSON = re.compile(r"^(?:I|My|We|Our)\b|\b(?:I['’](?:m|ve|d|ll)|my|me|myself)\b")
_DAYDREAM = re.compile(
    r"\bif\b.*(?:\bwould\b|['’]d\b)|(?:\bwould\b|['’]d\b).*\bif\b"
    r"|\bI wish\b|^(?:imagine|suppose)\b",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"(?:I['’]m sorry|I am sorry|I can(?:not|['’]t) (?:help|assist)|As an AI)")
# People often drop the "I": "Just got a kayak."
_SPEAKS_OF_SELF = re.compile(
    r"\b(?:I|my|we|our|me|mine)\b|^(?:just |finally )?(?:\w{2,}ed|got|bought|sold|been|gave) ",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:please )?(?:tell|explain|describe|show|give|help|write|fix|add|make|compare|list)\b", re.I
)
_EMPTY_PRONOUN = re.compile(
    r"\bit(?:['’]s| is| was)(?: \w+){1,4} (?:to|how|that|when|chatting|talking|going)\b"
    r"|\bit(?:['’]s| is) (?:going|like|more)\b|\b(?:got|get|appreciate|about) it\b|['’]s it\b"
    r"|\bit (?:\w+ly )?(?:sounds|seems|makes|depends|feels like|looks like|would|must)\b",
    re.IGNORECASE,
)
_PLAINLY_FIRST_HAND = re.compile(
    r"\b(?:I|we)(?:['’](?:m|ve|re))?"
    r"(?: (?:am|have|been|do|don['’]t|not|no longer|just|also|so|\w+ly))*"
    r" (?:own|bought|sold|use|used to|love|like|enjoy\w*|prefer|hate|dislike|into|keen on"
    r"|(?:an? )?(?:\w+ )?fan of|tired of|gone off|lost interest)\b(?! (?:that|this|how|your?)\b)",
    re.IGNORECASE,
)
# A sentence with no "I" and no name is mostly a general remark. In log-odds.
_IMPERSONAL_BIAS = 1.0
_THIRD_PERSON = (
    (r"^I['’]m\b|^I am\b", "The user is"),
    (r"^I['’]ve\b|^I have\b", "The user has"),
    (r"^I\b", "The user"),
    (r"^My\b", "The user's"),
    (r"\bmy\b", "their"),
)


def may_state_fact(sentence: Sentence) -> bool:
    """False where code knows the answer: questions, daydreams and bare reactions."""
    if sentence.asks or _DAYDREAM.search(sentence.text):
        return False
    least = 1 if _SPEAKS_OF_SELF.search(sentence.text) or not sentence.text.isascii() else 2
    return len(content(sentence.text)) >= least


def may_name_thing(question: str) -> bool:
    """False for a question about the assistant itself, or with hardly a word of substance."""
    if re.search(r"\byour\b|\babout you\b|\bare you\b", question, re.IGNORECASE):
        return bool(particulars(question))
    return len(content(question)) >= 2 or bool(particulars(question)) or not question.isascii()


def is_request(sentence: str) -> bool:
    """A question in the form of an order."""
    return _REQUEST.match(sentence) is not None


def is_first_hand(model: Model, sentence: str) -> bool:
    if _PLAINLY_FIRST_HAND.search(sentence):
        return True
    about_self = _SPEAKS_OF_SELF.search(sentence) or particulars(sentence) or not sentence.isascii()
    return model.lean("screen", text=sentence) > (0 if about_self else _IMPERSONAL_BIAS)


def carries_on(earlier: Sequence[str], sentence: str) -> bool:
    """Whether the sentence's pronoun may take up a thing that the user has just called theirs."""
    return has_pronoun(sentence) and any(
        _PLAINLY_FIRST_HAND.search(text)
        or re.search(r"\b(?:[Mm]y|[Oo]ur) ", text)
        or (_SPEAKS_OF_SELF.search(text) and particulars(text))
        for text in earlier
    )


def has_pronoun(sentence: str) -> bool:
    return _PRONOUN.search(sentence) is not None and not _EMPTY_PRONOUN.search(sentence)


def find_referent(
    model: Model, earlier: Sequence[str], sentence: str
) -> tuple[int, int, int] | None:
    """What the first pronoun stands for: which of `[*earlier, sentence]` names it, and where."""
    pronoun = _PRONOUN.search(sentence)
    if pronoun is None:
        return None
    answer = model.write("refer", text=" ".join([*earlier, sentence]), pronoun=pronoun[0])
    name = re.sub(r"^(?:the|an?|my) ", "", answer.strip(' ".'), flags=re.IGNORECASE)
    if name.lower() == "none" or not content(name):
        return None
    for index, text in reversed(list(enumerate([*earlier, sentence[: pronoun.start()]]))):
        if found := find_name(name, text):
            determiner = re.search(
                r"\b(?:the|an?|my|our)\s+(?:\w+\s+)?$", text[: found.start()], re.I
            )
            return index, determiner.start() if determiner else found.start(), found.end()
    return None


def with_referent(sentence: str, referent: str) -> str:
    """The sentence with its first pronoun spelled out, so that it stands alone."""
    pronoun = _PRONOUN.search(sentence)
    if pronoun is None:
        return sentence
    name = re.sub(r"^(?:an?|the) ", "the ", referent, flags=re.IGNORECASE)
    rest = re.sub(r"^['’]s (?=been|got)", " has ", sentence[pronoun.end() :])
    rest = re.sub(r"^['’]re\b", " are", re.sub(r"^['’]s\b", " is", rest))
    reading = sentence[: pronoun.start()] + name + rest
    return reading[0].upper() + reading[1:]


def restate(model: Model, sentence: str) -> list[str]:
    """Statements that together hold every name, number and negation of the sentence."""
    answer = model.write("claim", draft=_guess(sentence), text=sentence)
    lines = [line.strip().removeprefix("- ") for line in answer.splitlines() if line.strip()]
    if not lines or (_REFUSAL.match(lines[0]) and not _REFUSAL.match(sentence)):
        raise BadAnswerError("The model refused, or gave no statement.")
    if not _SPEAKS_OF_SELF.search(sentence) and sentence.isascii():
        # The sentence doesn't say whose the thing is.
        lines = [re.sub(r"^The user's ", "The ", line) for line in lines]
    opening = sentence.split()[0]
    if opening.istitle():
        lines = [re.sub(rf"^The (?={re.escape(opening)} )", "", line) for line in lines]
    whole = " ".join(lines)
    if (
        particulars(sentence) - content(whole)
        or (negated(re.sub(r"^No\b", "", sentence)) and not negated(whole))
        or any(_FIRST_PERSON.search(line) for line in lines)
    ):
        return [verbatim(sentence)]
    statements: list[str] = []
    for line in dict.fromkeys(lines):
        line = line if line[-1] in ".!。" else f"{line}."
        if statements and _DANGLING.search(line):
            statements[-1] += f" {line}"
        elif not any(content(line) == content(other) for other in statements):
            statements.append(line)
    return statements


def verbatim(sentence: str) -> str:
    """The statement that can't be wrong, for when the model's wording loses something."""
    return "The user said: “{}”".format(re.sub('["“”]', "'", sentence))


def asked_about(question: str, name: str) -> str | None:
    """A question about "my" thing shows that the user has it."""
    if _DAYDREAM.search(question) or not find_name(f"my {name}", question):
        return None
    return None if find_name(f"my {name}'s", question) else f"The user asked about their {name}."


def _guess(sentence: str) -> str:
    for pattern, replacement in _THIRD_PERSON:
        sentence = re.sub(pattern, replacement, sentence)
    return sentence
