"""The quotes behind an article."""

from wikiwright.reading.replies import one_line
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.edits import Claim
from wikiwright.vault.sources import speaker_of
from wikiwright.vault.why import Explanation, explain_page

_CLAIMS_PER_SENTENCE = 3


def evidence(wiki: Wiki, name: str, about: str = "") -> list[Explanation]:
    stem = wiki.resolve(name)
    return explain_page(wiki.vault, wiki.places.get(stem, stem), about or wiki.lodger(name))


def evidence_text(explanations: list[Explanation], limit: int) -> str:
    lines = []
    for item in explanations[:limit]:
        lines.append(("No longer true: " if item.state == "history" else "") + item.text)
        lines += [] if item.claims else ["  The owner wrote this, and no quote backs it."]
        for claim in item.claims[-_CLAIMS_PER_SENTENCE:]:
            lines += [f"  {speaker_of(t)}, earlier: “{one_line(t.quote)}”" for t in claim.earlier]
            quotes = " … ".join(map(one_line, claim.quotes))
            lines.append(f"  “{quotes}” ({attribution(claim)}, conv:{claim.source.id})")
    if len(explanations) > limit:
        lines.append(f"({len(explanations) - limit} more. Narrow them with `about`.)")
    return "\n".join(lines) or "No quote backs that: the page doesn't say it."


def attribution(claim: Claim) -> str:
    date = claim.date.date().isoformat() if claim.date else "undated"
    return f"{speaker_of(claim)}, {date}, {claim.tier}"
