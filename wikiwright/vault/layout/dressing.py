"""A page's tags, and the order and style of its sections."""

import re

from wikiwright.domain.claims import order_of
from wikiwright.domain.pages import AREA, ME, PERSONAL_LIFE, PageKind
from wikiwright.vault.policy.meta_pages import Policy
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.records import section_of
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Laid
from wikiwright.vault.record.summary import main_area

_CATCH_ALLS = ("details", "other", "miscellaneous", "notes")


def dressed(store: Store, policy: Policy, title: str, kind: PageKind, laid: Laid) -> Laid:
    claims = sorted((store.claims[id].claim for id in laid.placed), key=order_of)
    sections = {h: section_of(h) for h in dict.fromkeys(laid.placed[c.id].heading for c in claims)}
    used = [section for heading, section in sections.items() if heading != LEAD]
    users = {sections[laid.placed[claim.id].heading] for claim in claims if claim.role == "user"}
    usual = {section_of(h): h for h in policy.layout.headings(kind) if section_of(h) in used}

    # What only others said follows the user's own story, and catch-alls close the page.
    others = [section for section in used if section not in usual]
    closing = [section for section in others if section in _CATCH_ALLS]
    last = [section for section in others if section not in users and section not in closing]

    styles = {section: policy.layout.style(kind, heading) for section, heading in usual.items()}
    dress = {
        "tags": _tags(kind, laid.type, title if kind == AREA else main_area(claims)),
        "styles": {section: style for section, style in styles.items() if style},
        "last_sections": (*last, *closing, *usual),
    }
    return laid.model_copy(update=dress)


def _tags(kind: PageKind, type_name: str, area: str) -> tuple[str, ...]:
    if kind == ME or not area:
        return ()
    slug = re.sub(r"\W+", "-", area.casefold()).strip("-")
    tags: list[str] = ["pet" if type_name == "pet" else kind] if kind != AREA else []
    return (*tags, *([f"area/{slug}"] if slug and area != PERSONAL_LIFE else []))
