"""Recognises what the owner has had forgotten. Only hashes of it are kept."""

import re
from collections.abc import Set
from dataclasses import dataclass

from wikiwright.names import fold, stable_id
from wikiwright.vault.edits import (
    AddClaim,
    Claim,
    Describe,
    Edit,
    Operation,
    Retitle,
    SetField,
    Signal,
    Split,
)
from wikiwright.vault.index import Index
from wikiwright.vault.markup import UNSPACED

FORGOTTEN_TITLE = "(title forgotten)"

_WORD = re.compile(rf"[^\W{UNSPACED}]+(?:[-.][^\W{UNSPACED}]+)*[+#]*|[{UNSPACED}]")
_LONGEST_NAME_WORDS = 10


def conversation_hash(id: str) -> str:
    return stable_id("conversation", id)


def name_hash(name: str) -> str:
    return stable_id("name", fold(name))


@dataclass(frozen=True)
class Forgotten:
    hashes: Set[str]
    index: Index

    def is_named_in(self, text: str) -> bool:
        """Whether a forgotten name occurs, other than inside another article's longer name."""
        words = list(_WORD.finditer(text))
        covered = 0
        for first, word in enumerate(words):
            for end in range(min(len(words), first + _LONGEST_NAME_WORDS), max(first, covered), -1):
                name = text[word.start() : words[end - 1].end()]
                if name_hash(name) in self.hashes:
                    return True
                if self.index.named(name):
                    covered = end
                    break
        return False

    def covers(self, claim: Claim) -> bool:
        is_its_source = conversation_hash(claim.source.id) in self.hashes
        return is_its_source or any(map(self.is_named_in, claim.texts))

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
