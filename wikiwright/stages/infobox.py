"""An article's type, and the infobox values that a claim gives."""

import re
from collections.abc import Mapping

from wikiwright.names import plural
from wikiwright.stages.compare import undated
from wikiwright.stages.extract import is_proper
from wikiwright.stages.model import Model
from wikiwright.stages.words import content, find_name, negated
from wikiwright.vault.edits import Claim
from wikiwright.vault.policy import ArticleType

OWNED = "owned"
_LONGEST_VALUE = 60
# These have titles. A phrase in lower case is what one is about, or a whole class of them.
_TITLED_TYPES = ("film", "show", "book", "album")
# The user's own word for a thing outweighs what a small model half remembers of its maker.
_NAMED_TYPE_ODDS = 8
_HAS = r"\buser(?:'s| .*\b(?:their|owns?|has an?|bought|buying|purchased|got|picked up))"
_HAD = (
    r"\buser .*\b(?:sold|gave away|gave|traded in|got rid of|returned|lost|no longer (?:has|owns))"
)
_ADVERB = re.compile(r"\w+ly|last|next|every|today|yesterday|now|again|since|after|before")
_NOT_YET = re.compile(r"\b(?:plans?|planning|wants?|will|might|considering|thinking|going to)\b")


def choose_type(model: Model, name: str, text: str, types: Mapping[str, ArticleType]) -> str | None:
    """None unless the model names a type on offer."""
    fields = {"types": ", ".join(types), "text": text, "name": name}
    possible = {o: about for o, about in types.items() if could_be(name, o, text, types)}
    offers = {offered: (offered, *about.synonyms) for offered, about in possible.items()}
    if not (chosen := type_called(model.write("type", **fields), possible)):
        return None
    users_words = [o for o, words in offers.items() if any(find_name(w, text) for w in words)]
    if not users_words or chosen in users_words:
        return chosen
    own, *others = model.weigh("type", [chosen, *users_words], **fields)
    weight, rival = max(zip(others, users_words, strict=True))
    return rival if weight * _NAMED_TYPE_ODDS > own else chosen


def type_called(answer: str, types: Mapping[str, ArticleType]) -> str | None:
    # "A video game" is a game: the phrase's last words are its head.
    phrase = " " + answer.lower().strip(' ."')
    named = [
        offered
        for offered, about in types.items()
        if any(phrase.endswith(f" {word}") for word in (offered, *about.synonyms))
    ]
    return max(named, key=len, default=None)


def could_be(name: str, offered: str, text: str, types: Mapping[str, ArticleType]) -> bool:
    """A name in front of a plural, as in "Fiat vehicles", is a maker or a standard."""
    words = {offered, *types[offered].synonyms}
    plurals = set(map(plural, words)) - words
    if name.casefold() in plurals or any(find_name(f"{name} {many}", text) for many in plurals):
        return False
    if OWNED in types[offered].fields and _only_describes(name, text, words):
        return False
    spelled = found[0] if (found := find_name(name, text)) else name
    if offered in _TITLED_TYPES and spelled.islower():
        return False
    return types[offered].kind != "person" or _could_be_person(spelled)


def signalled_fields(claim: Claim, article_type: ArticleType) -> list[str]:
    """The fields worth a call. A small model asked about any other field invents a value."""
    return [
        field
        for field, cues in article_type.fields.items()
        if (
            _does(claim, _HAS) or _does(claim, _HAD)
            if field == OWNED
            else not negated(claim.text) and any(find_name(cue, claim.text) for cue in cues)
        )
    ]


def find_value(model: Model, claim: Claim, field: str) -> str | bool | None:
    text = undated(claim.text)
    if _NOT_YET.search(text) and field in (OWNED, "price"):
        return None
    if field == OWNED:
        if _does(claim, _HAD):
            return None if negated(text.replace("no longer", "")) else False
        # The wording and the model must agree.
        return (
            not negated(text) and model.lean("owned", text=text, name=claim.subject) > 0
        ) or None
    answer = model.write("field", text=text, field=field.replace("_", " "), name=claim.subject)
    found = find_name(answer.strip(' ."'), text)
    if found is None or len(found[0]) > _LONGEST_VALUE or find_name(claim.subject, found[0]):
        return None
    if field == "price" and not any(map(str.isdigit, found[0])):
        return None
    return found[0] if content(found[0]) - content(field) - {"none"} else None


def _only_describes(name: str, text: str, type_words: set[str]) -> bool:
    """As in "for Fiat parts". A thing that one can own would have "a" or "the" before it."""
    following = re.findall(rf"\b(?:for|of|with|in) {re.escape(name)} ([a-z]+)\b", text)
    return len(following) == text.count(name) > 0 and all(
        content(word) and word not in type_words and not _ADVERB.fullmatch(word)
        for word in following
    )


def _could_be_person(name: str) -> bool:
    is_named = is_proper(name.split()[-1])
    return is_named and not name.isupper() and not any(map(str.isdigit, name))


def _does(claim: Claim, verb: str) -> bool:
    between = r" (?:(?:an?|the|their|new|used|old|own|second-hand) )*"
    return re.search(verb + between + re.escape(claim.subject) + r"(?!'s)", claim.text) is not None
