"""Gemini's activity, as HTML and in other languages."""

import zipfile

import pytest

from tests.transcripts.samples import read, read_one, said, write
from wikiwright.transcripts.local_times import local_time
from wikiwright.transcripts.reader import Reader, Selection


def card(body, header="Gemini Apps"):
    cell = '<div class="{}-cell mdl-cell">{}</div>'.format
    inner = cell("header", f"<p>{header}<br></p>") + cell("content", body) + cell("content", "")
    return f'<div class="outer-cell mdl-cell"><div class="mdl-grid">{inner}</div></div>'


def page(*cards):
    styles = ".outer-cell{margin:0}" * 8000
    return f"<html><head><style>{styles}</style></head><body>{''.join(cards)}</body></html>"


def records(*titles):
    return [
        {"header": "Gemini", "title": title, "time": f"2026-05-01T10:{59 - minute}:00Z"}
        | ({} if title.startswith("Used") else {"safeHtmlItem": [{"html": "<p>So.</p>"}]})
        for minute, title in enumerate(reversed(titles))
    ]


def test_html_is_read_from_its_zip_without_attachments_or_other_activity(tmp_path):
    html = page(
        card(
            "Prompted&nbsp;Is 2 &lt; 3?<br>Log: Jan 1, 2020, 1:00:00 AM<br>Attached 1 file.<br>"
            '- <a href="loom.png">loom.png</a><br>Jun 3, 2026, 9:10:00\u202fPM CEST<br>'
            "<p>Yes.<br>Jun 9, 2026, 1:00:00 PM</p><br>"
        ),
        card(
            "Prompted&nbsp;My loom is oak.<br>Jun 3, 2026, 9:00:00 PM CEST<br><p><b>Good</b>.</p>"
        ),
        card("Used&nbsp;an Assistant feature<br>Jun 2, 2026, 9:00:00 PM CEST<br>"),
        card("Searched for&nbsp;wool<br>Jun 1, 2026, 9:00:00 PM CEST<br>", "Search"),
    )
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as archive:
        archive.writestr("Takeout/My Activity/Gemini Apps/MyActivity.html", html)
        archive.writestr("Takeout/archive_browser.html", "<html>")

    [chat], skipped = read(tmp_path / "takeout.zip")

    assert said(chat) == ["My loom is oak.", "Is 2 < 3?\nLog: Jan 1, 2020, 1:00:00 AM"]
    assert said(chat, "assistant") == ["**Good**.", "Yes.\nJun 9, 2026, 1:00:00 PM"]
    assert chat.started_at.isoformat() == "2026-06-03T19:00:00+00:00"
    assert len(skipped.splitlines()) == 2


def read_reply(tmp_path, html):
    [record] = records("Prompted How?")
    [chat], skipped = read(write(tmp_path, [record | {"safeHtmlItem": [{"html": html}]}]))
    return said(chat, "assistant"), skipped


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>Warp</h2><ol><li>Wind</li><li>Tie</li></ol>", "## Warp\n\n1. Wind\n2. Tie"),
        ("<table><tr><th>Reed</th></tr><tr><td>12</td></tr></table>", "| Reed |\n| --- |\n| 12 |"),
        ("<pre><code>a\n\n  b\n</code></pre>", "```\na\n\n  b\n```"),
        ('<p>ends_per_inch * 2<img src="data:image/png;base64,AAAA"></p>', "ends_per_inch * 2"),
        ("https://example.org/loom", "https://example.org/loom"),
    ],
)
def test_a_reply_becomes_markdown(tmp_path, html, markdown):
    assert read_reply(tmp_path, html) == ([markdown], "")


@pytest.mark.parametrize("html", ["<p>So <![ x</p>", "<b>" * 2000], ids=["section", "nesting"])
def test_a_damaged_reply_is_reported_and_its_prompt_kept(tmp_path, html):
    replies, skipped = read_reply(tmp_path, html)

    # Newer Pythons read the section as a comment.
    assert replies == ["So"] or "HTML is damaged" in skipped


def test_no_card_is_lost_where_a_long_page_is_cut_into_pieces(tmp_path):
    prompts = [f"Row {number} é" + "x" * (number % 97) for number in range(900)]
    cards = (card(f"Frågade&nbsp;{p}<br>3 juni 2026 21:00:00 CEST<br><p>Ja</p>") for p in prompts)

    assert said(read_one(tmp_path, page(*cards))) == prompts[::-1]


@pytest.mark.parametrize(
    "written",
    [
        "Jun 3, 2026, 2:05:09 PM UTC",
        "3 Jun 2026, 16:05:09 GMT+02:00",
        "03.06.2026, 16:05:09 MESZ",
        "3 juin 2026, 16:05:09 CEST",
        "3 de jun. de 2026, 11:05:09 BRT",
        "2026/06/03 23:05:09 JST",
        "2026年6月3日 下午2:05:09 UTC",
        "2026. 6. 3. 오후 11:05:09 KST",
        "Wednesday, Jun 3, 2026, 4:05:09 PM (UTC+2)",
    ],
)
def test_a_time_is_read_in_its_language_and_zone(written):
    assert local_time(written).isoformat() == "2026-06-03T14:05:09+00:00"


@pytest.mark.parametrize(
    "label", ["Asked ", "Live Prompt ", "送信したメッセージ: ", "Requête envoyée : ", "Frågade "]
)
def test_a_label_goes_and_every_word_of_the_prompt_stays(tmp_path, label):
    prompts = ["The snag is this: moths.", "Cedar?"]
    titles = [*(label + prompt for prompt in prompts), "Used an Assistant feature"]

    assert said(read_one(tmp_path, records(*titles))) == prompts


def test_a_label_in_doubt_is_kept_with_a_warning(tmp_path):
    reader = Reader(Selection())
    [chat] = reader.read([write(tmp_path, records("Frågade Mitt problem: mal"))])

    assert said(chat) == ["Frågade Mitt problem: mal"]
    assert "unknown label" in reader.notes[0]
