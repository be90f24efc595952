"""The librarian's sentences: a wording for claims, which stands only while all of them do."""

import re
from collections.abc import Iterable, Sequence

from wikiwright.vault.errors import RefusedError
from wikiwright.vault.record.edits import Reword
from wikiwright.vault.record.records import Record

_WORD = re.compile(r"\d+(?:[-.,:]\d+)*|[^\W\d_]+")
_KEPT_SHARE = 0.7


def standing(record: Record, repeating: Iterable[Sequence[str]]) -> list[Reword]:
    """The rewordings that show. `repeating` groups the claims that say the same as each other.

    When one claim is corrected, the others go back to their own words. So they do when a claim
    comes to share its sentence with another wording, which would hide theirs.
    """
    alike = {id: set(group) for group in repeating for id in group}
    touched = {*record.owner.wording, *record.owner.deleted}
    shown: list[Reword] = []
    taken: set[str] = set()
    for rewording in record.rewordings:
        own = set(rewording.claims)
        if not own <= alike.keys():
            continue
        sentence = set().union(*(alike[id] for id in own))
        hold_together = len({is_superseded(record, id) for id in own}) == 1
        if not sentence & taken and (own & touched or (hold_together and not sentence & touched)):
            shown.append(rewording)
            taken |= sentence
    return shown


def is_superseded(record: Record, claim_id: str) -> bool:
    return bool(record.superseded.get(claim_id)) and claim_id not in record.owner.restored


def may_reword(record: Record, rewording: Reword) -> bool:
    """Not if a claim has since gone, been corrected or touched, or left to open the page."""
    ids, owner = set(rewording.claims), record.owner
    overlapping = [old for old in record.rewordings if ids & set(old.claims)]
    touched = {*owner.wording, *owner.deleted, *owner.moved}
    if (
        not ids <= record.claims.keys()
        or touched & ids.union(*(old.claims for old in overlapping))
        or any(is_superseded(record, id) for id in ids)
    ):
        return False
    entries = [record.claims[id] for id in rewording.claims]
    if record.opening in ids and record.claims[record.opening].section != entries[0].section:
        return False
    if len({(entry.claim.role, entry.claim.speaker) for entry in entries}) > 1:
        raise RefusedError("a tightened sentence would mix two speakers")
    neighbours = [
        entry.claim.text
        for id, entry in record.claims.items()
        if id not in ids and entry.section == entries[0].section
    ]
    if fault := fault_in(rewording.text, [entry.claim.text for entry in entries], neighbours):
        raise RefusedError(fault)
    return True


def fault_in(text: str, originals: Sequence[str], neighbours: Sequence[str] = ()) -> str | None:
    """Why `text` can't stand for the originals, in a section that also holds the neighbours."""
    said, known = words_in([text]), words_in(originals)
    if particulars(originals) - said:
        return "a tightened sentence would lose a name, a number or a date"
    if particulars([text]) - known:
        return "a tightened sentence would gain a name, a number or a date"
    before = known | words_in(neighbours)
    if len(before & (said | words_in(neighbours))) < _KEPT_SHARE * len(before):
        return "the section would lose too many of its words"
    return None


def words_in(texts: Iterable[str]) -> set[str]:
    return {word.casefold() for text in texts for word in _WORD.findall(text)}


def particulars(texts: Iterable[str]) -> set[str]:
    return {
        word.casefold()
        for text in texts
        for place, word in enumerate(_WORD.findall(text))
        if word[0].isdigit() or (place and word != word.lower())
    }
