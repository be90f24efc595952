"""What is left of a claim's evidence and infobox values once the owner has reworded it."""

import re
from difflib import SequenceMatcher

from wikiwright.domain.claims import Claim
from wikiwright.names import stable_id
from wikiwright.vault.record.edits import Recheck
from wikiwright.vault.record.librarians_prose import particulars, words_in
from wikiwright.vault.record.records import Record

_TOKEN = re.compile(r"\S*\w|\S")


def wording_id(wording: str) -> str:
    return stable_id("wording", wording)


def check_of(record: Record, claim: Claim, wording: str) -> Recheck | None:
    """The model's verdict, if it was on this very wording."""
    check = record.checks.get(claim.id)
    return check if check and check.wording == wording_id(wording) else None


def still_supports(record: Record, claim: Claim, written: str, wording: str) -> bool:
    """A name or a number that was replaced is a correction. Of other changes the model judges."""
    lost = particulars([claim.text]) - words_in([wording])
    gained = {word for word in particulars([wording]) if word != "i"} - words_in([written])
    check = check_of(record, claim, wording)
    return not (lost and gained) and (check is None or check.holds)


def followed(value: str, written: str, wording: str) -> str | None:
    """An infobox value as the owner's sentence has it: the same, what took its place, or none."""
    place = re.compile(rf"(?<!\w){re.escape(value)}(?![.,]?\d|\w)", re.IGNORECASE)
    found = place.search(written)
    if not found or place.search(wording):
        return value
    old, new = list(_TOKEN.finditer(written)), list(_TOKEN.finditer(wording))
    own = [
        n
        for n, token in enumerate(old)
        if token.start() < found.end() and token.end() > found.start()
    ]
    matcher = SequenceMatcher(None, [t[0] for t in old], [t[0] for t in new], autojunk=False)
    taken: list[re.Match[str]] = []
    for change, first, end, new_first, new_end in matcher.get_opcodes():
        shared = [n for n in range(first, end) if n in own]
        if change == "equal":
            taken += [new[new_first + n - first] for n in shared]
        elif shared:
            # Where more was rewritten, there is no telling which words are the value.
            if len(shared) < end - first or not 0 < new_end - new_first <= len(shared) + 1:
                return None
            taken += new[new_first:new_end]
    return wording[taken[0].start() : taken[-1].end()] if taken else None
