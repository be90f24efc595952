"""The file beside an exported concept, which holds what OKF has no place for."""

from pydantic import BaseModel, Field, ValidationError

from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.folders import is_plain_name
from wikiwright.vault.markdown.markup import clean
from wikiwright.vault.owner.watching import BREAKS_LINKS
from wikiwright.vault.record.former import FormerRecord
from wikiwright.vault.record.stored import Review, Stored
from wikiwright.vault.write.gate import check_claim

SUFFIX = ".wikiwright.json"

_LONGEST_ID = 200
_LONGEST_STEM_BYTES = 250


class Swap(BaseModel):
    """A key as it was exported, and as the page had it."""

    exported: str
    original: str = ""


class Sidecar(Stored):
    record: FormerRecord
    # By statement id.
    reviews: dict[str, Review] = Field(default_factory=dict)
    swaps: dict[str, Swap] = Field(default_factory=dict)
    # Footnote label in the concept -> on the page.
    labels: dict[str, str] = Field(default_factory=dict)
    # What was added to the end of the body.
    appendix: str = ""
    # The owner's links to files outside the vault.
    outside_links: list[str] = Field(default_factory=list)


def sidecar_path(concept_path: str) -> str:
    return concept_path.removesuffix(".md") + SUFFIX


def read_sidecar(content: bytes) -> Sidecar:
    """Its names become paths and its ids become rows, so none is taken on trust."""
    try:
        sidecar = Sidecar.model_validate_json(content)
    except ValidationError:
        raise BrokenPageError(
            f"its {SUFFIX} file is damaged, or from a newer wikiwright. "
            "Without that file it imports as plain text"
        ) from None
    record = sidecar.record
    claims = [entry.claim for entry in record.claims.values()]
    ids = [record.entity, *record.claims, *sidecar.reviews]
    ids += [claim.statement for claim in claims]
    is_sound = (
        record.has_page
        and record.merged_into is None
        and _is_stem(record.stem)
        and clean(record.title) == record.title
        and all(0 < len(id) <= _LONGEST_ID for id in ids)
        and all(
            id == e.claim.id and e.section in record.sections for id, e in record.claims.items()
        )
        and b"\\u0000" not in sidecar.dump().replace(b"\\\\", b"")
    )
    if not is_sound:
        raise BrokenPageError(f"its {SUFFIX} file holds a path or an id that no vault can have")
    for claim in claims:
        check_claim(claim)
    return sidecar


def _is_stem(stem: str) -> bool:
    is_one_name = is_plain_name(stem) and not {"/", "\\"} & set(stem) and stem[:1] not in "."
    return (
        is_one_name and len(stem.encode()) <= _LONGEST_STEM_BYTES and not BREAKS_LINKS.search(stem)
    )
