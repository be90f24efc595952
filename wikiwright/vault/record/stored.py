"""`.wikiwright/`: what is decided about each page, what was last written on it, and the marks."""

import hashlib
import json
import posixpath
from datetime import datetime
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from wikiwright.domain.claims import Frozen
from wikiwright.domain.subjects import Kind
from wikiwright.vault.errors import DamagedFileError
from wikiwright.vault.record.edits import Signal, Style
from wikiwright.vault.record.privacy import DECISIONS_PATH, PRIVATE

FORMAT_VERSION = 2
FORMAT_PATH = ".wikiwright/format.json"
STORE_FOLDER = ".wikiwright"
# Sentences, when one of its sections becomes a page.
LEFT_ON_ABOUT_ME = 3


class Stored(BaseModel):
    version: Literal[1] = 1

    def dump(self) -> bytes:
        fields = self.model_dump_json(indent=1, exclude_defaults=True, exclude={"version"})
        rest = "\n}" if fields == "{}" else f",{fields[1:]}"
        return f'{{\n "version": {self.version}{rest}\n'.encode()

    def duplicate(self) -> Self:
        return self.model_validate_json(self.model_dump_json())


class Child(BaseModel):
    """The decision to make a section an article of its own."""

    entity: str
    heading: str = ""
    # Those that stood in the section then, and whether later ones follow them.
    claims: list[str] = []
    takes_section: bool = False
    # How many of the first stay behind. If none does, a copy of the first sums up the rest.
    keeps: int = 0
    has_summary: bool = True


class Placed(Frozen):
    """A claim's place on a page."""

    conversation: str
    heading: str = ""
    # The subject that it was filed under or passed through, if that is not this page's.
    came_from: str | None = None
    merged_from: str | None = None
    # It stands here until its own subject has a page.
    is_guest: bool = False
    # It has its home on another page, and is shown here to say why this one exists.
    is_copy: bool = False


class Laid(Frozen):
    """What the layout gives a page."""

    placed: dict[str, Placed] = {}
    # The later claims that no longer outdate any of these.
    void: tuple[str, ...] = ()
    # The subjects that were merged into this one.
    kin: tuple[str, ...] = ()
    type: str = "thing"
    kind: Kind = "thing"
    tags: tuple[str, ...] = ()
    # By section, as is the order of those that go last.
    styles: dict[str, Style] = {}
    last_sections: tuple[str, ...] = ()
    is_pointed_at: bool = False
    split_from: str | None = None
    # The heading of each section that was split off, by the page that it became.
    main_articles: dict[str, str] = {}


class Written(BaseModel):
    """A sentence as it stands on the page, without its markers."""

    markdown: str
    heading: str
    # Its bullet and month, in a section that is a list.
    opening: str = ""
    # The other claims that it stands for.
    fellows: list[str] = []


class MainArticle(BaseModel):
    entity: str
    stem: str
    heading: str


class View(BaseModel):
    """What the committer last put on the page. Whatever differs from this is the owner's."""

    digest: str = ""
    title: str = ""
    laid: Laid = Laid()
    sentences: dict[str, Written] = {}
    properties: dict[str, str | bool | list[str]] = {}
    aliases: list[str] = []
    headings: list[str] = []
    # Footnote label -> conversation.
    footnotes: dict[str, str] = {}
    # Entity -> the stem under which it is listed.
    see_also: dict[str, str] = {}
    members: dict[str, str] = {}
    series: str | None = None
    main_articles: list[MainArticle] = []
    # The sentence that was put first, out of its order in time.
    opening: str | None = None
    links: list[str] = []
    # Targets of the owner's links that are not articles yet.
    wanted: list[str] = []
    # Format 1 marked a short page. The mark goes when the page is next written.
    stub: bool = False
    # The paragraph that sums up its notes, with citations in place of footnote markers.
    notes_lead: str = ""
    # What the page calls its owner.
    owners_name: str = ""


class Choices(BaseModel):
    """The owner's decisions about one page."""

    made_page: bool = False
    # They have changed it, there are words of theirs on it, or they deleted its last sentence.
    has_edited: bool = False
    has_text: bool = False
    emptied: bool = False
    chose_title: bool = False
    ordered_sections: bool = False
    removed_tags: bool = False
    # They deleted that paragraph, or made it their own.
    removed_notes_lead: bool = False
    # Their `private` property is false.
    made_public: bool = False
    # The page says that it is private, but not by that property.
    marked_oddly: bool = False
    # They deleted or folded the page, and it comes back only if they write it.
    unwanted: bool = False
    folded_into: str | None = None
    aliases: list[str] = []
    dropped_aliases: list[str] = []
    # Properties whose value is the owner's, and so lives in the page alone.
    properties: list[str] = []
    dropped_values: list[tuple[str, str | bool]] = []
    headings: list[str] = []
    # Section -> the heading that they gave it.
    renamed: dict[str, str] = {}
    # Entities struck from See also or a series list, or whose banner or link was removed.
    unlisted: list[str] = []
    # The claims whose copy they deleted here.
    dropped_copies: list[str] = []
    dismissed: list[str] = []


class Imported(BaseModel):
    """The OKF concept that a page was made from."""

    path: str
    # A hash of the bundle's folder, and digests of the concept and of the page that it became.
    bundle: str
    digest: str
    page_digest: str = ""
    # How the page differs from the concept.
    had_title: bool = False
    lowered: bool = False
    lacked_kind: bool = False


class Sheet(Stored):
    """A subject: its names, the decisions on its page, and that page's view. It holds no claim."""

    entity: str
    title: str
    stem: str
    # The owner's folder for the page, inside `articles/`. Stems are unique across folders.
    folder: str = Field(default="", pattern=r"^(?:[^./][^/]*(?:/[^./][^/]*)*)?$")
    has_page: bool = True
    # Only the layout has called for it, as an area or as what an infobox points at.
    is_implied: bool = False
    # It has a page even with nothing on it, as About me does.
    is_kept: bool = False
    merged_into: str | None = None
    former_stems: list[str] = []
    type: str = "thing"
    kind: Kind = "thing"
    aliases: list[str] = []

    # The librarian's decisions.
    opening: str | None = None
    retyped: bool = False
    # Fields with values on offer that the manifest doesn't give this type.
    retired_fields: list[str] = []
    # The type whose articles this page lists.
    series_of: str | None = None
    children: list[Child] = []
    signals: list[Signal] = []

    imported: Imported | None = None
    owner: Choices = Choices()
    view: View = View()

    @property
    def place(self) -> str:
        return posixpath.join(self.folder, self.stem)

    @property
    def names(self) -> list[str]:
        return [self.title, *self.aliases]

    @property
    def is_private(self) -> bool:
        owner = self.owner
        return owner.marked_oddly or (PRIVATE in owner.properties and not owner.made_public)

    @property
    def is_touched(self) -> bool:
        """Whether the owner has shown that they want this page."""
        return bool(self.owner.model_dump(exclude_defaults=True) or self.folder or self.imported)


class Review(BaseModel):
    verdict: Literal["promoted", "rejected"]
    by: str
    at: datetime


class Decisions(Stored):
    """The owner's decisions that belong to no one claim or page."""

    forgotten: list[str] = []
    # By statement id.
    reviews: dict[str, Review] = {}
    # Conversation -> why it is no evidence about the user.
    disowned: dict[str, str] = {}
    # Conversations that are kept from assistants and exports.
    private: list[str] = []
    # Those of them that the owner marked, and not the deletion of a private page.
    marked_private: list[str] = []
    # By branch: the conversations that hold its opening.
    openings: dict[str, list[str]] = {}
    # Once they have been made, a missing one is one that the owner deleted.
    has_front_pages: bool = False


def format_marker() -> bytes:
    return (json.dumps({"version": FORMAT_VERSION}) + "\n").encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def page_path(place: str) -> str:
    """A page's place is its stem, after its folder if it has one."""
    return f"articles/{place}.md"


_StoredT = TypeVar("_StoredT", bound=Stored)


def read_stored(model: type[_StoredT], path: Path) -> _StoredT | None:
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise DamagedFileError(path) from None


def read_decisions(vault: Path) -> Decisions:
    return read_stored(Decisions, vault / DECISIONS_PATH) or Decisions()
