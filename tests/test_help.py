import re

import click
from click.testing import CliRunner

from docs import generate
from wikiwright.cli.app import GROUPS, main


def test_the_help_lists_each_command_once_and_the_daily_ones_first():
    shown = CliRunner().invoke(main, ["--help"]).output
    listed = re.findall(r"^  (\w+) ", shown.partition("Every day:")[2], re.MULTILINE)

    assert listed == main.list_commands(click.Context(main))
    assert listed[:6] == ["run", "status", "search", "read", "context", "connect"]
    assert all(f"\n{heading}:\n" in shown for heading in GROUPS)
    assert "..." not in shown.partition("Options:")[2]


def test_the_help_uses_held_for_topics_alone_and_home_for_the_folder_alone():
    top = click.Context(main, info_name="wikiwright")
    contexts = generate.walk(top, main.list_commands(top))
    text = " ".join(word for context in contexts for word in context.get_help().split())
    assert set(re.findall(r"\b(?:held|home)\b[ -]?\w*", text)) <= {
        "held topics",
        "home folder",
        # The value of `eval --split`.
        "held",
    }


def test_every_flag_that_a_message_names_exists():
    top = click.Context(main, info_name="wikiwright")
    contexts = generate.walk(top, main.list_commands(top))
    flags = {
        flag
        for context in contexts
        for param in context.command.params
        for flag in (*param.opts, *param.secondary_opts)
    }
    root = generate.REFERENCE.parent.parent
    sources = [p for f in ("wikiwright", "workers", "tasks") for p in (root / f).rglob("*.py")]
    sources += (root / "wikiwright" / "web").rglob("*.html")
    named = {
        flag
        for path in sources
        for line in path.read_text().splitlines()
        for flag in re.findall(r"--[a-z][a-z-]+", "".join(re.findall(r"[`>]wikiwright .*", line)))
    }
    assert len(named) > 10
    assert named - flags <= {"--help"}
