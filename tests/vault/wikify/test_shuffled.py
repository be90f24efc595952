"""Patches, verdicts, forgetting and passes in seeded random orders lose no statement."""

import random

import pytest

from tests.vault.builders import add, edit
from wikiwright.vault.record.edits import Describe, Repeat, Supersede
from wikiwright.workers.committer.curation import ForgetConversation

HEADINGS = ("", "Use", "Care")


@pytest.mark.parametrize("seed", range(2))
def test_every_statement_stays_on_a_page_and_on_the_right_side_of_history(desk, seed):
    chooser = random.Random(seed)
    desk.edit_policy("Upkeep", "long_section: 15", "long_section: 4")
    facts, outdated = {}, set()

    def home(id):
        return desk.conn.execute("SELECT entity_id FROM claims WHERE id = %s", (id,)).fetchone()[0]

    for step in range(30):
        id, roll = f"k{step}", chooser.random()
        holding = sorted(facts.keys() - outdated)
        if roll < 0.55 or len(holding) < 3:
            facts[id] = f"has mark{chr(97 + step // 26)}{chr(97 + step % 26)}"
            text, heading = f"The Brannock {facts[id]}.", chooser.choice(HEADINGS)
            said = add(id, text, heading, chat=id, position=step, subject="Brannock")
            desk.land(edit("Brannock", said, Describe(type="appliance")))
        elif roll < 0.65:
            outdated.add(old := chooser.choice(holding))
            desk.land(edit(home(old), Supersede(claim=old, by="later", until=None)))
        elif roll < 0.72:
            desk.ask(ForgetConversation(conversation=(gone := chooser.choice(holding))))
            assert facts.pop(gone) not in desk.everything()
        else:
            desk.wikify()
        pages = [desk.page(stem).partition("## History") for stem in desk.stems()]
        for claim, fact in facts.items():
            side = 2 if claim in outdated else 0
            assert any(fact.split()[1] in page[side] for page in pages), (step, claim)


def test_two_tightened_sentences_that_come_to_repeat_each_other_hide_nothing(desk):
    texts = {"a": "is red", "b": "boils fast", "c": "is red too", "d": "hums"}
    said = [
        add(id, f"The Brannock {text}.", HEADINGS[1 + n // 2], position=n, subject="Brannock")
        for n, (id, text) in enumerate(texts.items())
    ]
    desk.land(edit("Brannock", add("z", "The user likes the Brannock.", when=None), *said))
    desk.model.rules["intro"] = lambda question: ""
    assert desk.wikify().done["tightened"] == 2

    desk.land(edit("Brannock", Repeat(claim="c", kept="a")))

    assert all(words in desk.page("Brannock") for words in ("is red", "boils fast", "hums"))
