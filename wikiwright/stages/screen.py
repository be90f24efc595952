"""Screen: which of the user's sentences tell something about their own life."""

import re

from wikiwright.stages.model import Model
from wikiwright.stages.sentences import Sentence
from wikiwright.stages.words import content, is_english, particulars

_DAYDREAM = re.compile(
    r"\bif\b.*(?:\bwould\b|['’]d\b)|(?:\bwould\b|['’]d\b).*\bif\b"
    r"|\bI wish\b|^(?:imagine|suppose|pretend)\b",
    re.IGNORECASE,
)
# People often drop the "I": "Just got a kayak."
_SELF = re.compile(
    r"\b(?:I|my|we|our|me|mine)\b|^(?:just |finally )?(?:\w{2,}ed|got|bought|sold|been|gave) ",
    re.IGNORECASE,
)
_PLAINLY_FIRST_HAND = re.compile(
    r"\b(?:I|we)(?:['’](?:m|ve|re))?"
    r"(?: (?:am|have|been|do|don['’]t|not|no longer|just|also|so|quite|now|still|\w+ly))*"
    r" (?:own|bought|sold|use|used to|lov(?:e|ing)|like|enjoy\w*|prefer|hate|dislike"
    r"|(?:more )?into|keen on|(?:an? )?(?:\w+ )?fan of|tired of|gone off|lost interest|drawn to)\b"
    r"(?! (?:that|this|how|your?)\b)",
    re.IGNORECASE,
)
_MUSING = re.compile(
    r"\b(?:sounds?|seems?) like\b|\bmakes me (?:wonder|think)"
    r"|\bI(?:['’](?:m|d|ve)| am| was| can| would)?(?: \w+ly| just| also)?"
    r" (?:think|thought|imagine|wonder\w*|guess|suppose|agree|see|mean|curious|hoping"
    r"|understand|believe|heard|thinking about how)\b(?! (?:I|we|my)\b)",
    re.IGNORECASE,
)
_ABOUT_THE_CHAT = re.compile(
    r"\b(?:conversation|chat|chatting|discuss\w*|thanks?|appreciate|with you|your help|help me"
    r"|(?:have|need|got) to (?:go|run)\b[^ ]|wanted to (?:ask|update|mention|share|tell))",
    re.IGNORECASE,
)
_INTRODUCES_PASTE = re.compile(r"\b(?:this|these|following|here)\b.*:$", re.IGNORECASE)
_THIS_CHAT = re.compile(r"\b(?:our|this) (?:conversation|chat|discussion)\b", re.IGNORECASE)
_REQUEST = re.compile(
    r"(?:please )?(?:tell|explain|describe|show|give|help|write|fix|add|make|compare|list)\b",
    re.IGNORECASE,
)
_OWN_THING = re.compile(r"\bmy (?!day|mind|own|question|preference|taste|opinion)", re.IGNORECASE)


def speaks_of_self(text: str) -> bool:
    return _SELF.search(text) is not None


def is_plainly_first_hand(text: str) -> bool:
    return _PLAINLY_FIRST_HAND.search(text.replace("*", "")) is not None


def brings_up_own_thing(text: str) -> bool:
    """Whether what follows in the message may be more about something of the user's."""
    named = speaks_of_self(text) and particulars(text)
    return bool(named or _OWN_THING.search(text) or is_plainly_first_hand(text))


def may_state_fact(sentence: Sentence, *, follows_own_thing: bool = False) -> bool:
    """False where code knows the answer: questions, daydreams, musings and general remarks."""
    text = sentence.text
    if sentence.asks or _DAYDREAM.search(text) or not content(text):
        return False
    if _INTRODUCES_PASTE.search(text) and not speaks_of_self(text):
        return False
    if _THIS_CHAT.search(text) and not particulars(text):
        return False
    if not is_english(text) or is_plainly_first_hand(text) or _OWN_THING.search(text):
        return True
    if _MUSING.search(text):
        # An opinion counts when it is about a named thing. Acronyms are mostly broad topics.
        return re.search(r"(?<=[a-z] )[A-Z][a-z]", text) is not None
    if not brings_up_own_thing(text) and (_ABOUT_THE_CHAT.search(text) or is_request(text)):
        return False
    if not speaks_of_self(text) and re.match(r"(?:That|Th[eo]se|This|So)\b", text):
        return False
    return speaks_of_self(text) or follows_own_thing or bool(particulars(text))


def is_first_hand(model: Model, sentence: str) -> bool:
    return is_plainly_first_hand(sentence) or model.lean("screen", text=sentence) > 0


def is_request(sentence: str) -> bool:
    """A question in the form of an order."""
    return _REQUEST.match(sentence) is not None


def may_ask_about_thing(sentence: Sentence) -> bool:
    """False for a question about the assistant itself, or with hardly a word of substance."""
    text = sentence.text
    if not sentence.asks and not is_request(text):
        return False
    if re.search(r"\byour?\b", text, re.IGNORECASE) and not _OWN_THING.search(text):
        return bool(particulars(text)) or bool(re.search(r"\b(?:can|could) you\b", text, re.I))
    return len(content(text)) >= 2 or bool(particulars(text)) or not is_english(text)


def asked_about(question: str, name: str) -> str | None:
    """A question about "my" thing shows that the user has it."""
    owned = re.search(rf"\bmy {re.escape(name)}(?![\w'’-])", question, re.IGNORECASE)
    if not owned or _DAYDREAM.search(question) or not _OWN_THING.match(owned[0]):
        return None
    return f"The user asked about their {name}."
