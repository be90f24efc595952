"""The words of a question that are worth searching for."""

import re

from wikiwright.vault.markup import UNSPACED

_MAX_WORDS = 64
_WORD = re.compile(r"[^\W_]+(?:[.,-]\d+)*")

_FILLER_WORDS = """
    a about after again all also am an and any anything are as at be been before being both but by
    can could d did didn do does doesn doing don each else ever for from had has have having he her
    here him his how i if in into is isn it its just ll m many me might mine more most much must my
    myself no nor not of off on once one only or other our out over please re s shall she should so
    some something such t tell than that the their them then there these they this those to too up
    us user ve very was we were what when where whether which while who whom whose why will with
    would you your
"""
# They narrow a search but name no subject: "my favourite tea" is not on file for "favourite".
_GENERAL_WORDS = """
    best better bought buy called current currently enjoy far favorite favourite find get give go
    good got keep kind know last like live long love made make name named need new next now often
    old own owned play prefer recommend say size sort still suggest take thing time type use used
    using usually want year years
"""
# Everyday words for one idea, and irregular forms that stemming can't join.
_RELATED_WORDS = """
    afford affordable cheap expensive budget price cost paid pay spend spent
    buy bought purchase
    sell sold
    make made
    build built
    write wrote written
    teach taught
    drive drove driven
    ride rode
    eat ate
    keep kept
    break broke broken
    grow grew grown
    choose chose chosen picked
    favourite favorite
    dislike hate
    job career employer
    child children kid
    mother mum mom
    father dad
    trip travel holiday vacation
    allergy allergic
    car vehicle
    app software
    pet animal
    food dish recipe
    film movie
    book novel author
    music musician album song band
"""
_FILLER = frozenset(_FILLER_WORDS.split())
_GENERAL = frozenset(_GENERAL_WORDS.split())
_RELATED = {word: line.split() for line in _RELATED_WORDS.splitlines() for word in line.split()}


def searchable(text: str) -> str:
    """In scripts written without spaces, each character is indexed as a word."""
    return text if text.isascii() else re.sub(f"[{UNSPACED}]", r" \g<0> ", text)


def content_words(text: str) -> list[str]:
    """The text's words without filler. Filler stays when there is nothing else, as in "The Who"."""
    words = []
    for part in re.split(f"([{UNSPACED}]+)", text.lower()):
        if re.match(f"[{UNSPACED}]", part):
            words += [part[start : start + 2] for start in range(max(len(part) - 1, 1))]
        else:
            words += _WORD.findall(part)
    return [word for word in words if word not in _FILLER] or words


def is_filler(text: str) -> bool:
    return _FILLER.issuperset(_WORD.findall(text.lower()))


def keywords(text: str) -> list[str]:
    return list(dict.fromkeys(content_words(text)))[:_MAX_WORDS]


def names_a_subject(word: str) -> bool:
    return word not in _GENERAL and word not in _FILLER


def phrases(*words: str) -> list[str]:
    """The words and their relatives, as the index takes them."""
    related = (relative for word in words for relative in _RELATED.get(word) or _forms(word))
    return [searchable(word) for word in dict.fromkeys(related)]


def _forms(word: str) -> list[str]:
    """The stemmer takes a singular's own s for a plural, and so parts "atlas" from "atlases"."""
    if word.endswith("ses"):
        return [word, word.removesuffix("es")]
    return [word, f"{word}es"] if word.endswith("s") else [word]


def name_candidates(question: str, longest: int = 6) -> list[str]:
    """Every run of words that could be a title or an alias."""
    words = [word.strip("?!.,;:()[]\"“”'‘’") for word in question.split()[: 4 * _MAX_WORDS]]
    return [
        " ".join(run)
        for start in range(len(words))
        for end in range(start + 1, min(start + longest, len(words)) + 1)
        if (run := words[start:end]) and (len(run) > 1 or names_a_subject(run[0].lower()))
    ]
