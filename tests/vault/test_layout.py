"""The layout is a function of what is stored, however that came about."""

import random

import pytest

from tests.vault.builders import claim
from wikiwright.names import fold, stable_id
from wikiwright.vault.layout.flow import Flow
from wikiwright.vault.policy.meta_pages import Policy, starter_page
from wikiwright.vault.record.store import Conversation, Filed, Offer, Store
from wikiwright.vault.record.stored import Child
from wikiwright.vault.write.naming import new_sheet

POLICY = Policy({"Infobox_Schemas": starter_page("Infobox_Schemas")})
THINGS, AREAS = ("Brannock", "Voltix", "Vesna", "Marlow"), ("Cooking", "Music", "Health")
IDS = {name: stable_id("entity", fold(name)) for name in (*THINGS, *AREAS, "About me")}


def change_something(store, chooser, step):
    name, other = chooser.sample(sorted(IDS), 2)
    entity, roll = IDS[name], chooser.random()
    if roll < 0.4 or not store.claims:
        area, tie = chooser.choice(AREAS), chooser.choice(["owned", "named", "owned", ""])
        filed = {"subject": name, "area": area, "tie": tie if name in THINGS else ""}
        said = claim(f"k{step}", f"Fact {step}.", chat=f"c{step % 4}", position=step, **filed)
        store.put_sheet(entity, store.sheets.get(entity) or new_sheet(entity, name))
        store.put_claim(said.id, Filed(claim=said, subject=entity))
        return
    id, later = (chooser.choice(sorted(store.claims)) for _ in range(2))
    if roll < 0.45:
        store.put_claim(id, None)
    elif roll < 0.5:
        marks = chooser.choice([{}, {"c1": "fiction"}])
        store.put_decisions(store.decisions.model_copy(update={"disowned": marks}))
    elif roll < 0.75:
        with store.deciding(id) as decided:
            match chooser.randrange(4):
                case 0:
                    decided.superseded[later] = None
                case 1:
                    decided.owner.deleted, decided.owner.is_wrong = "", True
                case 2:
                    decided.owner.page = entity if entity in store.sheets else None
                case 3:
                    decided.offers = [Offer(subject=store.subject_of(id), field="x", value=other)]
    else:
        with store.editing(store.sheets.get(entity) or new_sheet(entity, name)) as sheet:
            known = IDS[other] if IDS[other] in store.sheets else None
            match chooser.randrange(4):
                case 0:
                    sheet.merged_into = None if sheet.merged_into else known
                case 1 if name != "About me":
                    sheet.owner.unwanted, sheet.owner.folded_into = not sheet.owner.unwanted, None
                case 2 if known:
                    sheet.children = [Child(entity=known, claims=[id], takes_section=step % 2 == 0)]
                case 3:
                    sheet.aliases = [] if sheet.aliases else [other]


def pages(flow):
    return {name: flow.laid(entity) for name, entity in IDS.items()}


@pytest.mark.parametrize("seed", range(25))
def test_following_each_change_gives_what_starting_afresh_gives(seed):
    chooser, store = random.Random(seed), Store()
    flow = Flow(store, POLICY)
    for step in range(40):
        change_something(store, chooser, step)
        if chooser.random() < 0.3:
            continue
        stored = Conversation(claims=store.claims, decided=store.decided)
        copy = Store.of([stored], store.sheets.values())
        copy.decisions = store.decisions
        laid = pages(flow)
        assert laid == pages(Flow(copy, POLICY)), step
        placed = [
            id for page in laid.values() if page for id, at in page.placed.items() if not at.is_copy
        ]
        assert len(placed) == len(set(placed)), step
        if not any(sheet.owner.unwanted for sheet in store.sheets.values()):
            assert {*filter(store.is_current, store.claims)} <= {*placed}, step


@pytest.mark.parametrize("seed", range(5))
def test_taking_decisions_back_gives_the_former_pages(seed):
    chooser, store = random.Random(seed), Store()
    flow = Flow(store, POLICY)
    for step in range(20):
        change_something(store, chooser, step)
    before, mark = pages(flow), store.mark
    for step in range(20, 40):
        change_something(store, chooser, step)
        flow.settle()
    assert pages(flow) != before
    store.roll_back(mark)
    assert pages(flow) == before
