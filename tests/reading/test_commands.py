import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from tests.vault.builders import add, edit
from wikiwright.cli.app import main
from wikiwright.reading.index.database import drop_index, index_path
from wikiwright.reading.wiki import open_wiki


def titles(rows):
    return [row["title"] for row in rows]


def test_read_gives_infobox_lead_and_contents_by_alias(run):
    text = run("read", "my", "troll")

    assert "drivetrain: Shimano Alfine" in text
    assert "The Surly Troll is the user's commuting bicycle. [1]" in text
    assert "Sections: Parts; Storage; History" in text
    assert "[1] 2025-01-02 conv:bike Chat bike" in text
    assert "shed" not in text


def test_read_gives_one_section_with_only_its_sources(run):
    shown = run("read", "Surly Troll", "--section", "storage", "--json")

    assert "shed of Ines" in shown["text"]
    assert [source["id"] for source in shown["sources"].values()] == ["shed"]
    assert "It has: Lead; Parts" in run("read", "Troll", "-s", "Paint", status=1)


def test_a_miss_offers_near_matches(run):
    assert "Near matches: Surly Troll" in run("read", "Surley Trol", status=1)


def test_search_ranks_by_stemmed_words_and_puts_a_named_article_first(run):
    [hit] = run("search", "oiling", "baths", "--json")["articles"]
    assert (hit["title"], hit["section"]) == ("Shimano Alfine", "Care")
    assert titles(run("search", "Ines", "--json")["articles"]) == ["Ines", "Surly Troll"]


@pytest.mark.parametrize("words", ['"', "zz* NEAR(", "text: -zz", "", "\udcff", "'; DROP x"])
def test_search_syntax_is_only_text(run, words):
    assert run("search", words) == "No article matches.\n"


def test_search_finds_words_in_unspaced_scripts(wiki, run):
    wiki.land(edit("東京", add("jp", "ユーザーは東京で自転車を買いました。")))

    assert titles(run("search", "自転車", "--json")["articles"]) == ["東京"]


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["type=Bicycle", "owned=true"], ["Surly Troll"]),
        (["drivetrain=alfine"], ["Surly Troll"]),
        (["drivetrain=[[Shimano_Alfine]]"], ["Surly Troll"]),
        (["drivetrain=*"], ["Surly Troll"]),
        (["type=bicycle", "owned=false"], []),
    ],
)
def test_query_matches_infoboxes(run, conditions, expected):
    assert titles(run("query", *conditions, "--json")["articles"]) == expected


def test_query_says_when_there_is_more_and_explains_wrong_usage(run):
    assert "(1 of 4. Continue at offset 2.)" in run("query", "--limit", "1", "--offset", "1")
    assert "FIELD=VALUE" in run("query", "bicycle", status=2)


def test_links_go_both_ways_and_name_their_field(run):
    assert titles(run("links", "Troll", "--json")["links"]) == ["Shimano Alfine", "Ines"]
    assert "Linked from:\n- Surly Troll (drivetrain)" in run("links", "Alfine")


def test_hand_edits_show_at_once(wiki, run):
    run("recent")
    wiki.replace("Oolong", "favourite tea", "strongest tea")
    wiki.path("Ines").unlink()
    wiki.path("Tool list").write_text("---\naliases: [Kit]\n---\nA chain whip. See [[Oolong]].")
    os.utime(wiki.path("Tool list"), (4e9, 4e9))

    assert titles(run("search", "strongest", "--json")["articles"]) == ["Oolong"]
    assert run("search", "neighbour") == run("search", "favourite") == "No article matches.\n"
    assert "A chain whip." in run("read", "kit")
    assert titles(run("links", "Oolong", "--json")["backlinks"]) == ["Tool list"]
    assert titles(run("recent", "--json"))[:2] == ["Tool list", "Oolong"]


@pytest.mark.parametrize(
    "content", [b"---\n: [\n---\nA lantern.", b"A lantern.\xff\x00\x01", b"```\nA lantern."]
)
def test_a_broken_page_is_still_read_and_hides_no_other(wiki, run, content):
    wiki.path("Broken").write_bytes(content)

    assert "A lantern." in run("read", "Broken")
    assert titles(run("search", "lantern", "--json")["articles"]) == ["Broken"]
    assert "eight gears" in run("read", "Alfine")


def test_terminal_escapes_never_reach_the_terminal(wiki, run):
    wiki.path("Lo\x1b[2Jud").write_text(
        '---\n"a\\e[1m": "b\\e[1m"\n---\nA \x1b]0;x\x07siren\x9b. [[Ines]]\n\n## H\x1b[31m\n\nText.'
    )
    name = "Lo[2Jud"
    outputs = [
        run(*command)
        for command in (
            ["read", name, "--all"],
            ["search", "xsiren"],
            ["context", "xsiren"],
            ["query"],
            ["links", "Ines"],
            ["recent"],
        )
    ]
    outputs.append(run("read", name, "-s", "absent\x1b", status=1))

    for output in outputs:
        assert name in output
        assert not set(output) & set("\x1b\x07\x9b")


def test_names_and_links_cannot_reach_outside_the_vault(wiki, run, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("Private.")
    wiki.path("Shortcut").symlink_to(outside)

    for name in ("../../outside", str(outside), "Shortcut", "../sources/bike"):
        assert "No article is called" in run("read", name, status=1)


def test_a_damaged_index_is_rebuilt_and_a_dropped_one_is_gone(wiki, run):
    run("recent")
    index_path(wiki.root).write_bytes(b"not a database" * 100)
    assert "eight gears" in run("read", "Alfine")

    drop_index(wiki.root)
    assert not list(index_path(wiki.root).parent.iterdir())


def test_readers_can_build_the_index_at_the_same_time(wiki):
    def find(_):
        with open_wiki(wiki.root) as opened:
            return opened.find("Troll")

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(find, range(6))) == {"Surly_Troll"}


def test_reading_leaves_the_vault_untouched(wiki, run):
    run("context", "bicycle")

    assert wiki.git("status", "--porcelain") == ""


def test_a_folder_that_is_no_vault_is_explained(tmp_path):
    result = CliRunner().invoke(main, ["recent", "--vault", str(tmp_path)])

    assert result.exit_code == 1
    assert "isn't a vault" in result.output


@pytest.mark.parametrize(("written", "sought"), [("atlas", "atlases"), ("atlases", "atlas")])
def test_a_singular_that_ends_in_s_meets_its_plural(wiki, run, written, sought):
    wiki.path("Shelf").write_text(f"Home of the {written}.")

    assert titles(run("search", sought, "--json")["articles"]) == ["Shelf"]


@pytest.mark.parametrize("command", ["brief", "context"])
def test_reading_an_index_imports_none_of_the_slow_libraries(wiki, command):
    code = (
        "import sys; from wikiwright.cli.app import main;"
        "main(standalone_mode=False); print(*sys.modules)"
    )
    line = [sys.executable, "-c", code, command, "Alfine", "--vault", wiki.root]
    subprocess.run(line, check=True, capture_output=True)

    printed = subprocess.run(line, check=True, capture_output=True, text=True).stdout

    slow = {"pydantic", "psycopg", "rich", "git", "yaml", "mistune", "detect_secrets", "stdnum"}
    assert "eight gears" in printed and not slow & set(printed.split())


def test_an_edit_in_a_subfolder_that_keeps_the_files_size_and_date_is_seen(wiki, run):
    path = wiki.root / "articles" / "Shed" / "Tools" / "Awl.md"
    path.parent.mkdir(parents=True)
    path.write_text("It is blunt.")
    assert "blunt" in run("context", "Awl")

    was = path.stat()
    path.write_text("It is sharp.")
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))

    assert "sharp" in run("context", "Awl")
