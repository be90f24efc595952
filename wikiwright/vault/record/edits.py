"""The edits that the committer lands. Applying one twice changes nothing the second time."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from wikiwright.domain.claims import Claim, Frozen
from wikiwright.domain.subjects import Kind

Style = Literal["list", "dated"]

LEAD = ""  # the heading of an article's opening section


class Describe(Frozen):
    """Gives an article its type and more aliases."""

    op: Literal["describe"] = "describe"
    type: str | None = None
    kind: Kind | None = None
    aliases: tuple[str, ...] = ()
    # The type is the model's idea, and gives way to what a statement said the thing is.
    is_guess: bool = False


class Retitle(Frozen):
    """Renames an article, unless its owner chose the present title."""

    op: Literal["retitle"] = "retitle"
    title: str


class AddClaim(Frozen):
    """Files a claim under the edit's subject."""

    op: Literal["add"] = "add"
    claim: Claim
    # On that subject's own page. None leaves it to the layout.
    heading: str | None = None


class Repeat(Frozen):
    """Two claims say the same. Where they share a page, one sentence carries both citations."""

    op: Literal["repeat"] = "repeat"
    claim: str
    # The claim whose wording stays.
    kept: str


class Supersede(Frozen):
    """Moves a claim to History. The later claim, `by`, may be on another page."""

    op: Literal["supersede"] = "supersede"
    claim: str
    by: str
    until: datetime | None


class SetField(Frozen):
    """Offers an infobox value. A field shows the value of its latest claim that still holds."""

    op: Literal["field"] = "field"
    field: str
    value: str | bool
    claim: str


class Reword(Frozen):
    """A sentence of the librarian's stands for these claims, in the first one's section."""

    op: Literal["reword"] = "reword"
    claims: tuple[str, ...]
    text: str


class Place(Frozen):
    """Gives a sentence its section."""

    op: Literal["place"] = "place"
    claim: str
    heading: str
    # Whether the article opens with it.
    opens: bool = False
    # The page, if it is not the edit's.
    page: str | None = None


class Retype(Frozen):
    """Gives an article one of the manifest's types. Later patches leave that type alone."""

    op: Literal["retype"] = "retype"
    type: str
    kind: Kind


class Split(Frozen):
    """Makes a section the article `title`, or adds it to the article of that name."""

    op: Literal["split"] = "split"
    heading: str
    title: str
    # The child is a thing of its own, and not an aspect of its parent.
    is_specific: bool
    # Only when the owner asks may their own text move.
    by_owner: bool = False


class Move(Frozen):
    """Takes a misfiled claim to the page of another entity."""

    op: Literal["move"] = "move"
    claim: str
    to: str


class Recheck(Frozen):
    """Whether a claim's evidence bears out the sentence that the owner made of it."""

    op: Literal["recheck"] = "recheck"
    claim: str
    # A hash of the sentence.
    wording: str
    holds: bool
    # The infobox fields whose values the sentence no longer gives.
    doubted: tuple[str, ...] = ()


class Signal(Frozen):
    """A question for the owner, on the article's Talk page."""

    op: Literal["signal"] = "signal"
    id: str
    kind: Literal["SPLIT", "MERGE", "CONTRADICTION", "MISFILED", "STRAY"]
    claims: tuple[str, ...] = ()
    heading: str = ""
    sentences: int = 0
    # The article to merge with or move to, and its title or the title of the article to split off.
    other: str | None = None
    title: str = ""


Operation = Annotated[
    Describe
    | Retitle
    | AddClaim
    | Repeat
    | Supersede
    | SetField
    | Reword
    | Place
    | Retype
    | Split
    | Move
    | Recheck
    | Signal,
    Field(discriminator="op"),
]


class Edit(Frozen):
    """Operations on one subject, which land or are refused together."""

    id: str
    entity: str
    # Used only if this edit is the one that creates the article.
    title: str
    operations: tuple[Operation, ...]
