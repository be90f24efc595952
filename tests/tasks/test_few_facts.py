"""What is read for facts, and what stands in for one that the model can't word."""

import pytest

from tests.desk import open_desk
from tests.scripted_model import ScriptedModel
from tests.tasks.chats import chat
from tests.vault.builders import column, page_for_everything

SURE = "My Brannock has a copper lid, and nothing else does."


@pytest.fixture
def desk(tmp_path, database_url, pool, monkeypatch):
    """Its model is sure that a passage with "copper" tells a fact, and unsure of "mesh".

    It is also sure that "cache…" doesn't bear out a "no".
    """
    usual = ScriptedModel._probabilities

    def probabilities(model, request):
        if "fact" in request.options and "copper" in request.chat.question:
            return (0.9997, 1e-4, 1e-4, 1e-4)
        if "Message: cache" in request.chat.question and " no " in request.chat.question:
            return (1e-5, 1 - 1e-5) if "Yes" in request.options else usual(model, request)
        is_unsure = "fact" in request.options and "mesh" in request.chat.question
        return (0.7, 0.1, 0.1, 0.1) if is_unsure else usual(model, request)

    monkeypatch.setattr(ScriptedModel, "_probabilities", probabilities)
    page_for_everything(tmp_path / "wiki")
    with open_desk(tmp_path / "wiki", database_url, pool) as desk:
        yield desk


def log(*typed):
    return [
        {
            "type": "user", "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None,
            "sessionId": "s", "cwd": "/home/ada/code/rotaboard",
            "timestamp": f"2026-01-10T12:0{n}:00Z", "message": {"role": "user", "content": text},
        }
        for n, text in enumerate(typed)
    ]  # fmt: skip


def read_log(desk, stated):
    """`stated` has the model's answer to each message."""
    desk.model.rules["state"] = lambda q: stated.get(
        q.split("Message: ")[-1].split("\n")[0], "nothing"
    )
    desk.read(*log(*stated))
    return sorted(facts(desk))


def facts(desk):
    return column(desk.conn, "SELECT body ->> 'text' FROM claims WHERE body ->> 'kind' <> 'note'")


def test_the_users_sentence_stands_for_a_sure_fact_that_was_worded_wrongly(desk):
    desk.model.rules["verify"] = lambda question: False

    desk.read(chat("Lid", 3, SURE), chat("Mesh", 4, "My Osk has a fine mesh, I think."))

    assert facts(desk) == [f"The user said: “{SURE}”"]
    assert SURE in desk.text("Brannock")


def test_it_is_left_out_if_another_wording_of_it_has_passed(desk):
    good, bad = "The user's Brannock has a copper lid.", "The user's Brannock has nothing else."
    desk.model.rules["state"] = lambda question: f"fact: {good}\nfact: {bad}"
    desk.model.rules["verify"] = lambda question: good in question

    desk.read(chat("Lid", 3, SURE))

    assert facts(desk) == [good]


@pytest.mark.parametrize("is_pasted", [False, True])
def test_a_long_message_gives_only_likely_facts_that_were_not_pasted(desk, is_pasted):
    desk.model.rules["pasted"] = lambda question: is_pasted
    filler = "Terms apply to all orders placed before noon on a working day.\n\n" * 30

    desk.read(chat("Offer", 3, f"My Osk has a fine mesh, they write.\n\n{filler}{SURE}"))

    assert ["copper" in fact for fact in facts(desk)] == ([] if is_pasted else [True])


def test_in_an_agents_log_an_order_is_read_and_the_users_own_trait_is_not_the_projects(desk):
    stated = {
        "Port": "decision: Rotaboard listens on 4100.",
        "I am": "fact: The user is bad at maths.",
    }
    desk.model.rules["state"] = lambda question: stated[question.rpartition("Message: ")[2][:4]]
    desk.model.rules["subjects"] = lambda question: "none | Science"
    desk.model.rules["file"] = lambda question: "Science"
    desk.model.rules["standing"] = lambda question: "other"

    desk.read(*log("Port 4100 is what it listens on.", "I am bad at maths, sorry."))

    assert "listens on 4100" in desk.page("Rotaboard")
    assert "bad at maths" not in desk.page("Rotaboard") and len(facts(desk)) == 2


def test_it_stays_if_the_wording_that_passed_leaves_out_its_name(desk):
    vague, bad = "The user has a copper lid.", "The user's Brannock has nothing else."
    desk.model.rules["state"] = lambda question: f"fact: {vague}\nfact: {bad}"
    desk.model.rules["verify"] = lambda question: bad not in question

    desk.read(chat("Lid", 3, SURE))

    assert sorted(facts(desk)) == [vague, f"The user said: “{SURE}”"]


def test_only_the_sentence_that_tells_the_fact_is_quoted(desk):
    desk.model.rules["verify"] = lambda question: False
    desk.model.rules["state"] = lambda question: "fact: The user polishes kettles weekly."

    desk.read(chat("Lid", 3, f"{SURE} How do you clean that?"))

    assert facts(desk) == [f"The user said: “{SURE}”"]


def test_a_sentence_whose_point_a_joined_statement_dropped_is_read_again(desk):
    usual, joined = desk.model.rules["state"], "The user's Brannock stands on the stove."
    both = "My Brannock is a whistling kettle. It stands on the stove."
    desk.model.rules["state"] = lambda q: f"fact: {joined}" if q.count(both) else usual(q)

    desk.read(chat("Kettle", 3, both))

    assert sorted(facts(desk)) == ["The user's Brannock is a whistling kettle.", joined]


def test_a_plan_to_build_a_project_says_what_it_is_and_opens_its_page(desk):
    described = "Rotaboard is to be a duty planner for lifeguards."
    desk.model.rules["lead"] = lambda question: "planner" in question
    desk.model.rules["worth"] = lambda question: True
    stated = {
        "We will make a duty planner for lifeguards": f"plan: {described}",
        "Shifts are in hours": "fact: Rotaboard counts shifts in hours.",
    }
    desk.write_no_prose()

    read_log(desk, stated)
    desk.wikify()

    assert f"# Rotaboard\n\n{described}" in desk.text("Rotaboard")


def test_a_trouble_that_an_agent_is_told_of_is_left_to_the_note(desk):
    stated = {"the export broke again": "fact: Rotaboard's export broke."}

    assert read_log(desk, stated) == []


def test_a_design_that_a_log_tells_twice_stands_once_in_its_fuller_wording(desk):
    fuller = "Rotaboard will store shifts with their start and length."
    stated = {
        "store each shift": "decision: Rotaboard needs a way to store a shift.",
        "store shifts with start and length": f"decision: {fuller}",
    }

    assert read_log(desk, stated) == [fuller]


def test_a_later_word_on_a_design_is_not_taken_for_a_repeat_of_the_earlier(desk):
    first, later = "Rotaboard caches its shifts in Redis.", "Rotaboard has no Redis."
    stated = {"cache shifts in Redis": f"decision: {first}", "no Redis": f"decision: {later}"}

    assert read_log(desk, stated) == [first, later]


@pytest.mark.parametrize(
    ("wording", "is_kept"),
    [
        ("The user's Osk has a fine mesh.", True),
        ("The user strains loose tea through the Osk's mesh.", False),
    ],
)
def test_a_wording_far_from_the_users_needs_more_support(desk, wording, is_kept):
    desk.model.rules["state"] = lambda question: f"fact: {wording}"
    desk.model.rules["verify"] = lambda question: "Yes"  # and not sure of it

    desk.read(chat("Mesh", 4, "My Osk has a fine mesh."))

    assert facts(desk) == ([wording] if is_kept else [])


@pytest.mark.parametrize(("to_the_user", "is_project"), [("other", False), ("project", True)])
def test_one_sentence_makes_no_project_of_what_its_chat_shows_to_be_a_tool(
    desk, to_the_user, is_project
):
    desk.model.rules["standing"] = lambda q: to_the_user if q.startswith("The user") else "project"

    desk.read(chat("Tool", 3, "I use Quillet. I like Quillet. The program Quillet is offline."))

    assert ("type: project" in str(desk.written())) == is_project


def test_a_question_is_not_quoted_as_a_fact(desk):
    desk.model.rules["verify"] = lambda question: False
    desk.model.rules["state"] = lambda question: "fact: The user polishes kettles weekly."

    desk.read(chat("Lid", 3, "Where did I put the copper lid of my Brannock?"))

    assert facts(desk) == []


@pytest.mark.parametrize("is_worth_it", [True, False])
def test_a_weakly_supported_wording_gives_way_to_a_sentence_worth_keeping(desk, is_worth_it):
    said = "Mi Osk tiene una tapa de vidrio."
    desk.model.rules["triage"] = lambda question: "fact"
    desk.model.rules["state"] = lambda question: "fact: The user's Osk came with a lid of glass."
    desk.model.rules["verify"] = lambda question: "Yes"  # and not sure of it
    desk.model.rules["worth"] = lambda question: is_worth_it or "tapa" not in question

    desk.read(chat("Lid", 3, said))

    assert facts(desk) == [f"The user said: “{said}”"] * is_worth_it


@pytest.mark.parametrize(("standing", "pages"), [("pet", 1), ("person", 2)])
def test_one_name_is_one_pet_whatever_it_is_called_but_may_be_two_people(desk, standing, pages):
    desk.model.rules["subjects"] = lambda q: f"Tilly ({q.split()[2]}) | Pets"
    desk.model.rules["standing"] = lambda question: standing
    desk.model.rules["same"] = lambda question: False

    desk.read(chat("Walk", 3, "My beagle Tilly pulls on the lead."))
    desk.read(chat("Food", 4, "My dog Tilly eats twice a day."))

    homes = column(desk.conn, "SELECT entity_id FROM claims WHERE body ->> 'subject' = 'Tilly'")
    assert len(homes) >= 2 and len(set(homes)) == pages


def test_halves_of_two_rules_make_no_third(desk):
    lint, tag = "Lint before each push.", "Always tag the release on Fridays."
    stated = {
        f"{lint} {tag}": "rule: In Rotaboard, tag the release before each push.",
        lint: "rule: In Rotaboard, lint before each push.",
        tag: "rule: In Rotaboard, always tag the release on Fridays.",
    }
    desk.model.rules["state"] = lambda q: stated[q.split("Message: ")[-1].split("\n")[0]]

    desk.read(*log(f"{lint} {tag}"))

    assert sorted(facts(desk)) == [stated[one].removeprefix("rule: ") for one in (tag, lint)]


def test_an_error_that_is_worded_like_a_rule_is_none_but_a_rule_said_in_anger_is(desk):
    error, rule = "no luck, it broke: keys must be strings", "no luck. never touch the migrations"
    stated = {
        error: "rule: In Rotaboard, keys must be strings.",
        rule: "rule: In Rotaboard, never touch the migrations.",
    }
    desk.model.rules["state"] = lambda q: stated.get(
        q.split("Message: ")[-1].split("\n")[0], "nothing"
    )
    entries = log("add an export", "Done.", error, "Try now.", rule)
    for entry in entries[1::2]:
        entry["type"] = entry["message"]["role"] = "assistant"

    desk.read(*entries)

    assert facts(desk) == ["In Rotaboard, never touch the migrations."]
