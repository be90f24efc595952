"""Tightening, the lead, and the order of sections."""

from types import SimpleNamespace

import pytest

from tests.stages.says import Says
from tests.vault.builders import add, claim, edit
from wikiwright.stages.tighten import clusters, halves, tighten
from wikiwright.vault.record.edits import Describe, Place, Reword, Supersede
from wikiwright.vault.why import find_record, why
from wikiwright.workers.committer.curation import ForgetConversation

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
    assert JOINED in kettle.page("Brannock") and "tighten" not in dict(kettle.model.asked)
    tidied = kettle.head()
    assert kettle.wikify().examined == 0
    assert kettle.wikify("Brannock").changed == set()
    assert kettle.head() == tidied and kettle.model.asked == []


def test_two_days_figures_for_one_measure_stay_apart():
    texts = {"a": "The user swam 40 lengths.", "b": "The user swam 25 lengths."}
    claims = [claim(id, text, chat=id) for id, text in texts.items()]
    alike = SimpleNamespace(nearness=lambda text, others: [1.0] * len(others))

    assert clusters(alike, claims, None, one_subject=True) == [[each] for each in claims]


@pytest.mark.parametrize(
    ("joined", "is_kept"),
    [
        ("The user is a welder at Osk, who likes brass.", True),
        ("The user is a welder at Osk, who likes brass, and is a welder at Osk.", False),
    ],
)
def test_a_joined_sentence_says_nothing_twice(joined, is_kept):
    claims = [claim("a", "The user is a welder at Osk."), claim("b", "The user likes brass.")]

    assert tighten(Says(joined), claims, grounded=False) == (joined if is_kept else None)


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
    assert "## Care\n\nThe user descales the Brannock with vinegar.[^2][^3]\n" in page


@pytest.fixture
def echoed(kettle):
    """One short claim, whose words two different longer ones have."""
    kettle.land(
        edit(
            "Brannock",
            say("loud", "The Brannock always whistles loudly.", "Problems", 4),
            say("full", "When full, the Brannock whistles.", "Problems", 4, position=1),
            say("short", "The Brannock whistles.", "Problems", 4, position=2),
        )
    )
    kettle.model.rules["tighten"] = lambda question: "No sentence"
    return kettle


def test_a_claim_that_another_holds_is_folded_in_with_no_other_lost(echoed):
    echoed.wikify()

    page = echoed.page("Brannock")
    assert "The Brannock always whistles loudly.[^2] When full, the Brannock whistles.[^2]" in page
    assert "The Brannock whistles." not in page


def test_a_folded_claim_does_not_keep_a_corrected_one_current(echoed):
    echoed.wikify()
    echoed.land(edit("Brannock", Supersede(claim="loud", by="later", until=None)))

    current, history = echoed.page("Brannock").split("## History")
    assert "loudly" in history and "loudly" not in current
    assert "The Brannock whistles." in current


@pytest.mark.parametrize(
    ("fuller", "model"),
    [
        ("The user never waxes skis at home.", Says("No sentence", lean=-1)),
        ("The user's aunt waxes skis.", Says("No sentence", lean=-1)),
    ],
)
def test_shared_words_alone_fold_nothing(fuller, model):
    claims = [claim("a", "The user waxes skis."), claim("b", fuller)]

    assert tighten(model, claims, grounded=True) is None


def test_each_half_is_smaller_when_the_longest_claim_says_least():
    claims = [claim("a", "The user has a kiln of their very own."), claim("b", "Own red kiln.")]

    assert halves(claims) == ([claims[0]], [claims[1]])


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
    assert "The Brannock holds 2 litres.[^3]" in current and "900" not in current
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
        "The Brannock holds 2 litres and weighs 900 grams and",
        "The Brannock holds 2 litres. The Brannock weighs 900 grams.",
        "The Brannock holds 900 litres and weighs 2 grams.",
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
    ("texts", "answer"),
    [
        (("The pot does not leak.", "The pot boils fast."), "The pot does leak and boils fast."),
        (("The user may still row.", "The user can sail."), "The user can still row and sail."),
        (("The user rows.", "The user sails."), "The user rows and never sails."),
        (("The user oils it monthly.", "The user oils its bed."), "The user oils it and its bed."),
        (("The user likes eel.", "The user likes crab."), "The user enjoys eel and crab."),
    ],
)
@pytest.mark.parametrize("doubter", ["support", "verify", None])
def test_a_word_may_change_only_if_both_checks_agree(texts, answer, doubter):
    model = Says(answer)
    model.lean = lambda prompt, **fields: -1 if prompt == doubter else 2

    written = tighten(model, [claim(text, text) for text in texts], grounded=True)

    assert written == (None if doubter else answer)


def test_a_sentence_that_drops_a_claim_is_refused_by_the_check_of_that_claim(kettle):
    kettle.land(edit("Brannock", say("red", "The Brannock is red.", "Features", 4)))
    kettle.model.rules["support"] = lambda asked: "Statement: The Brannock is red" not in asked

    kettle.wikify()

    assert f"{JOINED} The Brannock is red.[^4]" in kettle.page("Brannock")


@pytest.mark.parametrize(
    ("other", "style"),
    [
        (claim("b", "The Brannock is old (as of 2025-01)."), None),
        (claim("b", "The Brannock is old.", role="assistant"), None),
        (claim("b", "The Brannock is odd.", when=2), "dated"),
        (claim("b", "The Brannock was too old.", chat="c2"), "list"),
    ],
)
def test_a_sentence_has_one_speaker_and_one_date_and_in_a_list_one_chat(other, style):
    first, alike = claim("a", "The Brannock is odd."), claim("c", "The Brannock is odd too.")
    assert clusters(Says(), [first, other, alike], style, True) == [[first, alike], [other]]


def test_the_lead_is_written_to_say_what_the_thing_is(desk):
    said = say("a", "The Brannock hums."), say("b", "The user's kettle is a Brannock.", "Use", 2)
    desk.land(edit("Brannock", TYPED, *said))
    desk.model.rules["lead"] = lambda asked: "kettle" in asked
    desk.model.rules["intro"] = lambda asked: "The Brannock is the user's kettle, which hums."

    desk.wikify()

    lead = "# Brannock\n\nThe **Brannock** is the user's kettle, which hums.[^1][^2]\n"
    assert lead in desk.page("Brannock") and "## Use" not in desk.page("Brannock")


@pytest.mark.parametrize(("kind", "is_written"), [("appliance", True), ("vehicle", False)])
def test_a_lead_calls_a_thing_no_other_type_than_its_page_has(desk, kind, is_written):
    desk.land(edit("Brannock", TYPED, say("a", "The user owns a Brannock.")))
    desk.model.rules["intro"] = lambda asked: f"The Brannock is a {kind} that the user owns."
    desk.model.rules |= dict.fromkeys(("support", "verify"), lambda asked: True)

    desk.wikify()

    assert (f"is a {kind}" in desk.page("Brannock")) == is_written


@pytest.mark.parametrize("order", [list, reversed])
def test_the_opener_stays_in_the_lead_when_its_old_section_is_joined(kettle, order):
    joined = Reword(claims=("size", "mass"), text=JOINED.partition("[")[0])
    for operation in order([Place(claim="mass", heading="", opens=True), joined]):
        kettle.land(edit("Brannock", operation))

    assert "# Brannock\n\nThe **Brannock** weighs 900 grams." in kettle.page("Brannock")


def test_about_me_does_not_open_with_whatever_came_first(desk):
    chore = add("a", "The user bought a doormat.", "Other", subject="About me")
    desk.land(edit("About me", Describe(type="about me", kind="domain"), chore))

    assert "# About me\n\n## Other\n\nThe user bought a doormat." in desk.page("About_me")


def test_the_lead_says_what_it_is_and_how_it_stands_and_stays_short(desk):
    desk.write_no_prose()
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
    assert sections[:2] == [
        "Features\n\nSteam burns.[^2]",
        "Problems and fixes\n\n- 2025-01: A lid broke.[^2]",
    ]


def test_the_users_own_story_comes_before_what_others_said(desk):
    desk.land(
        edit(
            "Brannock",
            TYPED,
            say("own", "The user likes the Brannock."),
            say("misc", "Tea tastes flat.", "Other", 2),
            say("said", "It was designed in 1961.", "Origin", 3, role="assistant"),
            say("use", "The user boils eggs in it.", "Eggs", 4),
        )
    )
    desk.wikify()
    headings = [line for line in desk.page("Brannock").splitlines() if line.startswith("## ")]
    assert headings == ["## Eggs", "## Origin", "## Other", "## References"]
