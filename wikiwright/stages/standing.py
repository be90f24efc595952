"""What a subject is to the user, which decides whether its statement stands on its own page."""

from collections.abc import Sequence
from dataclasses import dataclass

from wikiwright.domain.subjects import Kind, Tie
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name
from wikiwright.stages.subjects import choose_home, relation_in, without_relation

# What these are to the user is also their type.
OWN_KINDS: dict[str, Kind] = {"person": "person", "pet": "thing", "project": "project"}
# In log-odds. One statement makes a project for good, and a tool in use can sound like one.
_PROJECT_MARGIN = 1.4
_MOST_WITNESSES = 3


@dataclass(frozen=True)
class Filing:
    # Its subject's place among the names. None if it belongs to its area.
    name: int | None = None
    tie: Tie = ""
    type: str | None = None


def decide_filing(
    model: Model,
    statement: str,
    names: Sequence[str],
    area: str,
    is_personal: bool,
    others: Sequence[str] = (),
) -> Filing:
    """A statement that only names something is still counted for it, unless it is for About me.

    `others` are the rest of its conversation's statements.
    """
    if not names:
        return Filing()
    chosen = choose_home(model, statement, [*names, area])
    if chosen == len(names) and is_personal:
        return Filing()
    place = chosen % len(names)
    asked = {"text": statement, "name": without_relation(names[place])}
    standing = model.choose("standing", **asked)
    if standing == "project" and not _is_a_project(model, statement, asked["name"], others):
        standing = "other"
    if standing == "other" and chosen == place and relation_in(names[place]):
        standing = "person"
    if standing == "other":
        return Filing() if is_personal else Filing(place, "named")
    if standing == "owned":
        return Filing(place, "owned")
    if chosen != place:
        # It stands on the area's page, and follows the project once that has its own.
        return Filing(place, "named") if standing == "project" else Filing()
    # A name that came up once in a day's work is not yet a project that anyone would look up.
    return Filing(place, "owned" if standing == "project" else "", standing)


def _is_a_project(model: Model, statement: str, name: str, others: Sequence[str]) -> bool:
    """A sentence without the user in it could be about a tool. Those with the user can tell."""

    def says_so(text: str) -> bool:
        is_likeliest = model.choose("standing", text=text, name=name) == "project"
        return is_likeliest and model.lean("standing", text=text, name=name) >= _PROJECT_MARGIN

    if not says_so(statement):
        return False
    witnesses = sorted({t for t in others if find_name(name, t) and find_name("user", t)})
    # One alone may only have passed over what the thing is.
    is_untested = len(witnesses) < 2 or find_name("user", statement) is not None
    return is_untested or any(map(says_so, witnesses[:_MOST_WITNESSES]))
