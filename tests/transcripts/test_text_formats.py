from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.transcripts.samples import read, read_one, said, write


@pytest.mark.parametrize(
    ("user", "assistant"),
    [
        ("## User\n\n", "## Assistant\n\n"),
        ("## 👤 User\n", "## 🤖 Assistant\n"),
        ("### Prompt:\n", "### Response:\n"),
        ("**human**\n", "**assistant**\n"),
        ("**You:** ", "**ChatGPT:** "),
        ("**User**: ", "**Claude**: "),
        ("User: ", "Assistant: "),
        ("Human: ", "AI: "),
        ("You said:\n", "ChatGPT said:\n"),
        ("[2026-03-01 12:00] You: ", "[2026-03-01 12:01] Bot: "),
        ("_**User (2026-03-01 12:00Z)**_\n\n", "_**Agent (model x, mode Ask)**_\n\n"),
        ("用户：", "助手："),
    ],
)
def test_label_styles(tmp_path, user, assistant):
    reply = f"Note: like this.\n```\n{user}not a turn\n```"
    text = f"{user}I sail.\n\n---\n\n{assistant}{reply}\n\n{user}Thanks."
    text = "---\ntitle: Knots\n---\nPreamble.\n\n" + text
    conversation = read_one(tmp_path, text)
    assert said(conversation) == ["I sail.", "Thanks."]
    assert said(conversation, "assistant") == [reply]
    assert conversation.title == "Knots"


def test_a_dialogue_that_the_assistant_wrote_is_not_the_users(tmp_path):
    text = "## User\nWrite a skit.\n## Assistant\nUser: I own a yacht.\nMe: So do I.\n"
    assert said(read_one(tmp_path, text)) == ["Write a skit."]
    text = "User: Write a skit.\nAssistant: Here.\nInes: I own a yacht.\n"
    assert said(read_one(tmp_path, text, me=["Ines"])) == ["Write a skit."]


def test_a_fence_cut_off_with_its_message_hides_no_turn(tmp_path):
    text = "User: one\nAssistant: here\n```py\nx = 1\nUser: two\nAssistant: fine\n"
    assert said(read_one(tmp_path, text)) == ["one", "two"]


def test_personal_names_need_me(tmp_path):
    text = "Ines: I row.\nKofi: I swim.\nInes: On Sundays.\n"
    assert said(read_one(tmp_path, text)) == []
    conversation = read_one(tmp_path, text, me=["ines"])
    assert said(conversation) == ["I row.", "On Sundays."]
    assert conversation.messages[1].speaker == "Kofi"


def test_a_third_speaker_is_not_the_user(tmp_path):
    text = "User: I row.\nKofi: I swim.\nAssistant: Nice.\nUser: Yes.\nKofi: Daily.\n"
    assert said(read_one(tmp_path, text)) == ["I row.", "Yes."]


@pytest.mark.parametrize(
    "text",
    [
        "I own a tandem.\n\nIt is green.",
        "# Manual\n\n## Install\nRun it.\n\n## Usage\nNote: one\nNote: two\n",
        "# Manual\n\nIntro.\n\n## Model\nLarge.\n\n## Usage\nRun it.\n",
        "[server]\nuser: root\nport: 22\n",
        "user: root\nport: 22\n",
    ],
)
def test_unlabelled_text_is_never_the_users(tmp_path, text):
    found, skips = read(write(tmp_path, text))
    assert not found
    assert "no speaker labels" in skips


@pytest.mark.parametrize("line_end", ["  \n", "\n"])
def test_aider_sessions(tmp_path, line_end):
    text = (
        "# aider chat started at 2026-03-01 09:00:00\n\n> Aider v1\n\n"
        "#### /add tides.py  \n> Added tides.py\n\n"
        "#### /ask why is it slow  \n#### on Mondays?  \n\nTwo causes:\n\n"
        "#### The Cache\nIt is cold.\n\n"
        "#### warm it up  \nDone.\n\n"
        "# aider chat started at 2026-03-02 09:00:00\n\n#### add a test\n"
    )
    found, _ = read(write(tmp_path, text.replace("  \n", line_end)))
    assert [said(each) for each in found] == [
        ["why is it slow\non Mondays?", "warm it up"],
        ["add a test"],
    ]
    assert found[1].started_at.date() == date(2026, 3, 2)


def test_vtt_voices_merge_and_only_me_is_the_user(tmp_path):
    text = (
        "WEBVTT\n\nNOTE\nby a machine\n\nSTYLE\n::cue { color: red }\n\n"
        "cue-1\n00:01.000 --> 00:02.000 align:start\n<v Ines Prado>I row</v>\n\n"
        "cue-2\n00:02.000 --> 00:03.000\n<v Ines Prado>&amp; <i>sail</i>.\n\n"
        "00:03.000 --> 00:04.000\nMm.\n\n"
        "00:04.000 --> 00:05.000\n<v.loud Ines>Plan: swim.</v>\n"
    )
    conversation = read_one(tmp_path, text, "GMT20260301-120000.vtt", me=["Ines Prado"])
    assert [(each.role, each.speaker, each.text) for each in conversation.messages] == [
        ("user", "Ines Prado", "I row & sail."),
        ("other", None, "Mm."),
        ("other", "Ines", "Plan: swim."),
    ]
    assert conversation.started_at.date() == date(2026, 3, 1)


def test_srt_names_are_told_from_sentences(tmp_path):
    text = (
        "1\n00:00:01,000 --> 00:00:02,000\nKofi (Host): Welcome.\n"
        "2\n00:00:02,000 --> 00:00:03,000\nHere is the thing: it leaks.\n\n"
        "3\n00:00:03,000 --> 00:00:04,000\n42\n"
    )
    conversation = read_one(tmp_path, text, me=["Kofi"])
    assert said(conversation) == ["Welcome."]
    assert said(conversation, "other") == ["Here is the thing: it leaks.", "42"]


PIECES = [
    *(
        "\n",
        "\n\n",
        " ",
        "User: ",
        "## Assistant",
        "**You:** ",
        "Ines: ",
        "System: ",
        "words",
        "```",
    ),
    *("---", "#### ", "> ", "# aider chat started at ", "WEBVTT", "1", "00:01.000 --> 00:02.000"),
    *("<v Ines>", "NOTE", "[", "{"),
]


@settings(
    derandomize=True, deadline=None, max_examples=500, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_reported(tmp_path, pieces):
    found, skips = read(write(tmp_path, "".join(pieces)), me=["Ines"])
    assert found or skips
