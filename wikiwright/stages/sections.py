"""Section-route: where in an article a statement belongs."""

from collections.abc import Sequence

from wikiwright.domain.evidence import ClaimKind
from wikiwright.stages.model import Model
from wikiwright.stages.words import names_and_numbers, words
from wikiwright.vault.edits import LEAD

LEAD_SENTENCES = 3
_CLOSING = ("history", "see also", "references")
# A claim of these kinds has its heading, and needs no vote.
FIXED_HEADINGS: dict[ClaimKind, str] = {
    "decision": "Decisions",
    "rule": "Rules",
    "outcome": "Problems and fixes",
}
_USUAL_HEADINGS: dict[ClaimKind, str] = {
    "preference": "Preferences",
    "plan": "Plans",
    "learned": "Notes",
}
_HEADING_WORDS = 5
_MOST_VOTES = 8


def takes_statements(heading: str) -> bool:
    return heading.casefold() not in _CLOSING


def worth_a_vote(text: str, headings: Sequence[str]) -> list[str]:
    """Of headings in order of size, a fixed number, so that a long article costs no more."""
    said = set(words(text.casefold()))
    open_to_all = [heading for heading in headings if heading not in FIXED_HEADINGS.values()]
    ranked = sorted(open_to_all, key=lambda h: (h != LEAD, said.isdisjoint(words(h.casefold()))))
    return ranked[:_MOST_VOTES]


def vote(model: Model, text: str, heading: str) -> float:
    return model.lean("section", text=text, heading=heading or "Overview")


def propose_heading(model: Model, text: str, kind: ClaimKind = "fact") -> str:
    """A new section's heading. With no usable one, the statement goes in the lead."""
    if known := (FIXED_HEADINGS | _USUAL_HEADINGS).get(kind):
        return known
    heading = model.write("heading", text=text).strip(' ".:#*')
    parts = heading.replace("&", "and").split()
    if not 0 < len(parts) <= _HEADING_WORDS or not all(p.replace("-", "").isalpha() for p in parts):
        return LEAD
    # A heading that retells its first sentence would fit no other.
    retells = {word.casefold() for word in names_and_numbers(text)} & set(words(heading.casefold()))
    if heading.casefold() in ("none", "overview") or retells:
        return LEAD
    return " ".join(parts).capitalize() if takes_statements(heading) else "Background"
