"""Recognises what the owner has had forgotten. Only hashes of it are kept."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from wikiwright.domain.claims import Claim
from wikiwright.names import fold, stable_id
from wikiwright.vault.markdown.markup import UNSPACED
from wikiwright.vault.record.edits import (
    AddClaim,
    Describe,
    Edit,
    Operation,
    Retitle,
    SetField,
    Signal,
    Split,
)
from wikiwright.vault.record.index import Index

FORGOTTEN_TITLE = "(title forgotten)"
# A commit's message must not repeat what is being forgotten.
FORGETTING = "Forget, at the owner's request"

_WORD = re.compile(rf"[^\W{UNSPACED}]+(?:[-.][^\W{UNSPACED}]+)*[+#]*|[{UNSPACED}]")
_LONGEST_NAME_WORDS = 10
# Of all words in English text. "Biscuit" and "python" are above it, and most people's names below.
_EVERYDAY_SHARE = 0.5e-6
_SENTENCE_END = re.compile(r"[.!?\n]")


def conversation_hash(id: str) -> str:
    return stable_id("conversation", id)


def name_hash(name: str) -> str:
    return stable_id("name", fold(name))


def proper_hash(name: str) -> str:
    """Listed beside a name's own hash, it says that in lower case the name is just a word."""
    return stable_id("proper", fold(name))


def names_like_words(names: Iterable[str], said: Sequence[str]) -> Iterator[str]:
    """Those that are everyday words too, like a dog called Biscuit.

    `said` are statements about the thing. If they have it in lower case, it is that word's meaning.
    """
    # Imported here, because only `forget` needs the dictionary.
    from spellchecker import SpellChecker

    dictionary = SpellChecker()
    for name in names:
        words = name.lower().split()
        is_everyday = all(dictionary.word_usage_frequency(w) >= _EVERYDAY_SHARE for w in words)
        lower = re.compile(rf"(?<!\w){re.escape(name.lower())}(?!\w)")
        if is_everyday and said and not any(map(lower.search, said)):
            yield name


@dataclass(frozen=True)
class Forgotten:
    hashes: Set[str]
    index: Index

    def is_named_in(self, text: str, trust_openings: bool = True) -> bool:
        """Whether a forgotten name occurs, other than inside another article's longer name.

        Any word has a capital where it opens a sentence, so that may or may not be trusted.
        """
        words = list(_WORD.finditer(text))
        covered = 0
        for first, word in enumerate(words):
            for end in range(min(len(words), first + _LONGEST_NAME_WORDS), max(first, covered), -1):
                name = text[word.start() : words[end - 1].end()]
                if name_hash(name) in self.hashes:
                    if proper_hash(name) not in self.hashes:
                        return True
                    has_article = fold(name[len(word[0]) :]) == fold(name)
                    is_opening = not first or _SENTENCE_END.search(
                        text, words[first - 1].end(), word.start()
                    )
                    if not (has_article or name.islower() or (is_opening and not trust_openings)):
                        return True
                elif self.index.named(name):
                    covered = end
                    break
        return False

    def covers(self, claim: Claim) -> bool:
        is_its_source = conversation_hash(claim.source.id) in self.hashes
        is_quoted = (self.is_named_in(text, trust_openings=False) for text in claim.texts)
        return is_its_source or self.is_named_in(claim.text) or any(is_quoted)

    def retitled(self, claim: Claim) -> Claim:
        """A footnote carries its conversation's title, which may name the forgotten thing."""
        if not self.is_named_in(claim.source.title):
            return claim
        source = claim.source.model_copy(update={"title": FORGOTTEN_TITLE})
        return claim.model_copy(update={"source": source})

    def screen(self, edit: Edit) -> Edit | None:
        """What is left of an edit. Work that was under way must not bring anything back."""
        if not self.hashes:
            return edit
        if name_hash(edit.title) in self.hashes:
            return None
        kept = tuple(filter(None, map(self._screen, edit.operations)))
        adds = [any(isinstance(op, AddClaim) for op in ops) for ops in (edit.operations, kept)]
        if not kept or adds == [True, False]:
            return None
        return edit.model_copy(update={"operations": kept})

    def _screen(self, operation: Operation) -> Operation | None:
        match operation:
            case AddClaim() if self.covers(operation.claim):
                return None
            case AddClaim():
                return operation.model_copy(update={"claim": self.retitled(operation.claim)})
            case Describe():
                aliases = tuple(a for a in operation.aliases if name_hash(a) not in self.hashes)
                return operation.model_copy(update={"aliases": aliases})
            case Retitle() | Split() | Signal() if name_hash(operation.title) in self.hashes:
                return None
            case SetField() if self.is_named_in(str(operation.value)):
                return None
        return operation
