"""Each action in a real browser: what it does, what it says, and undoing it."""

import pytest
from playwright.sync_api import expect

from tests.tasks.chats import chat
from tests.vault.builders import edit
from tests.vault.wikify.test_prose import TYPED, say
from tests.web.conftest import KITCHEN
from wikiwright.vault.record.stored import read_decisions


def pages(desk):
    return {stem: desk.page(stem) for stem in desk.stems()}


@pytest.fixture
def undo(household, owner):
    household.replace(
        "Copper_Lamp", "# Copper Lamp\n", "# Copper Lamp\n\nBy the [[Cedar_Canoe]].\n"
    )
    household.committer.start()
    before = pages(household)

    def undo():
        assert pages(household) != before
        owner.follow("Undo")
        owner.sees("Undone", "#receipt")
        assert pages(household) == before

    return undo


def test_wrong(household, owner, undo):
    owner.visit("/wiki/Cedar_Canoe")

    owner.follow("Wrong", owner.open_quote("It is green"))

    owner.sees("Took out “The Cedar Canoe is green.”", "#receipt")
    assert "green" not in household.page("Cedar_Canoe")
    undo()


@pytest.mark.parametrize("now", ["", "The Cedar Canoe is red."])
def test_outdated(household, owner, undo, now):
    owner.visit("/wiki/Cedar_Canoe")
    owner.follow("Outdated…", owner.open_quote("It is green"))
    owner.type("What is true now", now)

    owner.follow("Move it to History")

    current, history = household.text("Cedar_Canoe").split("## History")
    assert "green" in history and "green" not in current and now in current
    undo()


def test_move(household, owner, undo):
    owner.visit("/wiki/Cedar_Canoe")
    owner.follow("Move…", owner.open_quote("It is green"))
    owner.type("The page", "brannock kettle")
    expect(owner.page.locator("#titles option")).to_have_count(1)

    owner.follow("Move it there")

    assert "green" in household.page("Brannock_Kettle")
    expect(owner.page.locator("#receipt a")).to_have_text(["Brannock Kettle"])
    undo()


def test_one_fact_of_a_joined_sentence_is_wrong(desk, owner):
    facts = ("The Brannock holds 2 litres.", "The Brannock weighs 900 grams.")
    said = [say(f"f{n}", text, "Features", n + 2) for n, text in enumerate(facts)]
    desk.land(edit("Brannock", TYPED, say("own", "The user likes the Brannock."), *said))
    desk.wikify()
    before = desk.page("Brannock")
    assert "2 litres and weighs" in before
    owner.visit("/wiki/Brannock")
    owner.follow("Wrong…", owner.open_quote("Said for f1"))
    owner.tick(facts[1], owner.page.locator("#wrong"))

    owner.follow("Take it out")

    assert facts[0] in desk.text("Brannock") and "900" not in desk.page("Brannock")
    owner.follow("Undo")
    assert desk.page("Brannock") == before


@pytest.mark.parametrize("action", ["Merge", "Fold", "Delete"])
@pytest.mark.parametrize("is_bulk", [False, True], ids=["one", "many"])
def test_pages_are_merged_folded_or_deleted(household, owner, undo, action, is_bulk):
    gone = {"Copper_Lamp", "Cedar_Canoe"} if is_bulk else {"Copper_Lamp"}
    owner.visit("/wiki" if is_bulk else "/wiki/Copper_Lamp")
    if is_bulk:
        owner.tick("Tick Copper Lamp")
        owner.type("Filter by name", "cedar")
        expect(owner.page.locator("#list a")).to_have_count(1)
        owner.tick("All shown")
    owner.follow(f"{action}…")
    if action == "Merge" or (action == "Fold" and is_bulk):
        owner.type("The page that", "Brannock Kettle")

    owner.follow(action)

    owner.sees("Copper Lamp", "#receipt")
    assert gone.isdisjoint(household.stems())
    left = "".join(pages(household).values())
    assert ("dented" in left) == ("By the" in left) == (action != "Delete")
    assert action == "Delete" or owner.page.locator("#receipt a").count()
    undo()


@pytest.mark.parametrize("is_bulk", [False, True], ids=["one", "many"])
def test_private(household, owner, undo, is_bulk):
    owner.visit("/wiki" if is_bulk else "/wiki/Ines")
    for title in ("Ines", "Copper Lamp") if is_bulk else ():
        owner.tick(f"Tick {title}")

    owner.follow("Make private")

    assert "private: true" in household.page("Ines")
    assert ("private: true" in household.page("Copper_Lamp")) == is_bulk
    undo()


def test_fiction(household, owner, undo):
    owner.visit("/chats")
    owner.follow(KITCHEN)

    owner.follow("It is fiction")

    assert "Brannock_Kettle" not in household.stems()
    owner.sees("No article cites it.")
    undo()
    owner.follow("Review")
    owner.sees("No draft is waiting.")


def test_a_chat_is_made_private_or_taken_back_from_fiction(household, owner):
    owner.visit("/chats")
    owner.follow("Boats")
    owner.follow("Make private")
    assert len(read_decisions(household.root).private) == 1
    owner.follow("It is fiction")

    owner.follow("It is about me")

    household.read()
    assert "green" in household.page("Cedar_Canoe")
    owner.visit("/home")
    owner.follow("Undo", owner.page.locator(".past").last)
    assert not read_decisions(household.root).private


def test_forget_shows_what_goes_and_leaves_no_receipt_of_it(household, owner):
    owner.visit("/wiki/Cedar_Canoe")
    owner.follow("Wrong", owner.open_quote("It is green"))
    owner.follow("Boats", owner.page.locator(".references"))
    owner.follow("Forget…")
    owner.sees("The user owns a Cedar Canoe.")
    assert "Cedar_Canoe" in household.stems()

    owner.follow("Forget it")

    owner.sees("Forgot the chat.", "#receipt")
    owner.misses("Undo")
    assert "green" not in household.everything() + household.ledger_text()
    household.read(chat("Boats", 2, "I own a Cedar Canoe. It is green.", "Good."))
    assert "Cedar_Canoe" not in household.stems()


def test_a_page_that_is_not_there_is_named_and_nothing_changes(household, owner):
    before = household.head()
    owner.visit("/tidy/merge?page=Ines")
    owner.type("The page that stays", "Coper Lamp")

    owner.follow("Merge")

    owner.sees("Did you mean Copper Lamp?")
    assert household.head() == before
