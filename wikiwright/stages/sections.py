"""Shelve: under which of a page's headings a statement belongs."""

from collections.abc import Sequence

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.domain.pages import GATHERING, PageKind
from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.vault.markdown.page import CLOSING_KEYS
from wikiwright.vault.policy.layout import LAST_RESORT, OVERVIEW, Layout
from wikiwright.vault.record.edits import LEAD

# So that a long article costs no more.
_MOST_OTHER_HEADINGS = 6
_TROUBLE = "Problems and fixes"
_OF_A_THING = (LEAD, "Features", "Use", _TROUBLE)
_OF_A_PROJECT = (LEAD, "Stack", "Design", _TROUBLE, "Status")


def headings_on_offer(
    claim: Claim,
    page: PageKind,
    layout: Layout,
    present: Sequence[str] = (),
    may_lead: bool = True,
) -> list[str]:
    """`present` are the headings that the owner gave the page."""
    usual = [h for h in layout.headings_for(page, claim) if may_lead or h != LEAD]
    if not usual:
        usual = [h for h in layout.headings_for("area", claim) if h != LEAD] or [LAST_RESORT]
    known = {*map(str.casefold, layout.headings(page)), *CLOSING_KEYS, LEAD}
    others = [heading for heading in present if heading.casefold() not in known]
    # A page that gathers many subjects has an order of preference, and nothing to choose from.
    return [*(usual[:1] if page in GATHERING else usual), *others[:_MOST_OTHER_HEADINGS]]


def tells_of_trouble(model: Model, text: str, in_a_project: bool = False) -> bool:
    return shelve(model, text, _OF_A_PROJECT if in_a_project else _OF_A_THING) == _TROUBLE


def shelve(model: Model, text: str, headings: Sequence[str]) -> str:
    """The first heading takes what is unclear."""
    if len(headings) == 1:
        return headings[0]
    shown = [heading or OVERVIEW for heading in headings]
    answer = fold(model.write("shelve", text=undated(text), choices="; ".join(shown)).strip(' ."#'))
    return next(
        (h for h, name in zip(headings, shown, strict=True) if fold(name) == answer), headings[0]
    )
