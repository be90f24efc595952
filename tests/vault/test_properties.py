"""Seeded property tests of escaping, the normalizer and the gate. They run in memory."""

import html
import re
from pathlib import Path

import mistune
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from tests.vault.builders import add, edit, month
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.markdown.markup import clean, escape, escape_line_start, plain
from wikiwright.vault.markdown.page import parse_page
from wikiwright.vault.record.edits import Describe, Repeat, SetField, Supersede
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.gate import Baseline
from wikiwright.vault.write.operations import apply

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=80,
    suppress_health_check=list(HealthCheck),
)
render = mistune.create_markdown(
    escape=False, plugins=["footnotes", "strikethrough", "mark", "url", "table"]
)

FRAGMENTS = [
    *"\\`*_[]()<>{}#^$%=~|!&:;-+.\"' \n\t\0",
    *(
        "[^1]",
        "[[Pot]]",
        "![x](y)",
        "<b>",
        "<!--",
        "{{stub}}",
        "<% x %>",
        "&lt;",
        "%%",
        "1. ",
        "- ",
    ),
    *(
        "https://example.org",
        "Kettle",
        " Pot ",
        "word",
        "é",
        "字",
        "---",
        "$5",
        "\u2028",
        "Until 2025-01: ",
    ),
]
awkward_text = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join)
claim_text = st.one_of(
    st.sampled_from(["It is blue.", "The Kettle sits on a Pot.", "It is blue. It leaks."]),
    st.tuples(awkward_text, awkward_text).map(lambda ends: f"{ends[0]}x{ends[1]}"),
)
OWNERS_BLOCKS = [
    "Plain words of mine.",
    "- one\n- two\n    - deeper",
    "> quoted\n> ## not a section",
    "```py\n## comment\nx = '[^1]'\n\n\n{{stub}}\n```",
    "~~~\n[^9]: `conv:c1` x\n~~~",
    "- item\n  ```\n  nested [^1]\n  ```",
    "| a | b |\n|---|---|\n| [[Pot\\|pot]] | `x` |",
    "Noted.[^own]\n\n[^own]: My footnote.",
    "Numbered.[^20]\n\n[^20]: Another.",
    "### Deeper heading",
    "## My section\n\nIn my section.",
    "Setext\n======",
    "\\*stars\\* and `code [^1]` and ==marks==  \nhard break",
    "<div>\nhtml\n</div>",
]


@st.composite
def operations(draw):
    ids = [f"k{number}" for number in range(draw(st.integers(2, 8)))]
    made = [
        add(
            id,
            draw(claim_text),
            draw(st.sampled_from(["", "Looks", "Use", "A *b* #"])),
            chat=f"c{(when := draw(st.integers(1, 3)))}",
            when=when,
            position=draw(st.integers(0, 3)),
            role=draw(st.sampled_from(["user", "assistant", "other"])),
        )
        for id in ids
    ]
    for _ in range(draw(st.integers(0, 4))):
        one, other = draw(st.permutations(ids))[:2]
        value = draw(st.one_of(st.booleans(), st.sampled_from(["Pot", "no", "1.5"]), claim_text))
        choices = [
            Repeat(claim=one, kept=other),
            Supersede(claim=one, by=other, until=month(4 + ids.index(other))),
            SetField(field="value", value=value, claim=one),
        ]
        made.append(draw(st.sampled_from(choices)))
    return made


def kettle_after(made) -> Change:
    change = Change(Path("/nowhere"))
    apply(change, "Pot", [edit("Pot", add("pot", "It holds the Kettle."))])
    apply(change, "Kettle", [edit("Kettle", Describe(type="appliance"))])
    patch(change, made)
    return change


def patch(change, made):
    for operation in made:
        apply(change, "Kettle", [edit("Kettle", operation)])
    change.settle()


def page_of(change) -> str:
    return change.articles["Kettle"].text


def save(change, text):
    change.set_text("Kettle", text)
    change.settle()


def write_into(change, data) -> list[str]:
    """Puts blocks of the owner's between the paragraphs of the page."""
    blocks = data.draw(
        st.lists(st.sampled_from(OWNERS_BLOCKS), min_size=1, max_size=4, unique=True)
    )
    paragraphs = page_of(change).rstrip("\n").split("\n\n")
    for block in blocks:
        paragraphs.insert(data.draw(st.integers(1, len(paragraphs))), block)
    save(change, "\n\n".join(paragraphs) + "\n")
    return blocks


@settings(seeded, max_examples=600)
@given(st.one_of(awkward_text, st.text(max_size=20)).map(clean).filter(bool))
def test_escaped_text_shows_as_itself_and_nothing_in_it_takes_effect(text):
    markdown = escape_line_start(escape(text))

    shown = re.fullmatch(r"<p>([^<]*)</p>\n", render(markdown))
    assert shown and html.unescape(shown[1]) in (text, html.unescape(text))
    assert plain(markdown) == text
    assert not re.search(r"\{\{|%%|<%|\[\[|\[\^|(?<!\\)\$(?!\d)", markdown)


@pytest.mark.parametrize(
    "text", ["$1,900 or $2", "snake_case, C# & #1", "50% < 60%", "f(x) = 2^8!"]
)
def test_ordinary_text_is_not_escaped(text):
    assert escape(text) == text


@seeded
@given(operations(), st.data())
def test_a_page_does_not_depend_on_the_order_of_its_edits(made, data):
    shuffled = data.draw(st.permutations(made))

    assert (
        kettle_after(shuffled).articles["Kettle"].text == kettle_after(made).articles["Kettle"].text
    )


@seeded
@given(operations(), st.data())
def test_normalizing_is_idempotent_and_loses_none_of_the_owners_text(made, data):
    split = data.draw(st.integers(0, len(made)))
    change = kettle_after([add("first", "It boils."), *made[:split]])
    blocks = write_into(change, data)

    patch(change, made[split:])
    text, record = page_of(change), change.written("Kettle")
    save(change, text)

    assert (page_of(change), change.written("Kettle")) == (text, record)
    assert not record.owner.deleted and not record.owner.wording
    assert all(part in text for block in blocks for part in block.split("\n\n"))


@seeded
@given(operations(), st.data())
def test_the_gate_refuses_a_page_that_lost_anything(made, data):
    change = kettle_after(made)
    save(change, page_of(change).replace("# Kettle\n", "# Kettle\n\nWords of mine.\n", 1))
    record, text = change.written("Kettle"), page_of(change)
    baseline = Baseline(record, change.read("Kettle"))
    baseline.check(record, text)

    written = data.draw(st.sampled_from(list(record.view.sentences.values())))
    cited = re.search(rf"(?<=\s){re.escape(written.markdown)}((?:\[\^\d\])+)", text)
    before, after = text[: cited.start()], text[cited.end() :]
    damaged = [
        before + after,
        before + written.markdown + after,
        before + f"{written.markdown} Invented.{cited[1]}" + after,
        before + after + f"\n## Elsewhere\n\n{cited[0]}\n",
        text.replace("Words of mine.", "Words."),
    ]
    with pytest.raises(RefusedError):
        baseline.check(record, data.draw(st.sampled_from(damaged)))


@seeded
@given(st.lists(st.one_of(st.sampled_from(OWNERS_BLOCKS), awkward_text), max_size=6))
def test_parsing_any_page_keeps_every_character_but_white_space(blocks):
    text = "---\ntype: x\n---\n# Title\n\n" + "\n\n".join(blocks)
    try:
        page = parse_page(text)
    except BrokenPageError:
        assume(False)

    assert "".join(page.dump().split()) == "".join(text.split())
