"""One home for each fact: lodging, growing, and what the librarian mends."""

import itertools

import pytest

from tests.vault.builders import add, column, edit, month
from wikiwright.names import stable_id
from wikiwright.reading.excerpt import read_named
from wikiwright.reading.wiki import NoArticleError, open_wiki
from wikiwright.vault.record.edits import Describe, SetField, Supersede
from wikiwright.vault.why import find_record
from wikiwright.workers.committer.curation import ForgetConversation, ForgetThing, Merge

PROJECT = Describe(type="project", kind="project")


def told(id, text, subject="Brannock", area="Cooking", tie="owned", when=1, heading="", **fields):
    said = add(id, text, heading, chat=id, when=when, subject=subject, area=area, tie=tie, **fields)
    return edit(subject, said, Describe(type="appliance") if tie == "owned" else Describe())


def on_area(id, text, area="Cooking", **fields):
    said = add(id, text, chat=id, subject=area, area=area, **fields)
    return edit(area, said, Describe(type="area", kind="domain"))


BOUGHT = told("a", "The user paid $80 for a Brannock.")
LEAKS = told("b", "The Brannock leaks.", when=2)


@pytest.fixture(autouse=True)
def plain(desk):
    desk.write_no_prose()


def test_a_thing_mentioned_once_is_a_sentence_on_its_area_and_its_name_leads_there(desk):
    desk.land(on_area("z", "The user bakes."), BOUGHT)

    assert desk.stems() == ["Cooking"] and "aliases" not in desk.page("Cooking")
    with open_wiki(desk.root) as wiki:
        shown = read_named(wiki, "brannock")
        assert shown.title == "Cooking" and "$80" in shown.text
        for word in ("bakes", "the"):
            with pytest.raises(NoArticleError):
                wiki.resolve(word)


@pytest.mark.parametrize(
    "batches", [*itertools.permutations([[BOUGHT], [LEAKS]]), [[BOUGHT, LEAKS]]]
)
def test_it_gets_its_page_when_it_has_grown_in_any_order(desk, batches):
    desk.land(edit("Brannock", SetField(field="price", value="$80", claim="a")))
    for batch in batches:
        desk.land(*batch)
    desk.writer.land([BOUGHT])

    assert desk.stems() == ["Brannock"]
    assert 'price: "$80"' in desk.page("Brannock")
    assert "$80 for a Brannock.[^1] The Brannock leaks.[^2]" in desk.text("Brannock")
    assert column(desk.conn, "SELECT DISTINCT entity_id FROM claims") == ["Brannock"]


def test_what_is_only_named_stays_in_one_place_and_needs_more(desk):
    areas = ("Music", "Hobbies", "Films", "Music")
    for n, area in enumerate(areas):
        desk.land(told(f"n{n}", f"The user heard Vesna play song {n}.", "Vesna", area, "named"))
    assert desk.stems() == ["Music"]

    desk.land(told("n5", "The user met Vesna.", "Vesna", "Music", "named"))
    assert desk.stems() == ["Vesna"] and desk.page("Vesna").count("Vesna") >= 5


def test_a_verdict_follows_its_claim_and_history_alone_earns_no_page(desk):
    desk.land(BOUGHT)
    desk.land(edit("Brannock", Supersede(claim="a", by="x", until=month(3))))
    assert "- Until 2025-03: The user paid $80" in desk.page("About_me")

    desk.land(LEAKS)
    desk.land(edit("Brannock", Supersede(claim="b", by="x", until=month(4))))

    assert "Brannock" not in desk.stems() and desk.page("Cooking").count("- Until") == 2


def test_a_personal_area_is_a_section_of_about_me_until_it_outgrows_that(desk):
    desk.edit_policy("Upkeep", "long_section: 15", "long_section: 5")
    names = ["Alda", "Borz", "Cavo", "Dena", "Esko", "Fyre"]
    said = [told(n, f"The user takes {n}.", n, "Health", when=m) for m, n in enumerate(names, 1)]
    desk.land(*said[:5])
    assert desk.stems() == ["About_me"] and "## Health\n\nThe user takes" in desk.page("About_me")

    desk.wikify()
    desk.land(said[5])

    me, health = desk.page("About_me"), desk.page("Health")
    assert "*Main article: [[Health]]*" in me
    assert [name in me for name in names] == [True] * 3 + [False] * 3
    assert [name in health for name in names] == [False] * 3 + [True] * 3


def test_what_an_infobox_points_at_has_a_page_for_as_long_as_it_does(desk):
    takes = told("b", "The Brannock takes a Voltix battery.", when=2)
    desk.edit_policy("Infobox_Schemas", "price, capacity", "price, battery")
    desk.land(BOUGHT, takes, edit("Brannock", SetField(field="battery", value="Voltix", claim="b")))

    desk.wikify()
    assert 'battery: "[[Voltix]]"' in desk.page("Brannock")
    assert "[[Brannock]] takes a Voltix battery" in desk.text("Voltix")

    desk.replace("Brannock", "a [[Voltix]] battery", "a Zampra battery")
    desk.wikify()
    assert "Voltix" not in desk.stems() and 'battery: "[[Zampra]]"' in desk.page("Brannock")


@pytest.mark.parametrize(
    "forget",
    [ForgetConversation(conversation="a"), ForgetThing(entity="Brannock", names=("Brannock",))],
)
def test_forgetting_reaches_a_thing_without_a_page_and_the_timeline(desk, forget):
    chosen = told("a", "The user chose a Brannock.", kind="decision")
    desk.land(on_area("z", "The user bakes."), chosen)
    desk.wikify()
    assert "Decided: The user chose a Brannock." in (desk.root / "Timeline.md").read_text()

    desk.ask(forget)

    assert "brannock" not in desk.everything().casefold()


def test_a_fact_about_a_project_goes_to_it_and_one_about_a_person_is_raised(desk):
    desk.land(
        on_area("a", "The rotaboard app restarts nightly.", "Programming"),
        on_area("b", "The user taught Omar to code.", "Programming"),
        on_area("e", "The user likes tabs.", "Programming"),
    )
    desk.wikify()
    desk.land(
        edit("Rotaboard", PROJECT, add("c", "Rotaboard plans shifts.", area="Programming")),
        edit("Omar", Describe(type="person", kind="person"), add("d", "Omar rows.", area="Family")),
    )

    desk.wikify()

    assert "restarts" in desk.page("Rotaboard") and "restarts" not in desk.page("Programming")
    talk = (desk.root / "Talk" / "Programming.talk.md").read_text()
    assert "wikiwright move --to=Omar Programming b" in talk
    head = desk.head()
    assert desk.wikify().examined == 0 and desk.head() == head


def test_what_was_once_true_of_a_project_goes_to_its_history(desk):
    desk.land(
        on_area("a", "Rotaboard runs on Heroku.", "Programming"),
        edit("Rotaboard", PROJECT, add("b", "Rotaboard runs on Hetzner.", when=2)),
        edit("Programming", Supersede(claim="a", by="b", until=month(2))),
    )

    desk.wikify()

    assert "- Until 2025-02: Rotaboard runs on Heroku." in desk.text("Rotaboard")
    assert [p.stem for p in desk.root.glob("articles/*") if "Heroku" in p.read_text()] == [
        "Rotaboard"
    ]


def test_a_claim_that_arrives_on_a_page_is_held_against_what_is_there(desk):
    desk.land(told("a", "The user keeps the Brannock in Leeds.", "Old kettle", tie=""))
    desk.land(told("b", "The user keeps the Brannock in York.", tie="", when=2))
    desk.ask(Merge(source="Old kettle", target="Brannock"))
    desk.model.rules["reconcile"] = lambda question: "outdated"

    desk.wikify()

    assert "- Until 2025-02: The user keeps the Brannock in Leeds." in desk.page("Brannock")


def test_an_area_that_came_up_once_waits_on_about_me_until_it_comes_up_again(desk):
    desk.land(BOUGHT)
    desk.wikify()
    assert desk.stems() == ["About_me"] and "paid $80" in desk.page("About_me").replace("\\", "")
    head = desk.head()
    desk.wikify()
    assert desk.head() == head

    bakes = on_area("z", "The user bakes.")
    desk.land(bakes.model_copy(update={"entity": stable_id("entity", "cooking")}))
    desk.wikify()

    assert "Brannock" in desk.page("Cooking") and "Brannock" not in desk.page("About_me")


def test_a_topic_with_one_sentence_is_raised_with_the_command_that_folds_it(desk):
    desk.land(told("a", "Peat forms slowly.", "Peat", "Gardening", "", role="assistant"))
    desk.wikify()
    assert "wikiwright fold Peat" in (desk.root / "Talk" / "Peat.talk.md").read_text()


def test_a_project_has_its_sections_in_order_and_its_lists_survive_the_owner(desk):
    def said(id, text, heading, when, kind):
        return add(id, text, heading, chat=id, when=when, kind=kind, area="Programming")

    desk.land(
        edit(
            "Rotaboard",
            PROJECT,
            said("a", "Rotaboard plans shifts.", "", 1, "fact"),
            said("b", "Never mail from staging.", "Rules", 2, "rule"),
            said("c", "It moved to Nimbus, because of the bill.", "Decisions", 3, "decision"),
            said("d", "It is to drop fax.", "Decisions", 4, "decision"),
        )
    )
    desk.wikify()
    assert (
        "## Decisions\n\n- 2025-03: It moved to Nimbus, because of the bill.[^2]\n"
        "- 2025-04: It is to drop fax.[^3]\n\n## Rules\n\n- Never mail from staging.[^4]\n"
    ) in desk.page("Rotaboard")
    assert "tags:\n  - project\n  - area/programming\n" in desk.page("Rotaboard")

    desk.replace("Rotaboard", "drop fax.[^3]", "drop the fax.[^3] At last.\n- My own point.")
    desk.replace("Rotaboard", "## Decisions", "## Choices")
    desk.replace("Rotaboard", "tags:\n  - project\n  - area/programming\n", "")
    desk.land(edit("Rotaboard", said("e", "It is to be free.", "Decisions", 5, "decision")))
    desk.wikify()

    page = desk.page("Rotaboard")
    assert "- 2025-04: It is to drop the fax.[^3] At last.\n- 2025-05: It is to be free." in page
    assert "- My own point." in page and "## Decisions" not in page and "tags" not in page


def test_the_ways_in_keep_the_owners_notes_and_stay_deleted(desk):
    desk.edit_policy("Notability", "brief: 3", "brief: 1")
    desk.land(BOUGHT, LEAKS, on_area("z", "The user bakes."))
    desk.land(edit("Rotaboard", PROJECT, add("p", "Rotaboard plans shifts.", area="Work")))
    desk.wikify()
    main = desk.root / "Main_Page.md"
    assert "## Projects\n\n[[Rotaboard]]" in main.read_text()
    assert "- [[Cooking]]: [[Brannock]]" in main.read_text()
    assert "## See also\n\n- [[Cooking]]\n- [[Rotaboard]]" in desk.page("About_me")

    main.write_text(f"Mine.\n\n{main.read_text()}")
    (desk.root / "Timeline.md").unlink()
    desk.land(on_area("y", "The user rows.", "Sports"))
    desk.wikify()

    assert main.read_text().startswith("Mine.\n") and "[[Sports]]" in main.read_text()
    assert not (desk.root / "Timeline.md").exists()


def test_the_ways_in_stay_small_in_a_large_vault(desk):
    def thing(n):
        text, area = f"The user chose model {n}.", f"Area {n % 40}"
        said = add(f"t{n}", text, chat=f"c{n}", kind="decision", area=area)
        return edit(f"Thing {n}", said, PROJECT if n % 4 == 0 else Describe(type="tool"))

    desk.land(*map(thing, range(200)))
    desk.wikify("Thing 0")

    main, timeline = ((desk.root / f"{name}.md").read_text() for name in ("Main_Page", "Timeline"))
    assert "and 20 more under #project" in main and main.count("\n- ") <= 31
    assert timeline.count("\n- ") == 150 and "50 earlier ones" in timeline


def test_a_broken_area_page_holds_its_lodgers_back_until_it_is_mended(desk):
    desk.land(on_area("z", "The user bakes."), on_area("y", "The user fries."))
    sound = desk.page("Cooking")
    desk.replace("Cooking", "type: area", "type: [oops")
    assert "left alone" in desk.writer.land([BOUGHT]).refused[BOUGHT.id]

    desk.path("Cooking").write_text(sound)
    desk.writer.land([BOUGHT])

    assert "$80" in desk.page("Cooking")
    assert find_record(desk.root, "Cooking").claims.keys() == {"a", "y", "z"}
