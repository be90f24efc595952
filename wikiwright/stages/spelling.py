"""Facts about how a text is written, which hold in any language."""

import re
import unicodedata

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
# Words that open alike are taken for forms of one word.
_STEM = 5
_LITERAL = re.compile(r"^[~.]*/\w|/.*/|\\|^--?[a-z]|\w[@_]\w|^[a-z\d][\w-]+\.[a-z]{2}", re.ASCII)
_MEASURE = re.compile(r"^(?:[\d.]+-?[a-z]+|\d{1,2}) ")


def normalize(text: str) -> str:
    """NFKC with whitespace folded: the form in which quotes are matched."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def words(text: str) -> list[str]:
    return _WORD.findall(normalize(text))


def stems(text: str) -> set[str]:
    return set(stems_in_order(text))


def stems_in_order(text: str, shortest: int = 4) -> list[str]:
    """Of the longer words, names and numbers. Every statement has "the user", so not that."""
    telling = (w.casefold() for w in words(text) if len(w) >= shortest or not w.islower())
    cut = (word if word[0].isdigit() else word[:_STEM] for word in telling)
    return [stem for stem in cut if stem not in ("the", "user")]


def vocabulary(text: str) -> set[str]:
    """With the short words too, which may turn a sentence's sense around."""
    return {word.casefold() for word in words(text)}


def find_name(name: str, text: str) -> re.Match[str] | None:
    """Where the whole name stands in the text, in any case, and not inside a longer word."""
    pattern = r"\s+".join(map(re.escape, name.split()))
    # Scripts written without spaces have no word edges to ask for.
    edge = r"[0-9A-Za-zÀ-ɏͰ-ԯ]"
    return re.search(rf"(?<!{edge}){pattern}(?!{edge})", text, re.IGNORECASE) if pattern else None


def is_proper(name: str) -> bool:
    """Looks like one particular thing: it has a capital or a number, or its script has no case."""
    return not name.islower() or any(map(str.isdigit, _MEASURE.sub("", name)))


def names_and_numbers(text: str) -> list[str]:
    """Less a first word, which has a capital anyway."""
    return [
        word
        for index, word in enumerate(words(text))
        if word[0].isdigit() or (index and len(word) > 1 and word.lower() != word)
    ]


def literals(text: str) -> list[str]:
    """Paths, addresses, flags and names from code, which a changed character makes false."""
    tokens = (token.strip("\"'`“”‘’()[],;:!?").rstrip(".") for token in normalize(text).split())
    return [re.sub(r"['’]s$", "", token) for token in tokens if _LITERAL.search(token)]


def clipped(text: str, longest: int) -> str:
    """Its start, cut at a space where there is one."""
    if len(text) <= longest:
        return text
    return text[: longest + 1].rpartition(" ")[0] or text[:longest]
