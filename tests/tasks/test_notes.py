"""From questions and answers to notes on pages, and what their owner can do with them."""

import json
from contextlib import suppress

import pytest
from click.testing import CliRunner

from tests.desk import open_desk
from tests.tasks.chats import chat
from tests.vault.builders import column
from wikiwright.cli.app import main
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.migrations import known_migrations
from wikiwright.ledger.mirror.mirroring import mirror_meta_pages
from wikiwright.reading.brief import build_brief
from wikiwright.reading.context import build_context
from wikiwright.reading.excerpt import read_named
from wikiwright.reading.scope import Scope
from wikiwright.reading.wiki import open_wiki
from wikiwright.tasks.runner import JobFailedError
from wikiwright.vault.audit import audit
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.policy.meta_pages import read_meta_pages
from wikiwright.vault.record.stored import FORMAT_PATH
from wikiwright.vault.why import explain_page
from wikiwright.workers.committer.curation import Look

STEPS = "1. Round the blank first.\n2. Start at `500 rpm`."
REPLY = f"Good question!\n\nBrannock is a benchtop lathe.\n\n{STEPS}\n\nAsk me anything else!"
SHAKE = ("How do I steady my Brannock?", REPLY)
CHUCK = ("How do I fit chucks to Brannock?", "Run this:\n\n```sh\nchuck --fit *_a_*\n\n# done\n```")


@pytest.fixture
def desk(tmp_path, database_url, pool, monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)
    with open_desk(tmp_path / "vault", database_url, pool) as opened:
        yield opened


def stems(desk):
    return sorted(path.stem for path in (desk.root / "articles").glob("*.md"))


def rewrite(desk, stem, old, new):
    path = desk.root / "articles" / f"{stem}.md"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_note_has_its_date_question_and_answer_and_no_pleasantries(desk):
    desk.read(chat("Lathe", 4, *SHAKE, "thanks, that worked"))

    assert desk.page("Brannock").split("# Brannock\n\n")[1].split("## References")[0] == (
        "“Brannock is a benchtop lathe.”[^1] "
        "The user asked about **Brannock** in one chat in April 2026.[^1]\n\n"
        "## Steady my Brannock\n\n"
        "*2026-04-10, solved.* “How do I steady my Brannock?” Then: “thanks, that worked”[^1]\n\n"
        "> Brannock is a benchtop lathe.\n>\n"
        "> 1. Round the blank first.\n> 2. Start at `500 rpm`.\n\n"
    )


def test_a_follow_up_stays_with_its_question_and_what_failed_comes_last(desk):
    again = ("no luck, and what else is there?", "Bolt it to the bench.")
    desk.read(chat("Lathe", 4, *SHAKE, *again, *CHUCK))

    page = desk.page("Brannock")
    order = ["## Chucks to Brannock", "## Steady my Brannock", "Bolt it", "failed.*", "Round the"]
    assert sorted(order[1:], key=page.index) == order[1:] and order[0] in page
    assert page.count("\n## ") == 3


def test_what_the_user_meant_replaces_the_answer_that_missed(desk):
    desk.read(chat("Lathe", 4, *SHAKE, "no, i meant how to oil Osk?", "Use a drop a week."))

    assert stems(desk) == ["Osk"] and "a drop a week" in desk.page("Osk")


def test_a_correction_that_gets_no_answer_of_its_own_replaces_none(desk):
    desk.read(chat("Lathe", 4, *SHAKE, "no, i meant the big Brannock?", "Just the same!"))

    assert "Round the blank" in desk.page("Brannock")


@pytest.mark.parametrize(("verdict", "page"), [("outdated", "Osk_90"), ("unrelated", "Osk_70")])
def test_a_model_number_that_is_put_right_at_once_gets_no_page_and_no_fact(desk, verdict, page):
    slip, right = "I own an Osk 70. How do I oil my Osk 70?", "and this. I own an Osk 90."
    desk.model.rules["reconcile"] = lambda question: verdict

    desk.read(chat("Chuck", 4, slip, "Use a drop a week.", right, "Just the same!"))

    assert "a drop a week" in desk.page(page)
    said = column(desk.conn, "SELECT body ->> 'text' FROM claims")
    assert ("The user owns an Osk 70." in said) == (page == "Osk_70")


@pytest.mark.parametrize(
    ("next_message", "verdict", "page"),
    [
        ("and sorry, the 90?", "outdated", "Osk_90"),
        ("and what of the 90?", "unrelated", "Osk_70"),
        ("and is there a better one?", "outdated", "Osk_70"),
    ],
)
def test_a_correction_that_gives_no_statement_still_puts_a_model_number_right(
    desk, next_message, verdict, page
):
    slip = "I own an Osk 70. How do I oil my Osk 70?"
    desk.model.rules["reconcile"] = lambda question: verdict
    desk.model.rules["about"] = lambda q: (
        f"doing | Tools | Osk {90 if 'Earlier' in q else 70} | Oil"
    )

    desk.read(chat("Chuck", 4, slip, "Use a drop a week.", next_message, "Just the same!"))

    assert "a drop a week" in desk.page(page)
    said = column(desk.conn, "SELECT body ->> 'text' FROM claims")
    assert ("The user owns an Osk 70." in said) == (page == "Osk_70")


def test_a_slip_is_known_though_its_note_goes_on_to_say_what_it_is(desk):
    slip, right = "I own an Osk 70. How do I oil it?", "and this. I own an Osk 90."
    desk.model.rules["reconcile"] = lambda question: "outdated"
    desk.model.rules["about"] = lambda question: "doing | Tools | Osk 70 chuck | Oil"

    desk.read(chat("Chuck", 4, slip, "Use a drop a week.", right, "Just the same!"))

    assert "a drop a week" in desk.page("Osk_90") and "Osk_70_chuck" not in stems(desk)


def test_small_talk_gets_no_note(desk):
    desk.read(chat("Hello", 4, "good morning", "Good morning to you."))

    assert stems(desk) == []


def test_the_same_question_again_joins_its_section(desk):
    desk.read(chat("One", 4, *SHAKE))
    desk.read(chat("Two", 5, "How do I steady my Brannock again?", "Add a bag of sand."))

    page = desk.page("Brannock")
    assert page.count("\n## ") == 2 and page.index("Round the") < page.index("bag of sand")
    assert "in 2 chats, from April 2026 to May 2026." in page


def test_a_like_question_whose_heading_is_unlike_keeps_its_own_section(desk):
    desk.read(chat("One", 4, *SHAKE))
    desk.model.rules["about"] = lambda q: "doing | Tools | Brannock | Oil"
    desk.read(chat("Two", 5, "How do I oil my Brannock again?", "Use light machine oil."))

    assert "## Oil\n" in desk.page("Brannock")


def test_a_passing_question_is_a_section_of_its_field_until_it_comes_up_again(desk):
    desk.read(chat("One", 4, "What makes Brazing so very strong?", "The filler wets both parts."))

    assert stems(desk) == ["Crafts"] and "## Brazing: So very strong" in desk.page("Crafts")
    with open_wiki(desk.root) as wiki:
        assert "wets both parts" in read_named(wiki, "Brazing").text

    desk.read(chat("Two", 5, "What flux does Brazing take best?", "Borax does well."))
    desk.wikify()

    assert "Crafts" not in stems(desk)
    assert "## So very strong" in desk.page("Brazing") and "Borax" in desk.page("Brazing")


def test_facts_stand_above_notes_and_the_librarian_leaves_notes_alone(desk):
    desk.read(chat("One", 3, *CHUCK), chat("Two", 4, "I own a Brannock. The Brannock leaks oil."))
    note = desk.page("Brannock").split("## Chucks to Brannock")[1].split("[^")[0]

    desk.wikify()

    page = desk.page("Brannock")
    assert page.index("owns a") < page.index("leaks") < page.index("## Chucks") and note in page
    assert not any("chuck" in question for _, question in desk.model.asked)


def test_the_owners_changes_to_a_note_stay(desk):
    desk.read(chat("One", 3, *SHAKE), chat("Two", 4, *CHUCK))
    rewrite(desk, "Brannock", "`500 rpm`.\n", "`400 rpm`.\n\nSand helps too.\n")
    rewrite(desk, "Brannock", "April 2026.[^1][^2]", "April 2026.[^1][^2] It was my father's.")

    desk.read(chat("Three", 5, "How do I steady my Brannock again?", "Bolt it down."))

    page = desk.page("Brannock")
    assert "> 2. Start at `400 rpm`.\n\nSand helps too.\n" in page and "500" not in page
    assert page.count("The user asked") == 1 and "May 2026" in page and "my father's" in page


def test_a_deleted_note_stays_deleted(desk):
    desk.read(chat("One", 3, *SHAKE), chat("Two", 4, *CHUCK))
    page = desk.page("Brannock")
    rewrite(desk, "Brannock", page[page.index("## Chucks") : page.index("## References")], "")

    desk.read(chat("Three", 5, "How do I oil the Brannock?", "A drop a week."))

    assert "chuck" not in desk.page("Brannock").lower() and "A drop" in desk.page("Brannock")


def test_context_gives_a_note_whole_why_gives_its_source_and_a_brief_has_none(desk):
    desk.read(chat("One", 3, *CHUCK), chat("Two", 4, "I own a Brannock. The Brannock leaks oil."))

    with open_wiki(desk.root) as wiki:
        pack, brief = build_context(wiki, "fit chucks").text, build_brief(wiki, "Brannock").text
    [found] = explain_page(desk.root, "Brannock", "chuck --fit")

    assert "  > ```sh\n  > chuck --fit *_a_*\n  > \n  > # done\n  > ```" in pack
    assert "leaks" in brief and "chuck" not in brief and "asked" not in brief
    assert found.claims[0].source.title == "One" and found.claims[0].role == "assistant"


def test_a_private_chats_note_is_hidden_whole(desk):
    desk.read(chat("One", 3, *SHAKE), chat("Two", 4, *CHUCK))
    [source] = [p for p in (desk.root / "sources").iterdir() if "# One" in p.read_text()]
    source.write_text(source.read_text().replace("---\n", "---\nprivate: true\n", 1))

    with open_wiki(desk.root, Scope()) as wiki:
        shown = read_named(wiki, "Brannock", whole=True)
        pack = build_context(wiki, "steady the Brannock").text

    assert "chuck --fit" in shown.text
    for word in ("teady my", "blank", "benchtop", "March"):
        assert word not in f"{shown} {pack}"


def test_a_secret_that_the_reply_repeats_is_masked(desk):
    state = desk.model.rules["state"]
    desk.model.rules["state"] = lambda q: "secret: elk-88-fig" if "elk" in q else state(q)
    asked = "My code is elk-88-fig. How do I reset the Fenwick?"

    desk.read(chat("Gate", 3, asked, "Type `elk-88-fig` and hold the star key."))

    assert "hold the star key" in desk.page("Fenwick")
    assert "elk-88" not in desk.git("log", "--patch")


def test_a_block_on_an_ignored_topic_is_left_out(desk):
    (desk.root / "Meta" / "Topics_to_Ignore.md").write_text("- arthritis\n")
    mirror_meta_pages(desk.conn, read_meta_pages(desk.root))

    desk.read(chat("One", 3, SHAKE[0], "Bolt it down.\n\nMind your arthritis as you lift it."))

    assert "Bolt it" in desk.page("Brannock") and "Mind your" not in desk.git("log", "--patch")


def test_a_block_that_is_too_long_stands_whole_on_the_source_page(desk):
    script = "\n".join(f"turn --speed {speed}" for speed in range(200))

    desk.read(chat("One", 3, SHAKE[0], f"```\n{script}\n```"))

    [source] = (desk.root / "sources").iterdir()
    assert f"> [[sources/{source.stem}|More in the chat]]" in desk.page("Brannock")
    assert "turn" not in desk.page("Brannock") and source.read_text().count("> turn --") == 200


def test_a_vault_of_format_one_is_raised_with_its_first_note(desk):
    (desk.root / FORMAT_PATH).write_text('{"version": 1}\n')
    desk.git("-c", "user.name=A", "-c", "user.email=a@b", "commit", "-am", "Older")

    desk.read(chat("One", 3, *SHAKE))

    assert json.loads(desk.git("show", f"HEAD:{FORMAT_PATH}")) == {"version": 2}


def test_a_page_of_notes_from_a_private_pages_chat_keeps_its_title_back(desk):
    said = "I own a Knee Brace. The Knee Brace is blue."
    desk.read(chat("Knee", 3, said, "Good.", "Is it worn with Heparin?", "It can be."))
    rewrite(desk, "Knee_Brace", "---\ntype", "---\nprivate: true\ntype")
    desk.ask(Look())

    with open_wiki(desk.root, Scope()) as wiki:
        assert "Heparin" in stems(desk) and wiki.find("Heparin") is None


def test_no_note_is_filed_while_its_chat_has_not_been_searched_for_secrets(desk):
    def refuse(question):
        raise BadAnswerError("The model refused.")

    desk.model.rules["secret"] = refuse
    desk.enqueue(chat("Gate", 3, "My code is elk-88-fig. Can Fenwick reset?", "Type elk-88-fig."))

    for _ in range(3):
        with suppress(JobFailedError):
            desk.work()
    desk.settle()

    failed = column(desk.conn, "SELECT stage FROM jobs WHERE state = 'failed'")
    assert sorted(failed) == ["file", "note", "secret"] and "Fenwick" not in stems(desk)


def test_a_chat_that_was_read_before_there_were_notes_gains_them_alone(desk):
    about = desk.model.rules["about"]
    desk.model.rules["about"] = lambda question: "chatter"
    desk.read(chat("Lathe", 3, "I own a Brannock. How do I steady my Brannock?", REPLY))
    desk.conn.execute("DROP TABLE exchanges; DELETE FROM answers")
    desk.conn.execute("DELETE FROM jobs WHERE stage IN ('glean', 'turn', 'about')")
    desk.model.rules["about"], desk.model.asked = about, []

    desk.conn.execute(known_migrations()[15].read_bytes())
    desk.read()

    assert "Round the blank" in desk.page("Brannock") and "owns" in desk.page("Brannock")
    assert not {"triage", "state", "verify"} & {prompt for prompt, _ in desk.model.asked}


def test_forgetting_a_chat_takes_its_note_heading_and_definition(desk):
    desk.read(chat("One", 3, *SHAKE), chat("Two", 4, *CHUCK))

    result = CliRunner().invoke(main, ["forget", "One", "--yes", "--vault", str(desk.root)])

    assert result.exit_code == 0, result.output
    everything = f"{desk.everything()} {desk.ledger_text()}".lower()
    assert "chuck --fit" in everything
    assert not any(word in everything for word in ("steady my", "benchtop", "round the"))


def test_what_was_only_wanted_of_one_chat_is_no_fact_and_no_draft(desk):
    desk.read(chat("One", 3, "I wonder about Brannock. I own a Brannock. The Brannock leaks oil."))

    assert "leaks oil" in desk.page("Brannock") and "wonder" not in desk.page("Brannock")
    assert not column(desk.conn, "SELECT id FROM statements WHERE text LIKE '%%wonder%%'")


def test_pages_use_the_owners_name_until_about_me_is_private(desk):
    facts = "I own a Brannock. The Brannock leaks oil."
    desk.read(chat("One", 3, *SHAKE), chat("Two", 4, facts))
    desk.read(chat("Three", 5, "The Brannock warns the user of heat."))
    me = desk.root / "articles" / "About me.md"
    me.write_text("---\naliases: [me, Ada]\n---\n# About me\n")
    desk.ask(Look())

    page = plain(desk.page("Brannock"))
    assert "Ada owns a Brannock" in page and "Ada asked about" in page
    assert "warns the user of heat" in page and "The user" not in page
    with open_wiki(desk.root) as wiki:
        assert "asked about" not in build_context(wiki, "Brannock").text

    me = next(me.parent.glob("About*"))
    me.write_text(me.read_text().replace("---\n", "---\nprivate: true\n", 1))
    desk.ask(Look())

    assert "Ada" not in desk.page("Brannock") and "The user owns" in desk.page("Brannock")


@pytest.mark.parametrize(
    ("reaction", "ending"), [("thanks, that worked", "solved"), ("no, i meant oiling it", "failed")]
)
def test_an_ending_that_comes_in_a_later_import_reaches_the_note(desk, reaction, ending):
    desk.read(chat("Lathe", 4, *SHAKE))
    desk.read(chat("Lathe", 4, *SHAKE, reaction))

    line = f"*2026-04-10, {ending}.* “How do I steady my Brannock?” Then: “{reaction}”[^1]"
    assert line in desk.page("Brannock") and desk.page("Brannock").count("Round the blank") == 1
    [source] = (desk.root / "sources").iterdir()
    assert reaction in source.read_text()


def test_check_passes_a_mark_typed_below_the_other_properties(desk):
    desk.read(chat("One", 3, *SHAKE))
    rewrite(desk, "Brannock", "\n---\n", "\nprivate: true\nbought: 2020\n---\n")

    findings = audit(desk.root).findings
    assert findings and not any(finding.is_error for finding in findings)


@pytest.mark.parametrize(
    ("reaction", "is_kept"), [("thanks, that worked", False), ("no luck", True)]
)
def test_a_trouble_that_its_chat_solved_is_no_fact(desk, reaction, is_kept):
    desk.model.rules["shelve"] = lambda asked: "Problems and fixes" if "leaks" in asked else "Use"
    told = "I own a Brannock. The Brannock leaks oil. How do I steady my Brannock?"
    desk.read(chat("One", 3, told, REPLY, reaction))

    facts = [line for line in plain(desk.page("Brannock")).splitlines() if "“" not in line]
    assert "owns a Brannock" in str(facts) and ("leaks oil" in str(facts)) == is_kept


def test_a_question_after_a_solved_one_has_its_own_section(desk):
    desk.model.rules["turn"] = lambda asked: "done" if "Next: thanks" in asked else "more"
    desk.read(chat("Lathe", 4, *SHAKE, "thanks, that worked", "Good.", *CHUCK))

    assert "## Chucks to Brannock" in desk.page("Brannock")


def introduce(desk, name, month=2):
    desk.model.rules["state"] = lambda question: f"fact: The user's name is {name}."
    desk.read(chat(f"Hello {month}", month, f"I own this name: {name}."))
    del desk.model.rules["state"]


def test_pages_use_the_name_that_a_chat_gives_until_that_chat_is_private(desk):
    desk.read(chat("One", 3, *SHAKE))
    introduce(desk, "Ada")

    assert "Ada asked about" in desk.page("Brannock") and stems(desk) == ["About_me", "Brannock"]
    assert "The user's name is Ada." in desk.page("About_me")

    [source] = (desk.root / "sources").glob("*Hello*")
    source.write_text(source.read_text().replace("---\n", "---\nprivate: true\n", 1))
    desk.ask(Look())

    assert "Ada" not in desk.page("Brannock")


@pytest.mark.parametrize(("second", "called"), [("Ada Osk", "Ada"), ("Bo", "The user")])
def test_chats_that_give_two_names_give_none(desk, second, called):
    desk.read(chat("One", 3, *SHAKE))
    introduce(desk, "Ada")
    introduce(desk, second, month=5)

    assert f"{called} asked about" in desk.page("Brannock")


def test_an_earlier_turns_fact_is_not_stated_again_for_a_later_passage(desk):
    desk.model.rules["state"] = lambda question: "fact: The user owns a Brannock."
    desk.read(chat("One", 3, "I own a Brannock.", "Good.", "I need more light here."))

    quotes = column(desk.conn, "SELECT quotes FROM statements")
    assert quotes == [["I own a Brannock."]]


def test_context_cuts_a_long_note_between_its_blocks_and_leaves_other_notes_out(desk):
    long = f"Run this:\n\n```\nchuck --fit\n\ndone\n```\n\nThen `tighten` it{' and so on' * 25}."
    desk.read(chat("One", 3, CHUCK[0], long), chat("Two", 4, "How do I oil Osk?", "Use a drop."))

    with open_wiki(desk.root) as wiki:
        text = build_context(wiki, "How do I fit chucks?", 330).text

    assert "chuck --fit" in text and text.count("```") == 2 and "The page has the rest" in text
    assert "tighten" not in text and "a drop" not in text


PLAIN = "It holds a blank of any width with its four plain jaws, and is opened with one key."
CHUCKS = "\n".join(
    f"{n}. **Chuck {n}**: {PLAIN} It costs {n}5 at Osk{n}. It is {trait} in a cold workshop."
    for n, trait in enumerate(["stiff"] * 7 + ["squeaky"], 1)
)


@pytest.mark.parametrize("budget", [1100, 5000])
def test_context_gives_the_asked_part_of_a_reply_that_its_note_leaves_out(desk, budget):
    desk.read(chat("Lathe", 4, CHUCK[0], CHUCKS))
    assert "squeaky" not in desk.page("Brannock")

    with open_wiki(desk.root) as wiki:
        text = build_context(wiki, "Which is squeaky?", budget).text

    assert "squeaky in a cold workshop" in text and len(text.encode()) < budget
    assert (text.count("stiff") == 7) == (budget == 5000)


def test_context_adds_nothing_to_a_note_that_the_owner_cut_nor_what_names_a_private_page(desk):
    desk.read(chat("Lathe", 4, CHUCK[0], CHUCKS))

    def pack():
        with open_wiki(desk.root, Scope()) as wiki:
            return build_context(wiki, "How do I fit chucks to Brannock?").text

    assert "squeaky" in pack()
    hidden = desk.root / "articles" / "Squeaky.md"
    hidden.write_text("---\nprivate: true\n---\n# Squeaky\n")
    assert "squeaky" not in pack().lower()
    hidden.unlink()
    rewrite(desk, "Brannock", "> 1. **Chuck 1**", "> 1. **The first**")
    assert "The first" in pack() and "squeaky" not in pack()


def test_a_change_of_topic_that_passed_for_a_follow_up_has_its_own_page(desk):
    about = desk.model.rules["about"]
    desk.model.rules["about"] = lambda q: "doing | Food | Kefir | Sour" if "sour" in q else about(q)
    desk.read(chat("Mixed", 4, *SHAKE, "and why is it sour?", "It fermented for too long."))

    assert stems(desk) == ["Brannock", "Kefir"] and "fermented" in desk.page("Kefir")


@pytest.mark.parametrize(
    ("question", "labels", "heading"),
    [
        ("and how is it oiled?", "Tools | Brannock | Oiling a Brannock", "Oiling a Brannock"),
        ("and on a wet floor?", "Tools | Brannock | Bolts in wet floors", "Steady my Brannock"),
        ("no luck, and is it oiled?", "Tools | Brannock | Oiling", "Steady my Brannock"),
        ("and <b>{x|lang}</b>?", "Lang", "Steady my Brannock"),
    ],
)
def test_a_later_follow_up_on_another_matter_has_its_own_heading(desk, question, labels, heading):
    about, first = desk.model.rules["about"], ("and with bolts?", "Use four of them.")
    given = {question: labels, first[0]: "Tools | Brannock | Using bolts"}
    desk.model.rules["about"] = lambda q: next(
        (f"doing | {given[asked]}" for asked in given if f"User: {asked}" in q), about(q)
    )
    desk.read(chat("Lathe", 4, *SHAKE, *first, question, "Use light machine oil."))

    def heading_over(words):
        return desk.page("Brannock").partition(words)[0].rpartition("\n## ")[2].partition("\n")[0]

    assert stems(desk) == ["Brannock"]
    assert heading_over("four of them") == "Steady my Brannock"
    assert heading_over("machine oil") == heading


def test_a_field_and_its_plural_are_one_page(desk):
    desk.model.rules["about"] = lambda q: (
        "doing | Ferments | Kefir | Sour" if "sour" in q else "doing | Ferment | Miso | Salt"
    )
    desk.model.rules["same"] = lambda question: "no"
    desk.read(
        chat("Sour", 4, "why is kefir sour?", "It stood too long."),
        chat("Salt", 5, "how salty is miso?", "About a tenth of it is salt."),
    )

    areas = column(desk.conn, "SELECT DISTINCT body ->> 'area' FROM claims")
    assert areas == ["Ferment"] and column(desk.conn, "SELECT count(*) FROM claims") == [2]


def test_a_fact_that_names_no_one_thing_stands_with_its_exchanges_note(desk):
    desk.model.rules["about"] = lambda question: "doing | Food | Kefir | Sour"
    desk.read(chat("Sour", 4, "My kefir is four years old. why so sour?", "It stood too long."))

    assert stems(desk) == ["Kefir"] and "four years old.[^1]" in desk.page("Kefir")


def test_facts_that_waited_on_their_areas_page_move_to_their_notes_page_for_good(desk):
    desk.model.rules["subjects"] = lambda q: f"{'Osk' if 'Osk' in q else 'none'} | Crafts"
    desk.read(chat("One", 3, "I admire Osk."), chat("Two", 4, "I like wood. I like clay."))
    assert "admires" in desk.page("Crafts")

    desk.read(chat("Three", 5, "How do I oil Osk?", "Use a drop."))
    desk.read(chat("Four", 6, "I like tin."))

    assert "admires" in desk.page("Osk") and "admires" not in desk.page("Crafts")


@pytest.mark.parametrize("prompt", ["secret", "state"])
def test_a_number_beside_a_masked_password_is_no_secret(desk, prompt):
    answers = {"secret": "[nothing]", "state": "secret: The code of the 4410 is [secret]."}
    desk.model.rules[prompt] = lambda question: answers[prompt]
    desk.read(chat("Gate", 3, "My 4410 has password=elk88fig!x. Can Fenwick reset?", "Hold 4410."))

    assert "Hold 4410." in desk.page("Fenwick") and "elk88" not in desk.everything()


def test_a_new_topics_question_is_labelled_without_the_one_before(desk):
    (desk.root / "Meta" / "Chunking.md").write_text("---\nmost_messages: 2\n---\n")
    with desk.conn.transaction():
        mirror_meta_pages(desk.conn, read_meta_pages(desk.root))
    desk.read(chat("Mixed", 4, *SHAKE, "why is milk white?", "It scatters the light."))

    asked = [question for prompt, question in desk.model.asked if prompt == "about"]
    assert len(asked) == 2 and "milk" in asked[1] and "Brannock" not in asked[1]


def test_a_note_goes_by_the_whole_name_that_its_chats_facts_give(desk):
    desk.model.rules["about"] = lambda question: "doing | Crafts | Brannock | Shaking"
    desk.read(chat("Lathe", 4, "I own a Brannock Midi Lathe. why does it shake?", REPLY))

    assert stems(desk) == ["Brannock_Midi_Lathe"]
    assert "Round the blank" in desk.page("Brannock_Midi_Lathe")


def test_the_whole_statements_of_an_answer_that_runs_on_are_kept(desk):
    faithful = desk.model.rules["state"]
    desk.model.rules["state"] = lambda q: f"{faithful(q)}\nfact: The user has {'a lid, ' * 300}"

    desk.read(chat("Lamp", 1, "I own a Copper Lamp. The Copper Lamp is tall."))

    assert "is tall" in desk.page("Copper_Lamp") and "lid" not in desk.page("Copper_Lamp")


def test_an_infobox_answer_that_runs_on_fails_no_job(desk):
    desk.model.rules["field"] = lambda question: "$40 and " * 100

    desk.read(chat("Lamp", 1, "I own a Copper Lamp. I bought the Copper Lamp for $40."))

    assert "field" in dict(desk.model.asked) and "price" not in desk.page("Copper_Lamp")
    assert not column(desk.conn, "SELECT id FROM jobs WHERE state = 'failed'")


def test_an_agents_routine_step_gets_no_note_though_the_same_words_in_a_chat_do(desk):
    step = ("Can you commit the Brannock work?", "It is in `a1b2c3d`.")
    lines = [
        {
            "type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None,
            "sessionId": "s", "cwd": "/home/ada/code/rotaboard",
            "timestamp": f"2026-01-10T12:0{n}:00Z", "message": {"role": role, "content": text},
        }
        for n, (role, text) in enumerate(zip(["user", "assistant"] * 2, CHUCK + step, strict=True))
    ]  # fmt: skip

    desk.read(*lines)
    desk.read(chat("Lathe", 4, *step))

    assert "chuck --fit" in desk.page("Rotaboard") and "a1b2c3d" not in desk.page("Rotaboard")
    assert "a1b2c3d" in desk.page("Brannock")


def test_context_finds_the_end_of_a_long_reply_and_no_note_for_another_question(desk):
    filler = "\n\n".join(f"Lathe {n} {PLAIN} It costs {n}5 at Osk{n}." for n in range(30))
    desk.read(chat("Lathe", 4, CHUCK[0], f"{filler}\n\nwax the tailstock with paraffin\n\nok."))
    assert "paraffin" not in desk.page("Brannock")

    with open_wiki(desk.root) as wiki:
        assert "with paraffin" in build_context(wiki, "What goes on a tailstock?", 1500).text
        assert not build_context(wiki, "Which dentist pulls wisdom teeth at any width?").facts


def test_a_subject_with_a_sharp_has_its_own_page(desk):
    desk.model.rules["about"] = lambda q: f"doing | Music | {q.split()[3]} | Tuning"

    desk.read(chat("One", 3, "G# sounds flat?", REPLY), chat("Two", 4, "G sounds flat?", REPLY))

    assert stems(desk) == ["G", "G♯"]
