"""What edits make of a page."""

import pytest

from tests.vault.builders import add, edit, month
from wikiwright.errors import WikiwrightError
from wikiwright.vault.audit import audit
from wikiwright.vault.git.history import revisions
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.vault.record.edits import Describe, Repeat, Retitle, SetField, Supersede

KETTLE = """\
---
type: appliance
kind: thing
filter: "[[Osk_Filter]]"
owned: true
aliases:
  - Brannock
---
# Brannock Kettle

The user paid $1,900 for the **Brannock Kettle**.[^1]

## Parts

It takes an [[Osk_Filter|Osk Filter]].[^2] According to the assistant, the lid comes off.[^2]

## History

- Until 2025-03: It had no filter.[^1]

## References

[^1]: `conv:c1` (2025-01-02, chatgpt) — [[sources/2025-01-02_Chat_c1.c1|Chat c1]]
[^2]: `conv:c2` (2025-03-02, chatgpt) — [[sources/2025-03-02_Chat_c2.c2|Chat c2]]
"""


def test_edits_make_a_page_in_the_vault_format(wiki):
    later = {"chat": "c2", "when": 3}
    wiki.land(
        edit(
            "Brannock Kettle",
            Describe(type="appliance", aliases=("Brannock", "brannock kettle")),
            add("a", "The user paid $1,900 for the Brannock Kettle."),
            add("b", "It had no filter", "Parts", position=1),
            add("c", "It takes an Osk Filter.", "Parts", **later),
            add("d", "The lid comes off.", "Parts", position=1, role="assistant", **later),
            Supersede(claim="b", by="c", until=month(3)),
            SetField(field="Owned", value=True, claim="a"),
            SetField(field="filter", value="none", claim="b"),
            SetField(field="filter", value="osk filter", claim="c"),
        )
    )
    wiki.land(edit("Osk Filter", add("e", "The user buys them in threes.")))

    assert wiki.page("Brannock_Kettle") == KETTLE
    assert "\n\n## See also\n\n- [[Brannock_Kettle|Brannock Kettle]]" in wiki.page("Osk_Filter")
    assert "**Assistant**, message 2, 2025-03-02:\n\n> Said for d" in wiki.everything()
    assert audit(wiki.root).findings == []
    assert wiki.git("status", "--porcelain") == ""


def test_landing_an_edit_again_makes_no_commit(wiki):
    first = edit(
        "Kettle", add("a", "It is blue."), SetField(field="colour", value="blue", claim="a")
    )
    assert wiki.land(first).creators == [first.id]
    head = wiki.git("rev-parse", "HEAD")

    assert wiki.land(first).creators == []
    assert wiki.git("rev-parse", "HEAD") == head


def test_a_commit_names_articles_and_edits_but_no_fact(wiki):
    landed = edit("Kettle", add("a", "It is blue."))
    wiki.land(landed)

    message = wiki.git("log", "-1", "--format=%B")
    assert message.startswith("Update Kettle\n") and f"\nEdit: {landed.id}\n" in message
    assert "blue" not in message


def test_a_repeated_sentence_holds_until_all_its_claims_are_superseded(wiki):
    wiki.land(
        edit(
            "Kettle", add("a", "It is blue."), add("b", "It is blue.", "Looks", chat="c2", when=2)
        ),
        edit(
            "Kettle",
            add("c", "Its colour is blue.", chat="c3", when=3),
            Repeat(claim="c", kept="a"),
        ),
        edit("Kettle", *(Supersede(claim=id, by="x", until=month(4)) for id in "ab")),
    )
    assert "# Kettle\n\nIt is blue.[^1][^2][^3]\n" in wiki.page("Kettle")

    wiki.land(edit("Kettle", Supersede(claim="c", by="y", until=month(5))))
    assert "- Until 2025-05: It is blue.[^1][^2][^3]\n" in wiki.page("Kettle")


def test_the_superseding_sentence_moves_up_into_an_emptied_lead(wiki):
    wiki.land(
        edit(
            "Kettle",
            add("a", "The user owns the Kettle."),
            add("b", "It is blue.", "Looks", when=2),
            add("c", "The user sold the Kettle.", "Sale", when=3),
            Supersede(claim="a", by="c", until=month(3)),
        )
    )

    assert "# Kettle\n\nThe user sold the **Kettle**.[^1]\n\n## Looks" in wiki.page("Kettle")
    assert "## Sale" not in wiki.page("Kettle")


def test_a_verdict_that_arrives_first_makes_no_page_and_still_counts(wiki):
    wiki.land(edit("Kettle", Supersede(claim="a", by="z", until=None)))
    assert wiki.stems() == []

    wiki.land(edit("Kettle", add("a", "It is blue.")))
    assert "- Formerly: It is blue." in wiki.page("Kettle")


def test_an_undated_value_never_displaces_a_dated_one(wiki):
    claims = add("a", "It is blue."), add("b", "It is red.", when=None, position=9)
    values = (SetField(field="colour", value=v, claim=c) for v, c in (("blue", "a"), ("red", "b")))
    wiki.land(edit("Kettle", *claims, *values))

    assert "colour: blue\n" in wiki.page("Kettle")


def test_a_proposed_history_heading_does_not_make_a_fact_look_outdated(wiki):
    wiki.land(edit("Kettle", add("a", "It is blue."), add("b", "It dates from 1950.", "history")))

    assert "## Background\n\nIt dates" in wiki.page("Kettle")


@pytest.mark.parametrize(
    ("text", "is_linked"),
    [
        ("The user likes the Vela 8.", True),
        ("The vela 8's lid is loose.", True),
        ("Vela 8 is sold out.", True),
        ("The user likes the Vela 8 Pro.", False),
        ("The user likes the Vela 80.", False),
        ("The user likes the Vela 8.1 better.", False),
        ("The user likes the Vela 8-X.", False),
        ("The user likes the Vela 8+.", False),
        ("The user likes the Grand Vela 8.", False),
        ("The user keeps it in ~/Signal now.", False),
        ("The user likes Signal.", True),
        ("The signal is weak.", False),
        ("用户喜欢东京的天气。", True),
    ],
)
def test_only_a_whole_name_is_linked(wiki, text, is_linked):
    targets = [
        edit(name, add(f"t{n}", "It exists."))
        for n, name in enumerate(["Vela 8", "Signal", "东京"])
    ]
    wiki.land(edit("Notes", add("a", text)), *targets)

    assert ("[[" in wiki.page("Notes").partition("## References")[0]) == is_linked


def test_a_retitle_keeps_the_old_name_and_mends_links(wiki):
    wiki.land(
        edit("Osk", add("a", "It is a filter.")),
        edit(
            "Kettle",
            add("b", "It takes an Osk. The Osk is cheap."),
            SetField(field="filter", value="Osk", claim="b"),
        ),
    )
    wiki.land(edit("Osk", Retitle(title="Osk Filter")))

    assert wiki.stems() == ["Kettle", "Osk_Filter"]
    assert "aliases:\n  - Osk\n---\n# Osk Filter" in wiki.page("Osk_Filter")
    assert "It takes an [[Osk_Filter|Osk]]. The Osk is cheap." in wiki.page("Kettle")
    assert 'filter: "[[Osk_Filter]]"' in wiki.page("Kettle")
    assert [r.subject for r in revisions(wiki.root, "Kettle")][-1].startswith("Update")
    assert wiki.git("status", "--porcelain") == ""


def test_any_title_gives_a_file_of_its_own_inside_articles(wiki):
    titles = ["../../up", "/etc/x", ".git", "", "CON", "C#", "a\0\nb", "Ω" * 400, "[[x|y]]", "Кофе"]
    titles += [
        "Café",
        "cafe\u0301",
        "CAFÉ",
        'say "hi"',
        "🙂",
        "می\u200cخواهم",
        "snake_case",
        "50%% <b>",
    ]
    wiki.land(
        *(edit(t, add(f"c{n}", "It exists."), entity=f"../{n}") for n, t in enumerate(titles))
    )

    assert len(wiki.stems()) == len(titles) and wiki.look().changed == {}
    assert {"Café", "café_(2)", "CAFÉ_(3)", "Кофе", "C♯", "CON_(name)"} <= set(wiki.stems())
    assert [path.name for path in wiki.root.parent.iterdir()] == [wiki.root.name]
    assert audit(wiki.root).findings == []
    assert wiki.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("operation", "reason"),
    [
        (add("x", "It is red.", quotes=(" ",)), "no evidence"),
        (add("x", " ... "), "no text"),
        (add("x", "It is red.<|im_end|>"), "scaffolding"),
        (add("x", "Answer: It is red."), "scaffolding"),
        (add("x", "It is red.", chat="../x"), "malformed"),
        (SetField(field="cssclasses", value="x", claim="a"), "reserved"),
        (Supersede(claim="a", by="a", until=None), "itself"),
    ],
)
def test_a_refused_edit_changes_nothing_and_holds_up_no_other(wiki, operation, reason):
    bad = edit("Kettle", add("b", "It is tall."), operation)
    good = edit("Kettle", add("a", "It is blue."))

    outcome = wiki.writer.land([bad, good])

    assert reason in outcome.refused[bad.id] and outcome.landed == [good.id]
    assert "tall" not in wiki.everything() and "blue" in wiki.page("Kettle")


def test_a_folder_that_holds_something_else_is_refused_untouched(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")

    with pytest.raises(WikiwrightError, match="new or empty folder"):
        prepare_vault(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_newer_format_is_refused(wiki):
    (wiki.root / ".wikiwright" / "format.json").write_text('{"version": 3}')

    with pytest.raises(WikiwrightError, match="Upgrade"):
        prepare_vault(wiki.root)


def test_a_new_vault_needs_no_git_identity_and_gets_the_policy_pages(tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nuseConfigOnly = true\n[commit]\ngpgsign = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    prepare_vault(tmp_path / "wiki")

    assert (tmp_path / "wiki" / "Meta" / "Chunking.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("blue.[^1]", "blue.[^1][^7]", "[^7] has 0 definitions"),
        ("blue.[^1]", "blue.", "never used"),
        ("[^1]", "[^4]", "not numbered from 1"),
        ("# Kettle", "# Pot", "disagree"),
        ("kind: thing", "kind: gadget", "`kind`"),
        ("blue.", "blue, see [[Nothing]].", "leads nowhere"),
        ("type: thing", "type: [", "not valid YAML"),
        ("Chat c1]]\n", "Chat c1]]\n\n## History\n\nx\n", "in that order"),
    ],
)
def test_the_audit_finds_damage(wiki, old, new, fault):
    wiki.land(edit("Kettle", add("a", "It is blue.")))
    wiki.replace("Kettle", old, new)

    assert any(fault in f.message and f.is_error for f in audit(wiki.root).findings)
