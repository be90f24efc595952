"""From a chat to articles, through the real broker, ledger and committer."""

import json

import pytest

from tests.tasks.chats import chat
from wikiwright.vault.git.repository import prepare_vault

pytestmark = pytest.mark.slow

BOUGHT = chat(
    "New kettle", 1,
    "I own a Brannock K200. It holds two litres of water. I paid $80 for the Brannock K200.",
    "The K200 has a steel body. You should also get a Fenwick Toaster.",
)  # fmt: skip
LEAK = chat("A leak", 2, "My K 200 leaks at the spout. My sister has a Brannock K200X.")
SOLD = chat("Sold it", 3, "I sold the Brannock K200 to a neighbour.")


def test_a_second_import_patches_articles_and_leaves_other_sections_alone(wiki):
    wiki.run(BOUGHT)
    before = wiki.page("Brannock_K200")

    summary = wiki.run(LEAK)

    after = wiki.page("Brannock_K200")
    assert wiki.stems() == ["Brannock_K200", "Brannock_K200X"]
    assert (summary["articles_made"], summary["articles_changed"]) == (1, 1)
    assert "owned: true" in after and 'price: "$80"' in after
    assert "The Brannock K200 holds two litres of water.[^1]" in after
    assert "## Problems and fixes\n\n- 2026-02: The user's K 200 leaks at the spout.[^2]" in after
    kept = [line for line in before.splitlines() if line.endswith("[^1]")]
    assert len(kept) == 1 and all(line in after.splitlines() for line in kept)


@pytest.mark.parametrize("order", [(BOUGHT, SOLD), (SOLD, BOUGHT)], ids=["in order", "reversed"])
def test_the_later_message_wins_in_any_import_order(wiki, order):
    for one in order:
        wiki.run(one)

    current, history = wiki.page("Brannock_K200").replace("**", "").split("## History")
    assert "owned: false" in current and "sold the Brannock K200" in current
    assert "owns" not in current
    assert "- Until 2026-03: The user owns a Brannock K200." in history


def test_ignored_topics_pasted_text_and_the_end_of_a_long_chat(wiki):
    prepare_vault(wiki.vault)
    (wiki.vault / "Meta" / "Topics_to_Ignore.md").write_text("# Topics\n\n- asthma\n")
    filler = ["Thanks a lot.", "You are welcome."] * 30
    wiki.run(
        chat(
            "Mixed", 1,
            "I use a Ventair Inhaler for my asthma.", "I see.",
            "Unrelated, see this log file:\n```\nI own a Pasted Yacht.\n```", "Seen.",
            *filler, "Right. " * 2000 + "I own a Fenwick Toaster.",
        )
    )  # fmt: skip
    assert wiki.stems() == ["Fenwick_Toaster"]


def test_bad_answers_fail_alone_and_drafts_wait_for_the_owner(wiki):
    things = ("Runaway Cart", "Refused Sofa", "Fenwick Toaster", "Copper Lamp", "Paper Lamp")
    said = [turn for thing in things for turn in (f"I own a {thing}.", "Good.")]
    more = chat("More", 2, "My Fenwick Toaster leaks crumbs.")
    summary = wiki.run(chat("Things", 1, *said), more, stand_in="Unruly", status=1)
    assert (summary["failed"], summary["drafts"]) == (2, 2)
    assert wiki.stems() == ["Fenwick_Toaster"]
    assert "outside" not in wiki.page("Fenwick_Toaster")

    copper, paper = wiki.rig.report("review")["drafts"]
    assert copper["reason"] == "evidence_not_supporting"
    assert "No draft has the id" in wiki.rig.command("review", "promote", "nope", status=1).stderr
    wiki.rig.command("review", "promote", copper["id"], "--by", "ada")
    wiki.rig.command("review", "reject", paper["id"])
    wiki.rig.command("retry", "--all")
    wiki.run()

    assert wiki.stems() == ["Copper_Lamp", "Fenwick_Toaster", "Refused_Sofa", "Runaway_Cart"]
    assert wiki.rig.report("review")["drafts"] == []
    why = wiki.rig.command("why", "Copper Lamp").stdout
    assert "human-reviewed" in why and "2026-01-10" in why
    assert '"ada"' in (wiki.vault / ".wikiwright" / "decisions.json").read_text()


def test_grounding_is_switched_for_each_writer(wiki):
    prepare_vault(wiki.vault)
    (wiki.vault / "Meta" / "Grounding.md").write_text("---\ningest: false\n---\n")
    said = "I own a Copper Lamp. I sold the Paper Lamp."

    summary = wiki.run(chat("Lamps", 1, said), stand_in="Unruly")

    assert (wiki.stems(), summary["drafts"]) == (["Copper_Lamp"], 1)
    assert "unverified" in wiki.rig.command("why", "Copper Lamp").stdout


def test_a_statement_that_names_nothing_is_not_lost(wiki):
    wiki.run(chat("Nothing named", 1, "I have trouble sleeping."))
    assert "has trouble sleeping.[^1]" in wiki.page("About_me")


def test_eval_scores_pages_and_stages(wiki, tmp_path):
    wiki.run(BOUGHT, LEAK)
    names = {"Brannock K200": "kettle", "K 200": "kettle", "Brannock K200X": "kettle", "spout": "x"}
    gold = {
        "facts": [{"article": "k200$", "says": "leaks"}, {"article": ".", "says": "whistles"}],
        "false": ["two litres"],
        "conversations": [
            {"title": "A leak", "names": names, "sections": {"kettle": ["problems.*", "lead"]}}
        ],
    }
    (tmp_path / "gold.json").write_text(json.dumps(gold))

    scores = wiki.rig.report("eval", tmp_path)

    assert (scores["facts"], scores["missed"], len(scores["false"])) == ([1, 2], ["whistles"], 1)
    assert (scores["extraction_precision"], scores["extraction_recall"]) == (1, 0.5)
    assert (scores["wrong_merges"], scores["duplicates"], scores["shortlist_recall"]) == (0, 1, 0.5)
    assert (scores["section_accuracy"], scores["section_jaccard"]) == (1, 0.5)
    assert (scores["gate_pass_rate"], scores["boundary_recall"]) == (1, None)


def test_the_default_model_and_its_adapter_write_a_cited_article(wiki):
    summary = wiki.run(
        chat("Kettle", 1, "I bought a Brannock K200 for $80.", "Enjoy it."),
        engine="transformers",
        threads=2,
    )
    assert summary["model"]["cached_tokens"] > 0
    [page] = [wiki.page(stem) for stem in wiki.stems() if "K200" in stem]
    assert "$80" in page and "[^1]: `conv:" in page


def test_wikify_runs_on_the_same_broker_and_committer(wiki):
    (wiki.vault / "Meta" / "Upkeep.md").write_text("---\nseries_members: 2\n---\n")
    wiki.run(BOUGHT, LEAK)
    model = {"engine": "tests.tasks.models:ScriptedModel"}

    first = wiki.rig.report("wikify", **model)
    second = wiki.rig.report("wikify", **model)

    assert first["done"]["series"] == 1
    assert "*Part of a series on [[Appliances]].*" in wiki.page("Brannock_K200")
    assert (second["changed"], second["model"]["calls"]) == ([], 0)
    assert wiki.rig.report("talk") == []
