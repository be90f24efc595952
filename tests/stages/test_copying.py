import re

import pytest

from tests.stages.says import Says
from wikiwright.stages.copying import copy_answer, definition_in, question_in
from wikiwright.stages.exchanges import About, exchange_text, find_about
from wikiwright.stages.route import NameIndex


class Plain:
    """Whatever has no exclamation mark has substance, and texts are near if they share a word."""

    def lean(self, prompt, text):
        return -1 if "!" in text else 1

    def nearness(self, text, others):
        return [float(bool(set(text.split()) & set(other.split()))) for other in others]


NAMES = ["Brannock Midi", "Fenwick Major", "Oskar Bench"]
FILLER = f"It goes on{' and so on' * 20}."


def copied(reply, barred="\0"):
    copy = copy_answer(Plain(), "asked", reply, lambda text: barred in text)
    return "\n".join(reply[start:end] for start, end in copy.shown)


@pytest.mark.parametrize(
    ("asked", "opening", "is_kept"),
    [
        ("Is it worth oiling?", "Not really.", True),
        ("Is it worth oiling?", "Great question!", False),
        ("Is it worth oiling?", "That is a very good thing to ask.", False),
        ("I oiled it.", "Good choice.", False),
    ],
)
def test_a_terse_answer_to_a_question_is_not_taken_for_a_pleasantry(asked, opening, is_kept):
    class Strict(Plain):
        def lean(self, prompt, text):
            return 1 if "sealed" in text else -1

    reply = f"{opening} Its bearings are sealed.\n\nHope that helps."
    copy = copy_answer(Strict(), asked, reply, lambda text: False)

    shown = " ".join(reply[start:end].strip() for start, end in copy.shown)
    assert shown == f"{opening} " * is_kept + "Its bearings are sealed."


def test_a_long_list_keeps_every_items_name_and_the_sentence_with_a_figure():
    items = [f"{n}. **Lathe**: {FILLER}" for n in range(1, 8)]
    items[5] = f"6. **Lathe**: It costs £420. {FILLER}"

    lines = copied("\n".join(items)).split("\n")
    assert [line[:12] for line in lines] == [item[:12] for item in items]
    assert lines[5].startswith("6. **Lathe**: It costs £420.") and lines[6] == "7. **Lathe**"


def test_a_name_that_the_reply_brings_up_is_found_far_down():
    reply = "\n\n".join([*[FILLER] * 6, "The free edition is called Osk Lite.", FILLER])

    assert "called Osk Lite." in copied(reply)


@pytest.mark.parametrize("indent", ["   ", ""])
def test_a_long_procedure_keeps_its_first_steps_each_with_its_command(indent):
    reply = "\n\n".join(
        f"{n}. **Step**: {FILLER}\n\n{indent}```\n{indent}run {n}{' -v' * 25}\n{indent}```"
        for n in range(1, 10)
    )

    text = copied(reply)
    assert re.findall(r"(\d)\. \*\*Step", text) == re.findall(r"run (\d)", text) == [*"1234"]


def test_numbered_headings_come_together_and_with_some_of_what_they_head():
    reply = "".join(f"### {n}. {name}\n{FILLER * 4}\n\n" for n, name in enumerate(NAMES, 1))

    text = copied(reply.replace(".It", ". It"))
    assert re.findall(r"### \d\. (.*)", text) == NAMES and FILLER in text


def test_a_telling_item_far_down_brings_the_numbered_headings_before_it():
    telling = f"It has {', '.join(f'{size} mm' for size in range(10, 45))}."
    items = (f"### {n}. Lathe\n\n{telling if n == 6 else FILLER}" for n in range(1, 9))

    shown = copied("\n\n".join(items))
    assert telling in shown and re.findall(r"### (\d)", shown) == list("12345678")


def test_a_later_list_keeps_the_line_that_says_what_it_is():
    lead_in = f"Against that, and for all of its merits, it has{' quite' * 8} some drawbacks:"

    ending = f"{lead_in}\n\n- noise\n- rust"

    assert copied(f"Hello!\n\nIt is a cheap lathe.\n\n{ending}").endswith(ending)


def test_a_list_too_long_to_name_every_item_keeps_its_start():
    items = [f"{n}. Turn the wheel {n} times and then wait." for n in range(1, 100)]

    assert 3 < len(lines := copied("\n".join(items)).split("\n")) < 50
    assert lines == items[: len(lines)]


def test_a_greeting_goes_and_the_rest_of_its_paragraph_stays():
    assert copied("Good question! Use 500 rpm.\n\nHave fun!").strip() == "Use 500 rpm."


def test_no_sentence_is_cut_inside_its_markup():
    reply = f"Use **500 rpm. {FILLER} {FILLER} {FILLER}** Then stop."

    assert copied(reply).count("**") == 2


def test_a_barred_topic_takes_its_whole_line_and_what_stands_under_it():
    reply = "- Rest it. Mind your gout.\n  - Take 2 pills.\n\nBolt it down."

    assert copied(reply, barred="gout") == "Bolt it down."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_code_comes_whole_with_the_line_that_leads_into_it(newline):
    code = "Run this:\n\n```\none\n\ntwo\n```".replace("\n", newline)

    assert copied(f"{'word ' * 200}{newline * 2}{code}") == code


def test_of_a_long_message_the_question_is_the_part_that_makes_its_point():
    message = f"{'Something else happened. ' * 20}Which chuck fits?\n```\nlog\n```"

    assert question_in(Plain(), message, "a chuck").text.endswith("happened. Which chuck fits?")


@pytest.mark.parametrize(
    ("answer", "labels"),
    [
        ('doing | phones | iPhone | "why so hot".', ("iPhone", "Phones", "Why so hot")),
        (
            'doing | Music | Fiddle | Playing "Da Slockit"',
            ("Fiddle", "Music", 'Playing "Da Slockit"'),
        ),
        ("Food | Kefir | Sour | Very sour", ("Kefir", "Food", "Very sour")),
        ("doing | Food | Kefir | ", ("Kefir", "Food", "Kefir")),
        ("doing | Food | Why it turns", ("Food", "Food", "Why it turns")),
        ("doing | Kefir", ("Kefir", "Kefir", "Kefir")),
        ("doing", ("Miscellany", "Miscellany", "Questions")),
        ("I can't help with that", ("Miscellany", "Miscellany", "Questions")),
        ("", ("Miscellany", "Miscellany", "Questions")),
    ],
)
def test_labels_are_tidied_and_no_malformed_answer_loses_the_exchange(answer, labels):
    assert find_about(Says(answer), "on kefir") == About(*labels, is_passing=False)


@pytest.mark.parametrize(
    ("first", "second", "subject"),
    [
        ("done", "doing | Food | Kefir | Sour", "Kefir"),
        ("newer | older", "doing | Food | Kefir | Sour", "Kefir"),
        ("more | Food | Kefir | Sour", "doing | Food | Kefir | Sour", "Kefir"),
        ("doing | Food | Yoghurt | Sour", "doing | Food | Kefir | Sour", "Yoghurt"),
        ("Food | Yoghurt | Sour", "failed", "Yoghurt"),
        ("Food | Yoghurt | Sour", "errand", "Yoghurt"),
        ("done", "errand", None),
        ("done", "failed", "Miscellany"),
    ],
)
def test_an_answer_out_of_form_is_asked_for_again_without_the_earlier_question(
    first, second, subject
):
    model = Says()
    model.write = lambda _, text: first if "Earlier" in text else second

    found = find_about(model, "Earlier: yoghurt?\nUser: why sour?", alone="User: why sour?")

    assert (found and found.subject) == subject


def test_the_purpose_tells_a_passing_question_and_an_errand():
    assert find_about(Says("Curious | Food | Kefir | Sour"), "asked").is_passing
    assert find_about(Says("Errand"), "asked") is None


def test_a_short_name_is_shortlisted_for_its_plural():
    index = NameIndex()
    index.add("UPS")
    index.add("VMs")

    assert index.shortlist("VM") == ["VMs"]


@pytest.mark.parametrize(
    ("named", "asked", "subject"),
    [
        ("Osk T20", "why does my Osk T20S stall?", "Osk T20S"),
        ("Osk T20S", "why does my osk t20 s stall?", "Osk T20S"),
        ("Osk T20", "why does my Osk stall?", "Lathes"),
        ("Osk", "why does my T20 stall?", "Osk"),
    ],
)
def test_a_subject_has_no_model_number_but_the_chats_own(named, asked, subject):
    model = Says(f"doing | Lathes | {named} | Stalling")

    assert find_about(model, asked).subject == subject


@pytest.mark.parametrize(
    ("sentence", "defines"),
    [
        ("**Brannock** is a maker of lathes.", True),
        ("A Brannock (or bench lathe) turns wood.", True),
        ("Brannock Midi is the smaller model.", False),
        ("Bench Brannock is the smaller model.", False),
        ("In Brannock, a chuck is a kind of clamp.", False),
        ("**Brannock Speed**: 500 turns a minute.", False),
    ],
)
def test_a_lead_takes_no_definition_of_another_thing(sentence, defines):
    assert definition_in(Says(), sentence, "Brannock") == (sentence if defines else "")


def test_the_last_of_too_many_labels_is_the_heading():
    found = find_about(Says("doing | Crafts | Lathe | Chucks | Choosing a size"), "User: lathe?")

    assert found == About("Lathe", "Crafts", "Choosing a size", is_passing=False)


@pytest.mark.parametrize(
    ("answer", "heading"),
    [
        ("doing | Crafts | Lathe | Choosing a chuck", "Choosing a chuck"),
        ("doing | Crafts | Lathe | chuck sizes", "Chuck sizes"),
        ("doing | Crafts | Lathe | thistling the size", "Which chuck to buy"),
        ("Yes, there are several.", "Which chuck to buy"),
    ],
)
def test_the_chats_title_stands_in_for_a_garbled_or_missing_heading(answer, heading):
    found = find_about(Says(answer), "User: which chuck fits my lathe?", "Which chuck to buy")
    assert found.heading == heading


def test_a_label_keeps_a_closing_sharp_and_loses_all_of_its_backticks():
    found = find_about(Says("doing | Music | ## Key of F# | Reading `8va`"), "User: in F#, 8va?")
    assert (found.subject, found.heading) == ("Key of F#", "Reading 8va")


def test_the_model_sees_a_replys_sharps_and_not_its_heading_marks():
    shown = exchange_text("", "", "Which key?", "## Keys\n\nTry **F#** first.")
    assert shown.endswith("Reply: Keys Try F# first.")
