import json

import pytest
from click.testing import CliRunner

from tests.transcripts.samples import chatgpt, write
from wikiwright.cli.app import main

EXPORT = [chatgpt("Bees", "I keep bees.\u2028Two hives.", "Nice.\n```\n" + "code\n" * 500 + "```")]


def command(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_inspect_prints_a_json_line_per_conversation_from_standard_input():
    result = command("inspect", "--json", "-", input=json.dumps([*EXPORT, *EXPORT, None]))
    (line,) = map(json.loads, result.stdout.splitlines())
    assert (line["source"], line["title"], line["date"]) == ("chatgpt", "Bees", "2026-03-01")
    assert line["messages"][0] == {"role": "user", "text": "I keep bees.\u2028Two hives."}
    assert "Skipped" in result.stderr
    assert result.exit_code == 0


def test_the_estimate_counts_prose_and_not_code(tmp_path):
    output = command("inspect", write(tmp_path, EXPORT)).output
    assert "estimate" in output
    assert " 9 tokens of prose" in output


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing.json"], 1, "No such file"),
        (["empty"], 1, "no chat files"),
        (["good.json", "--since", "2030-01-01"], 1, "before --since"),
        (["good.json", "bad.json"], 1, "no known chat format"),
        (["good.json", "--since", "01/02/2026"], 2, "--since"),
        (["good.json", "--since", "2026-02-01", "--limit", "0"], 2, "--limit"),
    ],
)
def test_exit_status_and_cause(tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    write(tmp_path, EXPORT, "good.json")
    write(tmp_path, {"other": 1}, "bad.json")
    result = command("inspect", *arguments)
    assert (result.exit_code, cause in result.output) == (status, True)


def test_enqueue_twice_succeeds_and_queues_once(tmp_path, monkeypatch, database_url):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)
    arguments = "enqueue", write(tmp_path, EXPORT), "--vault", tmp_path / "wiki"
    assert json.loads(command(*arguments, "--json").stdout)["jobs"] == 1
    again = command(*arguments)
    assert (again.exit_code, "0 imported, 0 grown, 1 unchanged" in again.output) == (0, True)
