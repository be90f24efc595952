"""The edits that the committer lands. Applying one twice changes nothing the second time."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Role = Literal["user", "assistant", "other"]
Tier = Literal["unverified", "machine-confirmed", "human-reviewed"]
Kind = Literal["thing", "person", "domain", "project", "standard"]

LEAD = ""  # the heading of an article's opening section


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Source(Frozen):
    """A conversation, as a footnote cites it."""

    id: str
    origin: str
    title: str
    date: datetime | None


class Claim(Frozen):
    """One fact about one thing, with the words it rests on."""

    id: str
    # Claims that file the same statement under different things share this id.
    statement: str
    # The name under which the statement mentions the thing.
    subject: str
    # Plain text, never Markdown.
    text: str
    quotes: tuple[str, ...]
    role: Role
    speaker: str | None = None
    source: Source
    message: str
    # The message's place in its conversation, and the first quote's place in the message.
    position: int
    offset: int
    date: datetime | None
    tier: Tier = "machine-confirmed"


class Describe(Frozen):
    """Gives an article its type and more aliases."""

    op: Literal["describe"] = "describe"
    type: str | None = None
    kind: Kind | None = None
    aliases: tuple[str, ...] = ()


class Retitle(Frozen):
    """Renames an article, unless its owner chose the present title."""

    op: Literal["retitle"] = "retitle"
    title: str


class AddClaim(Frozen):
    """Adds a sentence to a section, which is created under `heading` if its id is new."""

    op: Literal["add"] = "add"
    claim: Claim
    section: str
    heading: str


class Repeat(Frozen):
    """Two claims of this article say the same: one sentence carries both citations."""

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


Operation = Annotated[
    Describe | Retitle | AddClaim | Repeat | Supersede | SetField, Field(discriminator="op")
]


class Edit(Frozen):
    """Operations on one article, which land or are refused together."""

    id: str
    entity: str
    # Used only if this edit is the one that creates the article.
    title: str
    operations: tuple[Operation, ...]
