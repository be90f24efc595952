import pytest

from tests.vault.builders import add, edit, month
from wikiwright.vault.record.edits import Describe, Supersede


@pytest.fixture(autouse=True)
def project(wiki):
    wiki.land(
        edit(
            "Tern",
            add("is", "Tern is the user's tide table app.", chat="a"),
            add("go", "Tern is written in Go.", "Stack", chat="a"),
            add("tab", "Never commit generated files.", "Rules", kind="rule", chat="a"),
            add("csv", "Tern keeps tides in CSV.", "Decisions", kind="decision", chat="a"),
            add(
                "db",
                "Tern keeps tides in SQLite, because CSV was slow.",
                "Decisions",
                kind="decision",
                chat="b",
                when=3,
            ),
            Supersede(claim="csv", by="db", until=month(3)),
            add("dst", "Times are an hour off in summer.", "Problems and fixes", chat="c"),
            add("leak", "The cache leaked.", "Problems and fixes", chat="d"),
            add(
                "fix",
                "A size limit ended the leak.",
                "Problems and fixes",
                kind="outcome",
                chat="d",
            ),
            Describe(type="project", kind="project"),
        ),
        edit(
            "About me",
            add("home", "The user lives in Oban.", chat="e"),
            add("short", "Keep answers short.", "Preferences", kind="rule", chat="e"),
            Describe(type="about me", kind="domain"),
        ),
    )


def test_a_projects_brief_sorts_what_holds_from_what_is_over(run):
    assert run("brief", "Tern").splitlines() == [
        "# Tern",
        "type: project",
        "## About",
        "- Tern is the user's tide table app.",
        "## Rules",
        "- Never commit generated files.",
        "- Keep answers short.",
        "## Stack",
        "- Tern is written in Go.",
        "## Decisions",
        "- 2025-03: Tern keeps tides in SQLite, because CSV was slow.",
        "## Open problems",
        "- 2025-01: Times are an hour off in summer.",
        "## Recent changes",
        "- No longer true. Until 2025-03: Tern keeps tides in CSV.",
        "- 2025-01: A size limit ended the leak.",
        "(From wikiwright.)",
    ]


def test_a_folder_names_its_project_from_any_depth(run, tmp_path):
    assert run("brief", str(tmp_path / "tern" / "src" / "db")) == run("brief", "Tern")
    assert run("brief", "Gannet") == "Nothing on file about that.\n"


def test_a_folder_with_no_page_still_gets_the_standing_rules(run, tmp_path):
    text = run("brief", str(tmp_path / "oolong"))

    assert "## Rules\n- Keep answers short." in text and "Oban" not in text and "Tern" not in text


def test_a_plan_or_problem_lapses_once_its_page_has_gone_on_without_it(run, wiki):
    wiki.land(edit("Tern", add("map", "Tern will get maps.", "Status", kind="plan", chat="f")))
    assert "maps" in run("brief", "Tern")

    later = add("bell", "Tern will get alarms.", "Status", kind="plan", chat="g", when=11)
    wiki.land(edit("Tern", later))

    text = run("brief", "Tern")
    assert "alarms" in text and "written in Go" in text
    assert "maps" not in text and "an hour off" not in text


def test_a_rule_that_the_owner_reworded_is_a_rule_once_the_committer_has_seen_it(run, wiki):
    wiki.replace("About_me", "Keep answers short.", "Keep answers very short.")
    assert "answers short" not in run("brief", "Tern")

    wiki.look()

    assert "- Keep answers very short.\n## Stack" in run("brief", "Tern")


def test_without_a_project_it_is_about_the_person(run):
    text = run("brief")

    assert "Projects: Tern" in text
    assert "lives in Oban" in text
    assert "SQLite" not in text


def test_what_is_pinned_is_in_it_however_small_the_budget(run, wiki):
    rules = "".join(f"- Rule number {number} is to be kept.\n" for number in range(200))
    wiki.replace("Tern", "## Rules\n", f"## Rules\n\n{rules}- Ask before a release. #pin\n")

    text = run("brief", "Tern", "--budget", "300")

    assert len(text.encode()) <= 300
    assert "## Pinned\n- Ask before a release.\n" in text
    assert "written in Go" in text
    assert "More is on file" in text
