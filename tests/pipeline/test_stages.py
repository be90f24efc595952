"""The checks that code makes around each model call."""

from datetime import UTC, datetime

import pytest

from wikiwright.errors import WikiwrightError
from wikiwright.inference.calibration import fit_threshold, shipped_threshold
from wikiwright.inference.prompts import load_prompt, prompt_names
from wikiwright.stages import (
    claim,
    compare,
    explain,
    extract,
    grounding,
    infobox,
    pronouns,
    route,
    screen,
    sections,
    segment,
)
from wikiwright.stages.grounding import Reason
from wikiwright.stages.sentences import split_sentences
from wikiwright.vault.edits import Claim, Repeat, Source, Supersede
from wikiwright.vault.policy import Grounding, Policy


class Says:
    def __init__(self, text="", lean=1.0):
        self.text, self.margin = text, lean

    def write(self, prompt, /, **fields):
        return self.text

    def lean(self, prompt, /, **fields):
        return self.margin


def said(text, month=1, subject="Brannock"):
    date = datetime(2026, month, 1, tzinfo=UTC) if month else None
    source = Source(id=f"c{month}", origin="test", title="t", date=date)
    return Claim(
        id=f"{month}:{text}", statement=text, subject=subject, text=text, quotes=(text,),
        role="user", source=source, message=f"m{month}", position=0, offset=0, date=date,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("I met Dr. Ng. It cost $1.50!", ["I met Dr. Ng.", "It cost $1.50!"]),
        ("I read Jerome K. Jerome. Fine.", ["I read Jerome K. Jerome.", "Fine."]),
        ("I have plan B. Will it do?", ["I have plan B.", "Will it do?"]),
        ("1. a kettle\n- a lamp", ["a kettle", "a lamp"]),
        ("我有一只猫。它很好。", ["我有一只猫。", "它很好。"]),
        ("See:\n```\nI own a yacht.\n```\nOdd.", ["See:", "Odd."]),
    ],
)
def test_sentences(text, sentences):
    found = split_sentences(text)
    assert [s.text for s in found] == [text[s.start : s.end] for s in found] == sentences


def test_long_text_is_cut_into_pieces_with_nothing_lost():
    text = " ".join(f"word{n}" for n in range(900))
    assert max(len(s.text) for s in split_sentences(text)) <= 300
    assert " ".join(segment.windows([text])) == text
    assert segment.cut(2, 12, {4}, 5) == [(2, 4), (4, 9), (9, 12)]


@pytest.mark.parametrize(
    "text",
    [
        "Do I need a kayak?",
        "how do I fix my kayak",
        "If I were rich I'd get a kayak.",
        "I wish I had a kayak.",
        "I think kayaks make rivers easier.",
        "Rivers can be dangerous.",
        "Thanks, I learned a lot.",
    ],
)
def test_questions_and_daydreams_state_nothing(text):
    assert not screen.may_state_fact(split_sentences(text)[0])


@pytest.mark.parametrize(
    ("quotes", "reason"),
    [
        ([], Reason.ABSENT),
        (["a ﬁne  kettle from Leeds"], None),
        (["A FINE KETTLE FROM LEEDS"], Reason.NOT_IN_SOURCE),
        (["fine kettle"], Reason.TOO_SHORT),
        (["I ski."], None),
        (["a fine kettle from Leeds"] * 11, Reason.TOO_PLENTIFUL),
    ],
)
def test_quotes(quotes, reason):
    sources = ["I own a fine kettle\nfrom Leeds.", "I ski."]
    assert grounding.check_quotes(quotes, sources, Grounding()) == reason


def test_a_short_sentence_is_quoted_with_its_neighbour():
    text = "Hello there, good morning. I ski. Any tips for ice?"
    assert (
        grounding.quote(text, split_sentences(text)[1], Grounding()) == "I ski. Any tips for ice?"
    )


@pytest.mark.parametrize(
    ("statement", "source", "kept"),
    [
        ("The user owns a kettle.", "I own a kettle, but it isn't quick.", True),
        ("The user paid $90 for a kettle.", "I paid $80 for a kettle.", False),
        ("The user owns a Brompton kettle.", "I own a kettle.", False),
        ("The user's kettle is louder than expected.", "It's louder than I expected.", False),
        ("The user depends on the tea.", "I find it depends on the tea.", False),
        ("Rowing a lake on a lake is fun.", "Rowing that on a lake is fun.", False),
        ("The user likes cruises.", "I don't like cruises.", False),
        ("The user doesn't like cruises.", "I like cruises.", False),
        ("The user likes golf.", "I used to like golf.", False),
        ("The user is buying a kayak.", "I'm thinking of buying a kayak.", False),
        ("The user lives in Leeds.", "My sister lives in Leeds.", False),
    ],
)
def test_a_statement_keeps_to_its_source(statement, source, kept):
    assert grounding.is_supported(Says(), statement, source) == kept


def test_a_rewording_that_loses_something_gives_way_to_the_words_themselves():
    assert claim.restate(Says("The user paid."), "I paid $80.") == ["The user said: “I paid $80.”"]
    assert claim.restate(Says("The user's van is red."), "The van is red.") == ["The van is red."]


def test_what_is_someone_elses_does_not_become_the_users():
    model = Says("The user likes Ada Quill.\nThe user's prose is sharp.")
    assert claim.restate(model, "I like Ada Quill; her prose is sharp.") == [
        "The user likes Ada Quill; her prose is sharp."
    ]


@pytest.mark.parametrize(
    "text", ["Ich habe ein Klavier.", "У меня есть пианино.", "我有一架钢琴。"]
)
def test_other_languages_are_quoted_and_not_reworded(text):
    assert screen.may_state_fact(split_sentences(text)[0])
    assert claim.restate(Says("The user has a tuba."), text) == [f"The user said: “{text}”"]


def test_a_pronoun_is_replaced_only_by_words_of_the_user():
    earlier = ["I got a Brannock K200 today."]
    _, start, end = pronouns.find_referent(Says("Brannock K200"), earlier, "It's loud.")
    assert (
        pronouns.with_referent("It's loud.", earlier[0][start:end]) == "The Brannock K200 is loud."
    )
    assert pronouns.find_referent(Says("Fiat Panda"), earlier, "It's loud.") is None
    assert pronouns.with_referent("its got a lid.", "a K200") == "The K200 has got a lid."
    own = "I dislike cheap plastic garden chairs; they crack."
    assert pronouns.find_referent(Says("Brannock K200"), earlier, own) is None
    moved_on = [*earlier, "The weather turned cold."]
    assert pronouns.find_referent(Says("Brannock K200"), moved_on, "It's loud.") is None
    assert not pronouns.has_pronoun("It was nice to chat.")


def test_extraction_keeps_only_things_that_the_source_names():
    model = Says("sold; K200; Brannock K200; $80; Tuesday; Fiat Panda; cash")
    text = "The user sold the Brannock K200 on Tuesday for $80 in cash."
    assert [name.surface for name in extract.extract_names(model, text, text)] == ["Brannock K200"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("The user thinks they just overdid it.", "overdid"),
        ("The user finds the hum soothing.", "soothing"),
        ("The user avoids cooks who copy Ana's recipes.", "copy Ana's recipes"),
    ],
)
def test_a_verb_or_an_adjective_is_no_name(text, answer):
    assert answer not in [n.surface for n in extract.extract_names(Says(answer), text, text)]


def test_an_abbreviation_is_a_name_though_it_spells_a_foreign_word():
    text = "The user studies at MIT."
    assert [name.surface for name in extract.extract_names(Says("MIT"), text, text)] == ["MIT"]


@pytest.mark.parametrize(
    ("rest", "answer", "name"),
    [
        ("collects Ursula K. Le Guin's essays.", "none", "Ursula K. Le Guin"),
        ("reads J. R. R. Tolkien.", "J. R.", "J. R. R. Tolkien"),
        ("sees Dr. Okafor on Mondays.", "none", "Dr. Okafor"),
        ("runs Debian 12.5 at home.", "Debian 12", "Debian 12.5"),
        ("writes Vue.js daily.", "none", "Vue.js"),
        ("drives a Model X. It rattles.", "Model X", "Model X"),
        ("lives in Oslo. Rents are high.", "Oslo", "Oslo"),
        ("lives in Oslo.it is dear.", "Oslo", "Oslo"),
    ],
)
def test_a_name_ends_at_a_dot_only_where_the_sentence_does(rest, answer, name):
    text = f"The user {rest}"
    assert [n.surface for n in extract.extract_names(Says(answer), text, text)] == [name]


def test_a_long_article_gets_a_fixed_number_of_votes():
    headings = [*(f"Part {n}" for n in range(30)), "Lids", ""]
    asked = sections.worth_a_vote("The lid sticks.", headings)
    assert asked == ["", "Lids", *headings[:6]]


def test_a_statement_does_not_open_with_an_answer_to_the_assistant():
    model = Says("Yes, the user owns a Brannock.")
    assert claim.restate(model, "Yes, I own a Brannock.") == ["The user owns a Brannock."]


def test_a_new_liking_ends_an_old_complaint():
    old, new = said("The user finds Brannock too loud."), said("The user now loves Brannock.", 2)
    assert isinstance(compare.judge(Says(), old, new), Supersede)


@pytest.mark.parametrize(
    ("name", "shortlist"),
    [
        ("K 200", ["Brannock K200"]),
        ("Brannock K200X", []),
        ("Brannock K200 Pro", []),
        ("Brannock", []),
        ("tomato seedling", ["tomato seedlings"]),
        ("Honda 250cc", []),
    ],
)
def test_shortlist(name, shortlist):
    index = route.NameIndex()
    for known in ("Brannock K200", "tomato seedlings", "Yamaha 250cc"):
        index.add(known)
    assert index.shortlist(name) == shortlist


def test_the_title_is_the_earliest_full_name():
    assert route.choose_title(["K200", "Brannock K200", "Brannock Steel K200"]) == "Brannock K200"
    assert route.choose_title(["iPod touch"]) == "iPod touch"


def test_the_assistant_is_quoted_only_on_the_thing_itself():
    def explained(text):
        return explain.explanation(split_sentences(text)[0], "Brannock K200")

    assert explained("The **K200** is steel, so you can scrub it.") == "The K200 is steel."
    assert explained("The K200 Pro has a timer.") is None
    assert explained("The K200 suits your kitchen.") is None


def test_verdicts_follow_the_messages_dates():
    owns, sold = said("The user owns a Brannock.", 1), said("The user sold the Brannock.", 3)
    verdict = Supersede(claim=owns.id, by=sold.id, until=sold.date)
    assert compare.judge(Says(lean=-1), owns, sold) == verdict
    assert compare.judge(Says(lean=-1), sold, owns) == verdict
    undated = said("The user sold the Brannock.", None)
    assert getattr(compare.judge(Says(lean=-1), owns, undated), "claim", None) != owns.id
    again = said("The user also owns the Brannock.", 2)
    assert compare.judge(Says(), owns, again) == Repeat(claim=again.id, kept=owns.id)


def test_a_move_outdates_only_what_spoke_of_the_old_place():
    moved = said("The user moved Brannock from Wix to Shopify.", 2)
    wix, candles = said("Brannock runs on Wix."), said("Brannock sells candles.")
    assert compare.rivals(moved, [wix, candles]) == [wix]


@pytest.mark.parametrize(
    ("old", "new", "ended"),
    [
        ("The user loves Brannock.", "The user used to love Brannock.", True),
        ("The user runs Brannock at home.", "The user no longer runs Brannock.", True),
        ("The user rides a Brannock.", "The user traded in their Brannock.", True),
        ("The user dislikes Brannock.", "The user now loves Brannock.", True),
        ("The user owns a Brannock.", "The user used to like the Brannock.", False),
        ("The user used to love Brannock.", "The user no longer likes Brannock.", False),
    ],
)
def test_a_plain_ending_counts_though_the_model_hesitates(old, new, ended):
    verdict = compare.judge(Says(lean=0.5), said(old, 1), said(new, 2))
    assert isinstance(verdict, Supersede) == ended


def test_plans_say_when():
    date = datetime(2026, 3, 1, tzinfo=UTC)
    assert compare.dated("The user plans a trip.", date) == "The user plans a trip (as of 2026-03)."
    assert compare.dated("The user has a van.", date) == "The user has a van."


def test_infobox_values_come_from_the_claim():
    bought = said("The user bought a Brannock for $80.")
    assert infobox.find_value(Says("$80"), bought, "price") == "$80"
    assert infobox.find_value(Says("£1,200"), bought, "price") is None
    kind = Policy({"Infobox_Schemas": "| kettle | thing | owned, price |"}).types["kettle"]
    assert infobox.signalled_fields(bought, kind) == ["owned"]
    assert infobox.signalled_fields(said("The user's aunt uses a Brannock."), kind) == []


@pytest.mark.parametrize(
    ("answer", "chosen"),
    [("video game", "game"), ("app", "software"), ("game controller", None), ("baking", None)],
)
def test_a_type_is_one_on_offer(answer, chosen):
    manifest = "| game | thing | |\n| software | thing | |\n| type: software | app |"
    types = Policy({"Infobox_Schemas": manifest}).types
    assert infobox.choose_type(Says(answer), "Brannock", "I like Brannock.", types) == chosen


@pytest.mark.parametrize(("name", "answer"), [("Dutch ovens", "person"), ("heists", "film")])
def test_a_common_noun_is_no_person_and_no_title(name, answer):
    types = Policy({"Infobox_Schemas": "| person | person | |\n| film | thing | |"}).types
    assert infobox.choose_type(Says(answer), name, f"I like {name}.", types) is None


def test_a_broken_policy_page_is_named():
    with pytest.raises(WikiwrightError, match=r"Meta/Notability\.md"):
        _ = Policy({"Notability": "---\nconversations: many\n---\n"}).notability


def test_a_threshold_lies_between_the_classes():
    assert fit_threshold([-5, -4, -2, -1], [False, False, True, True], 1) == -3


def test_shipped_fits_match_the_prompts():
    prompts = [prompt for prompt in map(load_prompt, prompt_names()) if prompt.cases]
    model = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    assert [p.name for p in prompts if shipped_threshold(model, p) is None] == []
