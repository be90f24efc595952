"""What earns a page."""

from collections.abc import Sequence

from wikiwright.domain.claims import Claim
from wikiwright.errors import WikiwrightError
from wikiwright.vault.policy.meta_pages import Notability, Policy
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import Sheet

_LONGEST_NAME_WORDS = 4


def stands_empty(sheet: Sheet, has_claims: bool) -> bool:
    """Whether it has a page even with nothing to show. Its claims may be deleted ones."""
    owner = sheet.owner
    is_theirs = owner.made_page or owner.has_text or owner.properties
    return bool(is_theirs or (owner.emptied and has_claims) or sheet.series_of or sheet.is_kept)


def thing_earns(store: Store, policy: Policy, claims: Sequence[Claim]) -> bool:
    """History alone earns no page, unless one statement would."""
    if not claims:
        return False
    bar = _notability(policy)
    chats = {claim.source.id for claim in claims if claim.note}
    asked = 1 if len(chats) >= bar.conversations else bar.messages
    needs = {"": 1, "owned": bar.owned, "named": bar.named, "asked": asked}
    if all(claim.tie and store.is_outdated(claim.id) for claim in claims):
        return False
    return len({claim.text.casefold() for claim in claims}) >= min(needs[c.tie] for c in claims)


def area_earns(policy: Policy, title: str, claims: Sequence[Claim]) -> bool:
    """Otherwise its claims stand on About me, which is no place for the assistant's words."""
    if any(claim.note or claim.kind == "learned" for claim in claims):
        return True
    is_brief = len({claim.source.id for claim in claims}) < 2
    is_brief &= len(claims) < _notability(policy).brief
    return not (is_brief or policy.layout.is_personal(title))


def is_a_name(value: str | bool) -> bool:
    """And not a price, a measure or a colour."""
    is_text = isinstance(value, str) and value[:1].isupper()
    return is_text and len(str(value).split()) <= _LONGEST_NAME_WORDS


def _notability(policy: Policy) -> Notability:
    try:
        return policy.notability
    except WikiwrightError:
        # The jobs that read the page report its fault. Claims that are past them must still land.
        return Notability()
