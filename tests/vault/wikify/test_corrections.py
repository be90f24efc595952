"""The owner corrects a sentence."""

import pytest
from click.testing import CliRunner

from tests.vault.builders import add, edit
from wikiwright.cli.app import main
from wikiwright.vault.record.edits import Describe, SetField
from wikiwright.vault.record.owners_wording import followed


@pytest.fixture
def kettle(desk):
    def say(id, text):
        return add(id, text, "Features", chat=id, when=len(id), subject="Brannock")

    desk.land(
        edit(
            "Brannock",
            Describe(type="appliance"),
            add("o", "The user owns the Brannock.", subject="Brannock"),
            SetField(field="owned", value=True, claim="o"),
            say("aa", "The Brannock cost $80."),
            SetField(field="price", value="$80", claim="aa"),
            say("bbb", "The Brannock weighs 900 grams."),
        )
    )
    return desk


def why(desk, *words):
    return CliRunner().invoke(main, ["why", *words, "--vault", str(desk.root)]).output


def test_a_corrected_number_loses_its_citation_and_the_infobox_follows(kettle):
    kettle.replace("Brannock", "cost $80.", "cost $95.")
    assert "You wrote this" in why(kettle, "Brannock", "95")

    kettle.wikify()

    page = kettle.page("Brannock")
    assert 'price: "$95"' in page and "conv:aa" not in page
    assert "The Brannock cost $95. The Brannock weighs 900 grams.[^2]" in page
    assert "Said for aa" not in why(kettle, "Brannock", "price")


def test_in_the_librarians_sentence_only_the_corrected_claim_loses_its_citation(kettle):
    kettle.wikify()
    kettle.replace("Brannock", "cost $80 and weighs 900", "cost $80 and weighs 700")

    kettle.wikify()

    page = kettle.page("Brannock")
    assert "cost $80 and weighs 700 grams.[^2]\n" in page
    assert "conv:aa" in page and "conv:bbb" not in page and 'price: "$80"' in page


@pytest.mark.parametrize("is_same", [True, False])
def test_the_model_tells_a_correction_in_words_from_a_rewording(kettle, is_same):
    kettle.model.rules["support"] = lambda question: is_same
    kettle.replace("Brannock", "owns the", "has the" if is_same else "sold the")

    kettle.wikify()

    page = kettle.page("Brannock")
    assert ("conv:c1" in page, "owned: true" in page) == (is_same, is_same)


def test_an_undo_brings_the_citation_back(kettle):
    before = kettle.page("Brannock")
    kettle.replace("Brannock", "cost $80.", "cost $95.")
    kettle.look()
    kettle.path("Brannock").write_text(before)
    kettle.look()
    assert kettle.page("Brannock") == before


@pytest.mark.parametrize(
    ("value", "wording", "expected"),
    [
        ("Leeds", "Ana lives in Leeds, happily, with 2 cats.", "Leeds"),
        ("Leeds", "Ana lives in New York with 2 cats.", "New York"),
        ("2 cats", "Ana lives in Leeds with 20 cats.", "20 cats"),
        ("Leeds", "Ana has moved abroad with 2 cats.", None),
        ("2 cats", "Ana lives in Leeds.", None),
    ],
)
def test_a_value_follows_only_where_it_is_plain_what_replaced_it(value, wording, expected):
    assert followed(value, "Ana lives in Leeds with 2 cats.", wording) == expected


def test_why_sees_a_page_that_was_just_written(desk):
    (desk.root / "articles" / "Notes").mkdir()
    desk.path("Notes/My mug").write_text("It is chipped. I got it in Graz.\n")

    shown = why(desk, "my mug", "graz")

    assert shown == "I got it in Graz.\n  You wrote this. No conversation is cited for it.\n"
