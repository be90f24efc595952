import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wikiwright.transcripts.prose import prose_spans


def prose(text):
    return [text[start:end] for start, end in prose_spans(text)]


@pytest.mark.parametrize(
    "pasted",
    [
        "```python\n# I own a yacht\n```",
        "````\n```\nI own a yacht\n```\n````",
        "~~~\nI own a yacht\n~~~",
        "> I own a yacht\n> and a jet",
        "2026-03-01 12:00:01 INFO I own a yacht",
        'Traceback (most recent call last):\n  File "a.py", line 1\n    sail()\nKeyError: yacht',
        "[boat]\nowner = me\nkind = yacht",
        "services:\n  db:\n    image: yacht\n    restart: always",
        '{"bio": "I own a yacht"}',
        "def sail():\n    # I own a yacht\n\n    x = 1\n    return x",
        "INFO start\nI own a yacht\nWARN slow\nERROR stop",
    ],
)
def test_pasted_text_is_not_prose(pasted):
    assert prose(f"Look at this:\n{pasted}\nI use Vim.") == ["Look at this:", "I use Vim."]


@pytest.mark.parametrize(
    "text",
    [
        "I row.\n\nI also sail; mostly in May.",
        "Boat: a dinghy\nBudget: 500\nHarbour: Oslo",
        "- I row\n- I sail\n    - on lakes\n1. and swim",
        "Plan:\n09:00 row\n10:30 sail\n12:00 lunch",
        "I type ``` to open a block. I use `vim`.",
        "    I indent my paragraphs.",
        ">50 people came to my party.",
        "我养了一只猫。",
    ],
)
def test_prose_is_kept_whole(text):
    assert prose(text) == [text.strip()]


def test_fences_opened_mid_line_or_never_closed():
    assert prose("It fails: ```\nboom\n``` I use Vim.") == ["It fails:", "I use Vim."]
    assert prose("Run ```ls``` now") == ["Run", "now"]
    assert prose("See\n```\nI own a yacht") == ["See"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["```", "~~~", "\n", " ", "> ", "a=1", "words", "INFO "])))
def test_spans_are_ordered_apart_and_trimmed(pieces):
    text = "".join(pieces)
    edges = [edge for span in prose_spans(text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(piece == piece.strip() for piece in prose(text))
