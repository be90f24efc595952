"""Tightening, the lead, and the order of sections."""

import pytest

from tests.vault.builders import add, claim, edit
from wikiwright.stages.tighten import clusters
from wikiwright.vault.edits import Describe, Reword, Supersede
from wikiwright.vault.why import find_record, why
from wikiwright.workers.committer_curation import ForgetConversation

TYPED = Describe(type="appliance", kind="thing")
JOINED = "The Brannock holds 2 litres and weighs 900 grams.[^2][^3]"


def say(id, text, heading="", month=1, **fields):
    return add(id, text, heading, chat=f"c{month}", when=month, subject="Brannock", **fields)


@pytest.fixture
def kettle(desk):
    desk.land(
        edit(
            "Brannock",
            TYPED,
            say("own", "The user likes the Brannock."),
            say("size", "The Brannock holds 2 litres.", "Features", 2),
            say("mass", "The Brannock weighs 900 grams.", "Features", 3),
        )
    )
    return desk


def test_a_tightened_sentence_keeps_each_citation_and_quote(kettle):
    report = kettle.wikify()

    assert report.done["tightened"] == 1
    assert f"## Features\n\n{JOINED}\n" in kettle.page("Brannock")
    [explained] = why(find_record(kettle.root, "Brannock"), "900 grams")
    assert [c.quotes for c in explained.claims] == [("Said for size",), ("Said for mass",)]


def test_a_dry_run_shows_the_diff_and_a_second_pass_does_nothing(kettle):
    before = kettle.head()

    preview = kettle.wikify(dry_run=True)

    assert f"+{JOINED}" in preview.diff.splitlines()
    assert kettle.head() == before and not kettle.git("status", "--porcelain")
    kettle.wikify()
    assert JOINED in kettle.page("Brannock") and kettle.model.asked == []
    tidied = kettle.head()
    assert kettle.wikify().examined == 0
    assert kettle.wikify("Brannock").changed == set()
    assert kettle.head() == tidied and kettle.model.asked == []


def test_a_sentence_that_another_says_in_full_goes(kettle):
    kettle.land(
        edit(
            "Brannock",
            say("a", "The user descales the Brannock.", "Care", 4),
            say("b", "The user descales the Brannock with vinegar.", "Care", 5),
        )
    )
    kettle.wikify()
    page = kettle.page("Brannock")
    assert "## Care\n\nThe user descales the Brannock with vinegar.[^4][^5]\n" in page


def test_forgetting_one_source_takes_its_part_out_of_a_tightened_sentence(kettle):
    kettle.wikify()

    kettle.ask(ForgetConversation(conversation="c3"))

    assert "The Brannock holds 2 litres.[^2]" in kettle.page("Brannock")
    assert "900 grams" not in kettle.everything() + kettle.ledger_text()


def test_a_correction_undoes_a_tightening(kettle):
    kettle.wikify()
    newer = say("new", "A new body made the Brannock weigh 700 grams.", "Repairs", 6)

    kettle.land(edit("Brannock", newer, Supersede(claim="mass", by="new", until=None)))

    current, history = kettle.page("Brannock").split("## History")
    assert "The Brannock holds 2 litres.[^2]" in current and "900" not in current
    assert "The Brannock weighs 900 grams." in history


def test_the_owners_sentences_are_left_alone(kettle):
    kettle.replace("Brannock", "holds 2 litres.[^2]", "holds a good 2 litres.[^2] I love it.")
    before = kettle.page("Brannock")
    kettle.wikify()
    assert kettle.page("Brannock") == before


@pytest.mark.parametrize(
    "answer",
    [
        "The Brannock holds 2 litres.",
        "The Brannock holds 900 litres and weighs 2 grams.",
        "The Brannock holds 2 litres and never weighs 900 grams.",
        "The Brannock holds 2 litres and weighs 900 grams in Leeds.",
    ],
)
def test_an_unfaithful_tightening_changes_nothing(kettle, answer):
    kettle.model.rules["tighten"] = lambda text: answer
    before = kettle.page("Brannock")
    kettle.wikify()
    assert kettle.page("Brannock") == before


def test_the_gate_refuses_a_rewording_that_loses_a_number(kettle):
    lossy = Reword(claims=("size", "mass"), text="The Brannock holds 2 litres and weighs grams.")
    [reason] = kettle.writer.land([edit("Brannock", lossy)]).refused.values()
    assert "would lose a name, a number or a date" in reason


@pytest.mark.parametrize("grounded", [True, False])
def test_grounding_has_a_switch_for_wikify(kettle, grounded):
    kettle.model.rules["support"] = lambda question: False
    kettle.edit_policy("Grounding", "wikify: true", f"wikify: {grounded}")
    kettle.wikify()
    assert (JOINED in kettle.page("Brannock")) != grounded


@pytest.mark.parametrize(
    "texts",
    [
        ("The Brannock doesn't leak.", "The Brannock boils fast."),
        ("The user used to like the Brannock.", "The user used to like tea."),
        ("The Brannock is new (as of 2025-01).", "The Brannock is blue."),
        ("The user owns a Brannock.", "The user's aunt owns a Brannock."),
    ],
)
def test_sentences_whose_meaning_could_shift_are_not_joined(texts):
    assert clusters([claim(text, text, subject="Brannock") for text in texts]) == []


def test_the_lead_says_what_it_is_and_how_it_stands_and_stays_short(desk):
    chatter = ["Tea tastes flat.", "Water is hard here.", "Steam burns.", "A lid broke."]
    desk.land(
        edit(
            "Brannock",
            TYPED,
            *(say(f"s{n}", text, position=n) for n, text in enumerate(chatter)),
            say("old", "The user keeps the Brannock at home.", "Use", 2),
            say("what", "The Brannock is the user's kettle.", "Use", 3),
            say("news", "Someone took the Brannock to the office.", "Moves", 4),
            Supersede(claim="old", by="news", until=None),
        )
    )

    desk.wikify()

    lead, *sections = desk.text("Brannock").split("# Brannock\n\n")[1].split("\n\n## ")
    assert lead == (
        "The Brannock is the user's kettle.[^1] Tea tastes flat.[^2] Water is hard here.[^2] "
        "Someone took the Brannock to the office.[^3]"
    )
    assert sections[:2] == ["Features\n\nSteam burns.[^2]", "Problems\n\nA lid broke.[^2]"]


def test_the_users_own_story_comes_before_what_others_said(desk):
    desk.land(
        edit(
            "Brannock",
            TYPED,
            say("own", "The user likes the Brannock."),
            say("misc", "Tea tastes flat.", "Other", 2),
            say("said", "It was designed in 1961.", "Origin", 3, role="assistant"),
            say("use", "The user boils eggs in it.", "Use", 4),
        )
    )
    desk.wikify()
    headings = [line for line in desk.page("Brannock").splitlines() if line.startswith("## ")]
    assert headings == ["## Use", "## Origin", "## Other", "## References"]
