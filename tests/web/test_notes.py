"""Notes on the page: how their copies look, their citations, and putting them right."""

import pytest
from playwright.sync_api import expect

from tests.tasks.chats import chat
from tests.web.conftest import HOSTILE
from tests.web.shared_site import shared_site, visiting

pytestmark = pytest.mark.slow

CODE = "<!-- keep --> %%this%% [[too]] *_a_*\n\n[^1]: and this"
STEPS = f"""\
1. Round the **blank** first.
   - Use `saw | sand`.
2. Run this:

   ```html
   {CODE.replace(chr(10), chr(10) + "   ")}
   ```
3. Compare:

   | Speed | Shake |
   |---|---|
   | 500 | none |
"""
TABLE = f"|{'Chuck|' * 9}\n|{'-|' * 9}\n|`a\\|b`|{'unbreakablecontent|' * 8}"
ACTIVE = f"{HOSTILE} [[Osk]] ![[Osk]] %%aside%% ==loud== [site](https://example.org) [^1] ^[x]"


@pytest.fixture(scope="module")
def home(tmp_path_factory, shared_servers, template_database):
    with shared_site(tmp_path_factory.mktemp("site"), shared_servers, template_database) as desk:
        desk.model.rules["substance"] = lambda question: True
        script = "\n".join(f"turn --speed {speed}" for speed in range(200))
        desk.read(
            chat("Shake", 3, "How do I steady my Brannock?", f"Brannock is a lathe.\n\n{STEPS}"),
            chat("Chucks", 4, "How do I fit chucks to Brannock?", TABLE),
            chat("Odd", 5, "How do I paint a Brannock?", ACTIVE),
            chat("Long", 6, "hi", "Hi.", "How do I drive a Brannock?", f"```\n{script}\n```"),
            chat(
                "Twice",
                7,
                *("How do I oil my Osk?", "Use a drop of camellia."),
                *("and what else for Osk?", "Wax the bed."),
                *("and what else for Osk?", "Grease the screw."),
            ),
        )
        yield desk


@pytest.fixture(params=["mouse", "phone"])
def owner(request, browser, home):
    with visiting(browser, home, request.param) as visitor:
        yield visitor


def test_lists_tables_and_code_keep_their_look_and_nothing_acts(owner):
    owner.visit("/wiki/Brannock")
    quoted = owner.page.locator(".prose blockquote")

    expect(quoted.locator("ol > li")).to_have_count(3)
    expect(quoted.locator("ol ul code")).to_have_text("saw | sand")
    assert quoted.locator("li pre").inner_text().strip() == CODE
    expect(quoted.locator("li td")).to_have_text(["500", "none"])
    expect(quoted.locator("td code")).to_have_text("a|b")
    expect(quoted.locator("script, img, mark, .embed, .cite")).to_have_count(0)
    expect(quoted.locator("a")).to_have_text(["More in the chat"])
    for text in ("<script>", "[[Osk]] ![[Osk]] %%aside%% ==loud==", "https://example.org"):
        owner.sees(text, ".prose")
    for raw in ("```", "|---", "**"):
        assert raw not in owner.main.text_content()


def test_each_citation_has_a_short_popup_that_leads_to_the_reply(owner):
    owner.page.goto("/wiki/Brannock")
    expect(owner.page.locator(".prose .quote")).to_have_count(5)
    expect(owner.page.locator(".prose .quote q").first).to_have_text("Brannock is a lathe.")
    quote = owner.open_quote("steady my")
    assert quote.bounding_box()["height"] < 300

    owner.follow("Shake", quote)

    expect(owner.page.locator("#here")).to_be_in_viewport()
    expect(owner.page.locator(".assistant strong mark")).to_have_text("blank")
    expect(owner.page.locator("#facts li")).to_have_text(["Steady my Brannock note"])
    owner.follow("Steady my Brannock")
    owner.follow("More in the chat")
    owner.sees("turn --speed 199", "#here")


def test_a_chat_marks_only_what_the_page_shows_of_a_reply(owner):
    owner.page.goto("/chats")
    owner.follow("Long")

    owner.sees("turn --speed 199", ".assistant pre")
    expect(owner.page.locator(".user mark")).to_have_text(["How do I drive a Brannock?"])
    expect(owner.page.locator(".assistant mark")).to_have_count(0)


@pytest.mark.parametrize("width", [320, 360, 390])
def test_every_tab_shows_whole_on_a_phone(browser, home, width):
    with visiting(browser, home, "phone") as owner:
        owner.page.set_viewport_size({"width": width, "height": 740})
        owner.page.goto("/chats")
        nav = owner.page.locator("header nav")

        assert nav.evaluate("nav => nav.scrollWidth - nav.clientWidth") == 0
        expect(nav.locator("a").last).to_be_in_viewport(ratio=1)


def test_a_forgetting_names_each_note_by_its_question(owner):
    owner.page.goto("/chats")
    owner.follow("Chucks")

    owner.follow("Forget…")

    owner.sees("How do I fit chucks to Brannock?")
    owner.misses("|")


@pytest.mark.parametrize("action", ["Wrong", "Outdated…", "Move…"])
def test_an_action_takes_just_that_note_and_can_be_undone(owner, home, action):
    before = home.page("Osk"), home.page("Brannock")
    owner.page.goto("/wiki/Osk")

    owner.follow(action, owner.open_quote("Grease the screw"))
    if action != "Wrong":
        owner.sees("Grease the screw.", ".prose blockquote")
        is_moved = action == "Move…"
        owner.type(*(("The page", "Brannock") if is_moved else ("What is true", "It is sealed.")))
        owner.follow("Move it there" if is_moved else "Move it to History")

    owner.sees("the note “Oil my Osk”", "#receipt")
    current, _, history = home.page("Osk").partition("## History")
    assert "Wax the bed" in current and "Grease" not in current
    assert ("> Grease" in home.page("Brannock")) == (action == "Move…")
    assert ("Grease" in history and "sealed" in current) == (action == "Outdated…")
    shown = owner.page.locator(".prose blockquote").filter(has_text="Grease")
    expect(shown).to_have_count(1 if action == "Outdated…" else 0)
    owner.follow("Undo")
    assert (home.page("Osk"), home.page("Brannock")) == before
