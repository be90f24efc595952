"""Brings claims in line with their conversations, after those were imported again."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from wikiwright.domain.claims import Claim
from wikiwright.vault.curate.removal import withdraw
from wikiwright.vault.write.change import Change


@dataclass(frozen=True)
class Amended:
    # The ids of messages that are gone.
    gone: Set[str]
    # By conversation, and by message.
    titles: Mapping[str, str]
    positions: Mapping[str, int]

    def has_lost_its_ground(self, claim: Claim) -> bool:
        """A draft that the owner promoted rests on their word."""
        messages = (claim.message, *(turn.message for turn in claim.earlier))
        return claim.tier != "human-reviewed" and not self.gone.isdisjoint(messages)


def amend(change: Change, amended: Amended) -> None:
    withdraw(change, amended.has_lost_its_ground)
    store, place = change.store, amended.positions.get
    for conversation, title in amended.titles.items():
        for claim in (store.claims[id].claim for id in store.said_in(conversation)):
            earlier = tuple(
                turn.model_copy(update={"position": place(turn.message, turn.position)})
                for turn in claim.earlier
            )
            source = claim.source.model_copy(update={"title": title})
            position = place(claim.message, claim.position)
            store.amend_claim(claim.id, source=source, earlier=earlier, position=position)
