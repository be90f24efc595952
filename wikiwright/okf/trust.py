"""A record's provenance and trust, in OKF's terms."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from wikiwright.domain.claims import Claim
from wikiwright.vault.record.stored import Review

PRODUCER = f"wikiwright/{version('wikiwright')}"
GROUNDING = "process:wikiwright-grounding"


def timestamp(moment: datetime) -> datetime:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).replace(microsecond=0)


def reviewers(claims: Iterable[Claim], reviews: Mapping[str, Review]) -> list[dict[str, Any]]:
    """Each person who promoted one of these claims, with the last time that they did."""
    reviewed = (reviews.get(c.statement) for c in claims if c.tier == "human-reviewed")
    ordered = sorted(filter(None, reviewed), key=lambda review: timestamp(review.at))
    latest = {review.by.removeprefix("human:"): timestamp(review.at) for review in ordered}
    return [{"by": f"human:{name}", "at": at} for name, at in latest.items()]


def verifiers(
    claims: list[Claim], reviews: Mapping[str, Review], at: datetime
) -> list[dict[str, Any]]:
    """OKF gives a whole concept one tier, so it is that of the weakest claim."""
    tiers = {claim.tier for claim in claims}
    if not tiers or "unverified" in tiers:
        return []
    if tiers == {"human-reviewed"}:
        return reviewers(claims, reviews) or [{"by": "human:owner", "at": at}]
    return [{"by": GROUNDING, "at": at}]
