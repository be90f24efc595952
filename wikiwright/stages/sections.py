"""Section-route: where in an article a statement belongs."""

from collections.abc import Sequence

from wikiwright.stages.model import Model
from wikiwright.stages.words import content, particulars
from wikiwright.vault.edits import LEAD

LEAD_SENTENCES = 3
_CLOSING = ("history", "see also", "references")
_HEADING_WORDS = 5
_MOST_VOTES = 8


def takes_statements(heading: str) -> bool:
    return heading.casefold() not in _CLOSING


def worth_a_vote(text: str, headings: Sequence[str]) -> list[str]:
    """Of headings in order of size, a fixed number, so that a long article costs no more."""
    said = content(text)
    return sorted(headings, key=lambda h: (h != LEAD, not content(h) & said))[:_MOST_VOTES]


def vote(model: Model, text: str, heading: str) -> float:
    return model.lean("section", text=text, heading=heading or "Overview")


def propose_heading(model: Model, text: str) -> str:
    """A new section's heading. With no usable one, the statement goes in the lead."""
    heading = model.write("heading", text=text).strip(' ".:#*')
    parts = heading.replace("&", "and").split()
    if not 0 < len(parts) <= _HEADING_WORDS or not all(p.replace("-", "").isalpha() for p in parts):
        return LEAD
    # A heading that retells its first sentence would fit no other.
    if heading.casefold() in ("none", "overview") or content(heading) & particulars(text):
        return LEAD
    return " ".join(parts).capitalize() if takes_statements(heading) else "Background"
