"""The owner edits pages in place, and commits nothing."""

import pytest

from tests.vault.builders import add, edit, month
from wikiwright.vault.audit import audit
from wikiwright.vault.record.edits import Describe, Retitle, SetField, Supersede
from wikiwright.vault.why import find_record, why

PATCH = edit("Kettle", add("n", "It whistles.", "Looks", chat="c2", when=5))


@pytest.fixture(autouse=True)
def kettle(wiki):
    wiki.land(
        edit(
            "Kettle",
            Describe(aliases=("Boiler",)),
            add("a", "The user owns the Kettle."),
            add("b", "It is blue and rather tall.", "Looks", position=1),
            add("c", "Its handle is oak.", "Looks", position=2),
            SetField(field="colour", value="blue", claim="b"),
        ),
        edit("Tea", add("t", "The user brews it in the Kettle.")),
    )
    yield
    assert [finding for finding in audit(wiki.root).findings if finding.is_error] == []


def test_their_sentences_properties_footnotes_sections_and_code_survive(wiki):
    code = "```\n## Not a heading\nKettle [^1] {{stub}}\n```"
    wiki.replace(
        "Kettle", "kind: thing\n", "kind: thing\nbought: 2020-02-01  # I think\nz:\n  a: [1]\n"
    )
    wiki.replace("Kettle", "tall.[^1]", "tall.[^1] I love *that*.[^2]")
    with wiki.path("Kettle").open("a") as page:
        page.write(f"[^2]: My note.\n\n## Mine\n\n{code}\n\nSee `[^1]`.\n")

    wiki.land(PATCH)

    page = wiki.page("Kettle")
    assert "tall.[^1] I love *that*.[^2] Its handle is oak.[^1] It whistles.[^3]\n" in page
    assert f"## Mine\n\n{code}\n\nSee `[^1]`.\n\n## " in page
    assert "bought: 2020-02-01  # I think\ncolour: blue\nz:\n  a: [1]\n" in page
    assert page.endswith("|Chat c2]]\n[^2]: My note.\n")


def test_a_deleted_sentence_stays_deleted_with_its_infobox_value_and_quote(wiki):
    wiki.replace("Kettle", "It is blue and rather tall.[^1] ", "")
    wiki.land(PATCH, edit("Kettle", add("again", "It is blue and rather tall.", chat="c3", when=6)))

    assert "blue" not in wiki.page("Kettle") and "It whistles." in wiki.page("Kettle")
    assert "Said for b" not in wiki.source("c1").read_text()


def test_an_undo_brings_a_deleted_sentence_back(wiki):
    before = wiki.page("Kettle")
    wiki.replace("Kettle", " Its handle is oak.[^1]", "")
    wiki.look()
    wiki.path("Kettle").write_text(before)
    wiki.look()

    assert why(find_record(wiki.root, "Kettle"), "oak")[0].claims[0].id == "c"


def test_a_reworded_sentence_keeps_its_evidence_and_can_go_to_history(wiki):
    wiki.replace("Kettle", "It is blue and rather tall.", "It is *navy* blue and tall.")
    wiki.look()
    [explained] = why(find_record(wiki.root, "Kettle"), "navy")
    assert explained.reworded_by_owner and explained.claims[0].id == "b"

    wiki.land(edit("Kettle", Supersede(claim="b", by="z", until=month(4))))
    assert "- Until 2025-04: It is *navy* blue and tall.[^1]" in wiki.page("Kettle")


def test_their_footnote_follows_its_sentence(wiki):
    wiki.replace("Kettle", "oak.[^1]", "oak.[^mine][^1]")
    wiki.replace("Kettle", "Chat c1]]\n", "Chat c1]] (a good chat)\n[^mine]: Or ash.\n")
    wiki.land(edit("Kettle", Supersede(claim="c", by="z", until=month(4))))

    assert "- Until 2025-04: Its handle is oak.[^1][^mine]\n" in wiki.page("Kettle")
    assert "Chat c1]] (a good chat)\n[^mine]: Or ash.\n" in wiki.page("Kettle")


def test_a_renamed_heading_keeps_receiving_its_patches(wiki):
    wiki.replace("Kettle", "## Looks", "## Appearance")
    wiki.land(PATCH)

    assert "## Appearance\n\nIt is blue" in wiki.page("Kettle") and "Looks" not in wiki.page(
        "Kettle"
    )
    assert "oak.[^1] It whistles." in wiki.page("Kettle")


def test_moved_and_reordered_sentences_stay_where_they_were_put(wiki):
    both = "It is blue and rather tall.[^1] Its handle is oak.[^1]"
    wiki.replace("Kettle", both, "Its handle is oak.[^1] It is blue and rather tall.[^1]")
    wiki.replace(
        "Kettle",
        "The user owns the **Kettle**.[^1]",
        "My kettle.\n\n## Facts\n\nThe user owns the **Kettle**.[^1]",
    )
    wiki.land(PATCH)

    page = wiki.page("Kettle")
    assert "My kettle.\n\n## Facts\n\nThe user owns the Kettle.[^1]" in page
    assert page.index("oak") < page.index("rather tall")


def test_they_can_move_a_sentence_into_history_and_out_again(wiki):
    wiki.replace("Kettle", " Its handle is oak.[^1]", "\n\n## History\n\n- Its handle is oak.[^1]")
    wiki.look()
    assert "- Formerly: Its handle is oak." in wiki.page("Kettle")

    wiki.replace("Kettle", "\n- Formerly: Its handle is oak.[^1]\n", "")
    wiki.replace("Kettle", "tall.[^1]", "tall.[^1] Its handle is oak.[^1]")
    wiki.land(PATCH)
    assert "oak.[^1] It whistles." in wiki.page("Kettle") and "History" not in wiki.page("Kettle")


def test_their_values_and_deletions_win_in_the_infobox(wiki):
    wiki.replace("Kettle", "type: thing", "type: heirloom")
    wiki.replace("Kettle", "colour: blue\naliases:\n  - Boiler\n", "aliases: [Old Faithful]\n")
    wiki.land(edit("Kettle", Describe(type="appliance", aliases=("boiler",))))

    assert "---\ntype: heirloom\nkind: thing\naliases: [Old Faithful]\n---" in wiki.page("Kettle")


def test_a_new_alias_is_linked_from_pages_that_mention_it(wiki):
    wiki.land(edit("Coffee", add("k", "It is made with Old Faithful.")))
    wiki.replace("Kettle", "  - Boiler\n", "  - Boiler\n  - Old Faithful\n")
    wiki.look()

    assert "[[Kettle|Old Faithful]]" in wiki.page("Coffee")


@pytest.mark.parametrize("obsidian_updates_links", [False, True])
def test_a_renamed_file_keeps_its_name_its_claims_and_its_links(wiki, obsidian_updates_links):
    wiki.path("Kettle").rename(wiki.path("My kettle"))
    if obsidian_updates_links:
        wiki.replace("Tea", "[[Kettle]]", "[[My kettle]]")
    wiki.look()
    wiki.land(PATCH, edit("Kettle", Retitle(title="Brannock Kettle")))

    assert wiki.stems() == ["My kettle", "Tea"]
    assert "# My kettle\n" in wiki.page("My kettle") and "It whistles." in wiki.page("My kettle")
    assert "[[My kettle|Kettle]]" in wiki.page("Tea")
    assert wiki.git("status", "--porcelain") == ""


def test_an_edited_title_renames_the_file(wiki):
    wiki.replace("Kettle", "# Kettle", "# Blue Kettle")
    wiki.look()

    assert wiki.stems() == ["Blue_Kettle", "Tea"]
    assert "[[Blue_Kettle|Kettle]]" in wiki.page("Tea")


def test_their_own_page_is_left_as_written_until_a_claim_lands(wiki):
    wiki.path("Mug").write_text("Just my notes.\n\n\n\nOn the [[Kettle]].")
    [entity] = (e for e, record in wiki.look().changed.items() if record.stem == "Mug")
    assert wiki.page("Mug") == "Just my notes.\n\n\n\nOn the [[Kettle]]."

    wiki.land(edit("Mug", add("m", "The Mug is chipped."), entity=entity))
    assert "notes.\n\n\n\nOn the [[Kettle]].\n\nThe **Mug** is chipped.[^1]" in wiki.page("Mug")


def test_a_deleted_page_stays_deleted_and_news_of_the_thing_goes_to_its_area(wiki):
    wiki.path("Kettle").unlink()
    wiki.look()
    wiki.land(edit("Kettle", Describe(type="appliance"), add("a", "The user owns the Kettle.")))
    assert wiki.stems() == ["Tea"] and "[[Kettle" not in wiki.page("Tea")

    news = add("n", "It whistles.", area="Cooking", subject="Kettle")
    wiki.land(edit("Kettle", news, add("again", "Its handle is oak.", chat="c3", area="Cooking")))
    assert wiki.stems() == ["About_me", "Tea"]
    assert "It whistles." in wiki.page("About_me") and "oak" not in wiki.page("About_me")


def test_a_page_brought_back_from_the_bin_has_its_evidence_again(wiki):
    before = wiki.page("Kettle")
    wiki.path("Kettle").unlink()
    wiki.look()
    wiki.path("Kettle").write_text(before)
    wiki.look()

    assert wiki.page("Kettle") == before
    assert find_record(wiki.root, "Kettle").owner.properties == []
    assert len(why(find_record(wiki.root, "Kettle"))) == 4


def test_unrelated_and_staged_files_are_never_committed(wiki):
    (wiki.root / "diary.md").write_text("private")
    (wiki.root / "staged.md").write_text("half done")
    wiki.replace("Tea", "# Tea\n", "# Tea\n\nStaged words.\n")
    wiki.git("add", "staged.md", "articles/Tea.md")

    wiki.look()
    wiki.land(PATCH)

    status = wiki.git("status", "--porcelain").splitlines()
    assert status == ["M  articles/Tea.md", "A  staged.md", "?? diary.md"]


def test_windows_line_ends_are_kept(wiki):
    wiki.replace("Kettle", "\n", "\r\n")
    wiki.land(PATCH)

    assert "oak.[^1] It whistles.[^2]\r\n" in wiki.page("Kettle")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("type: thing", "type: [oops"),
        ("---\n# Kettle", "# Kettle"),
        ("## Looks", "<<<<<<< HEAD\n## Looks\n=======\n>>>>>>> theirs"),
        ("## Looks", "```\n## Looks"),
    ],
)
def test_a_broken_page_is_left_alone_and_reported_until_it_is_mended(wiki, old, new):
    sound = wiki.page("Kettle")
    wiki.replace("Kettle", old, new)
    broken, report = wiki.page("Kettle"), wiki.root / "Talk" / "Pages_left_alone.md"

    wiki.look()
    assert "left alone" in wiki.writer.land([PATCH]).refused[PATCH.id]
    assert wiki.page("Kettle") == broken and "[[Kettle]]" in report.read_text()

    wiki.path("Kettle").write_text(sound)
    wiki.look()
    wiki.land(PATCH)
    assert not report.exists()


def test_a_page_is_not_touched_while_they_are_typing(wiki):
    wiki.replace("Kettle", " Its handle is oak.[^1]", " Its han")

    assert wiki.writer.take_in_owners_edits(quiet_seconds=600).changed == {}


def test_their_notes_on_a_source_page_survive(wiki):
    source = wiki.source("c1")
    source.write_text(source.read_text() + "\nI remember this one.\n")
    wiki.land(edit("Kettle", add("n", "It whistles.", position=7)))

    assert source.read_text().endswith("> Said for n\n\nI remember this one.\n")


def test_the_heading_of_their_own_page_survives_as_an_alias(wiki):
    wiki.path("Mug").write_text("# My favourite mug\n\nNotes.\n")
    [entity] = wiki.look().changed
    wiki.land(edit("Mug", add("m", "It is chipped."), entity=entity))

    assert "aliases:\n  - My favourite mug\n---\n# Mug\n\nNotes." in wiki.page("Mug")


def test_a_file_name_that_would_break_links_is_reported_and_never_linked(wiki):
    wiki.path("C# notes").write_text("---\naliases: [oak]\n---\n")
    wiki.look()

    assert list(wiki.writer.left_alone) == ["C# notes"]
    assert "Its handle is oak." in wiki.page("Kettle")


def test_a_copy_of_a_sentence_is_theirs_and_the_original_stays_in_place(wiki):
    wiki.replace("Kettle", "# Kettle\n", "# Kettle\n\nIts handle is oak.[^1]\n")
    wiki.land(PATCH)

    assert "# Kettle\n\nIts handle is oak.[^1]\n" in wiki.page("Kettle")
    assert "tall.[^1] Its handle is oak.[^1] It whistles." in wiki.page("Kettle")
