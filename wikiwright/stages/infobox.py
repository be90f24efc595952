"""An article's type, and the infobox values that a claim gives."""

from collections.abc import Mapping, Sequence

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.errors import BadAnswerError
from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name
from wikiwright.vault.policy.meta_pages import ArticleType

OWNED = "owned"
_NONE = "none"
# One statement may give several fields, which then share the probability.
_LEAST_SHARE, _AGAINST_NONE = 0.15, 0.8
# In log-odds. A near miss reads as true: any tool passes for "the platform".
_VALUE_MARGIN = 0.8
_LONGEST_VALUE = 60
# The user's own word for a thing outweighs what a small model half remembers of its maker.
_NAMED_TYPE_ODDS = 8


def choose_type(model: Model, name: str, text: str, types: Mapping[str, ArticleType]) -> str | None:
    """None unless the model names a type on offer."""
    fields = {"types": ", ".join(types), "text": text, "name": name}
    offers = {offered: (offered, *about.synonyms) for offered, about in types.items()}
    if not (chosen := type_called(model.write("type", **fields), types)):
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


def fields_told(model: Model, claim: Claim, fields: Sequence[str]) -> list[str]:
    """The fields worth a call. A small model asked about any other field invents a value."""
    is_about_it = claim.role == "user" and find_name(claim.subject, claim.text)
    told = [OWNED] if OWNED in fields and is_about_it else []
    labels = {field: field.replace("_", " ") for field in fields if field != OWNED}
    if not labels:
        return told
    # An option is known by its first token, so fields that open alike make one option.
    openings = list(
        dict.fromkeys([*(label.split()[0] for label in labels.values() if label != _NONE), _NONE])
    )
    asked = {"text": undated(claim.text), "name": claim.subject}
    try:
        *weights, none = model.weigh("fields", openings, fields=", ".join(labels.values()), **asked)
    except BadAnswerError:
        # The owner's fields may begin with one token, as "birthday" and "birthplace" do.
        return [*told, *labels]
    least = max(_LEAST_SHARE, _AGAINST_NONE * none)
    likely = {word for word, weight in zip(openings, weights, strict=False) if weight >= least}
    return told + [field for field, label in labels.items() if label.split()[0] in likely]


def find_value(model: Model, claim: Claim, field: str) -> str | bool | None:
    text, name = undated(claim.text), claim.subject
    if claim.kind == "plan" and field in (OWNED, "price"):
        return None
    if field == OWNED:
        return is_owned(model, text, name)
    label = field.replace("_", " ")
    try:
        answer = model.write("field", text=text, field=label, name=name)
    except BadAnswerError:
        # An answer that runs on is no value.
        return None
    found = find_name(answer.strip(' ."'), text)
    if found is None or len(found[0]) > _LONGEST_VALUE or find_name(name, found[0]):
        return None
    if fold(found[0]) in (fold(label), _NONE):
        return None
    if field == "price" and not any(map(str.isdigit, found[0])):
        return None
    return found[0] if gives_value(model, text, name, field, found[0]) else None


def is_owned(model: Model, text: str, name: str) -> bool | None:
    return {"has": True, "gone": False}.get(model.choose("ownership", text=text, name=name))


def gives_value(model: Model, text: str, name: str, field: str, value: str) -> bool:
    """A value in the text may be one that it denies, or has left behind."""
    said = f"The {field.replace('_', ' ')} of {name} is {value}."
    return model.lean("verify", context="", message=text, claim=said) > _VALUE_MARGIN
