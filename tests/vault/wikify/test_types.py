"""Type backfill, the infobox, and series."""

import pytest

from tests.vault.builders import add, column, edit
from wikiwright.errors import EngineUnavailableError
from wikiwright.inference.engine import Classified, Usage
from wikiwright.vault.record.edits import Describe
from wikiwright.workers.committer.curation import ForgetThing


def thing(name, text=None, type=None):
    said = add(name.replace(" ", "-"), text or f"The user likes the {name}.", subject=name)
    return edit(name, said, Describe(type=type))


def answering(desk, probabilities):
    def classify(requests):
        return [Classified(probabilities(len(r.options)), Usage(1)) for r in requests]

    desk.model.classify = classify


def test_the_classifier_types_an_article_without_generating_and_fills_its_infobox(desk):
    desk.land(thing("Brannock", "The user paid $80 for the Brannock."))

    report = desk.wikify()

    assert report.done["typed"] == 1
    assert desk.page("Brannock").startswith('---\ntype: appliance\nkind: thing\nprice: "$80"\n')
    assert column(desk.conn, "SELECT output_tokens FROM jobs WHERE stage = 'type'") == [0]
    desk.land(edit("Brannock", Describe(type="thing")))
    assert "type: appliance" in desk.page("Brannock")


def test_an_unsure_answer_waits_out_its_cooldown(desk):
    desk.land(thing("Brannock"))
    desk.wikify(type_confidence=0.95)
    assert desk.outcomes() == {"unsure": 1}

    desk.wikify("Brannock")
    assert desk.outcomes() == {} and "type: thing" in desk.page("Brannock")

    desk.conn.execute("UPDATE type_attempts SET asked_at = now() - interval '8 days'")
    desk.wikify()
    assert "type: appliance" in desk.page("Brannock")


def test_a_probability_out_of_range_and_a_type_not_on_offer_are_invalid(desk):
    desk.land(thing("Brannock", "It is loud."))
    answering(desk, lambda count: (1.5,) + (0.0,) * (count - 1))
    desk.wikify()
    assert desk.outcomes() == {"invalid": 1}

    desk.model.rules["type"] = lambda question: "spaceship"
    desk.wikify(generative=True)
    assert desk.outcomes() == {"invalid": 1} and "type: thing" in desk.page("Brannock")


def test_an_engine_that_raises_puts_typing_off_until_the_next_pass(desk):
    def down(question):
        raise EngineUnavailableError("down")

    desk.land(thing("Brannock"))
    working, desk.model.rules["type"] = desk.model.rules["type"], down
    desk.wikify()
    assert desk.outcomes() == {"deferred": 1}
    assert [prompt for prompt, _ in desk.model.asked].count("type") == 1

    desk.model.rules["type"] = working
    assert desk.wikify().done["typed"] == 1


@pytest.mark.parametrize("cause", ["asked", "no probabilities", "too many types"])
def test_the_generative_way_also_proposes_typed_links(desk, cause):
    desk.land(thing("Voltix 18", type="standard"), thing("Drillo", "The Drillo runs on Voltix 18."))
    desk.model.rules["type"] = lambda question: "a power tool"
    desk.edit_policy("Grounding", "wikify: true", "wikify: false")
    if cause == "no probabilities":
        answering(desk, lambda count: (1.0,) + (0.0,) * (count - 1))
    if cause == "too many types":
        more = "".join(f"| sort{n} | thing | |\n" for n in range(255))
        desk.edit_policy("Infobox_Schemas", "| tool |", f"{more}| tool |")

    desk.wikify(generative=cause == "asked")

    infobox = '---\ntype: tool\nkind: thing\nbattery: "[[Voltix_18]]"\n'
    assert desk.page("Drillo").startswith(infobox)


def test_infoboxes_follow_the_owners_changes_to_the_manifest(desk):
    desk.land(thing("Brannock", "The user paid $80 for the Brannock.", "appliance"))
    desk.wikify()
    row = "| appliance | thing | owned, price, capacity |"
    desk.edit_policy("Infobox_Schemas", row, "| gadget | project | outlay |")
    desk.edit_policy(
        "Infobox_Schemas", "| type: appliance | machine,", "| type: gadget | appliance,"
    )
    desk.model.rules["fields"] = lambda question: "outlay"

    desk.wikify()

    assert desk.page("Brannock").startswith('---\ntype: gadget\nkind: project\noutlay: "$80"\n---')


def test_a_series_lists_its_members_as_they_come_and_go(desk):
    desk.edit_policy("Upkeep", "series_members: 5", "series_members: 2")
    desk.land(thing("Brannock", type="appliance"), thing("Fenwick", type="appliance"))
    banner = "*Part of a series on [[Appliances]].*"

    assert f"+{banner}" in desk.wikify(dry_run=True).diff
    assert desk.wikify().done["series"] == 1

    assert f"# Brannock\n\n{banner}\n\nThe user likes" in desk.page("Brannock")
    desk.land(thing("Osk", type="appliance"))
    assert banner in desk.page("Osk")
    assert desk.page("Appliances").endswith(
        "## In this series\n\n- [[Brannock]]\n- [[Fenwick]]\n- [[Osk]]\n"
    )
    desk.ask(ForgetThing(entity="Osk", names=("Osk",)))
    assert "Osk" not in desk.everything()
    desk.replace("Fenwick", f"{banner}\n\n", "")
    desk.wikify()
    assert banner not in desk.page("Fenwick")


def test_a_series_page_that_the_owner_deleted_stays_deleted(desk):
    desk.edit_policy("Upkeep", "series_members: 5", "series_members: 2")
    desk.land(thing("Brannock", type="appliance"), thing("Fenwick", type="appliance"))
    desk.wikify()

    desk.path("Appliances").unlink()
    desk.wikify()

    assert desk.stems() == ["Brannock", "Fenwick"] and "series" not in desk.page("Brannock")
