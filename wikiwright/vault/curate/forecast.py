"""What forgetting will do to the pages: the difference between two layouts."""

from dataclasses import dataclass, field

from wikiwright.vault.curate.forgetting import Target, forget
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence, sentences_of
from wikiwright.vault.write.change import Change


@dataclass
class Forecast:
    # By place: the statements that go.
    losses: dict[str, list[str]] = field(default_factory=dict)
    # The titles of the pages that go, and the sentences that come back from History.
    removed: list[str] = field(default_factory=list)
    current_again: list[str] = field(default_factory=list)


def forecast(change: Change, target: Target) -> Forecast:
    change.settle()
    with change.trying():
        forget(change, target)
        after = change.changed()
    pairs = [(old, after[entity]) for entity in after if (old := change.written(entity))]
    staying = [sentence for record in after.values() for sentence in _shown(record)]
    ids = {claim.id for sentence in staying for claim in sentence.claims}
    said = {text for s in staying for text in (s.text, *(claim.text for claim in s.claims))}

    found = Forecast()
    for old, new in sorted(pairs, key=lambda pair: pair[0].stem):
        sentences = _shown(old)
        if lost := [
            claim.text
            for sentence in sentences
            for claim in sentence.claims
            if claim.id not in ids and sentence.text not in said
            if claim.note or claim.text not in said
        ]:
            found.losses[old.place] = list(dict.fromkeys(lost))
        if old.has_page and not (new and new.has_page):
            found.removed.append(old.title)
        past = {claim.id for s in sentences if s.state == "history" for claim in s.claims}
        found.current_again += [s.text for s in staying if s.state == "current" and s.id in past]
    return found


def _shown(record: Record | None) -> list[Sentence]:
    sentences = sentences_of(record) if record and record.has_page else []
    return [sentence for sentence in sentences if sentence.state != "deleted"]
