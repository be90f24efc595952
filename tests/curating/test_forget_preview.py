"""The command and the web page show the same preview, and it is what then happens."""

import re
from html import unescape

from tests.tasks.chats import chat
from wikiwright.ledger.knowledge.curation import find_conversations


def test_both_show_the_difference_between_the_two_layouts(desk, run, client):
    desk.read(chat("Boats", 2, "I own a Cedar Canoe. The Cedar Canoe is green."))
    desk.read(
        chat(
            "Sold",
            3,
            "I sold the Cedar Canoe. The Cedar Canoe is green.",
            "Good.",
            "I own a Copper Lamp. The Copper Lamp is tall.",
            "Good.",
            "How do I polish my Copper Lamp?",
            "Use lemon.\n\nThen rinse it.",
        )
    )
    # The committer has not seen this yet.
    desk.path("Copper_Lamp").rename(desk.path("Light"))
    [sold] = find_conversations(desk.conn, ["Sold"])

    page = client.get(f"/chats/{sold.id}/forget").text.partition('id="effects"')[2]
    printed = run("forget", "Sold", "--dry-run")

    marks = {"h2": "  {}:\n", "li": "    - {}\n"}
    parts = re.findall(r"<(h2|li)[^>]*>(.*?)</\1>", page.partition("</div>")[0], re.DOTALL)
    shown = "".join(marks[tag].format(unescape(text)) for tag, text in parts)
    assert shown.split() == printed.partition("removes:")[2].partition("A new import")[0].split()
    going, _, returning = shown.partition("come back from History")
    for words in ("articles/Light.md", "sold the", "is tall", "How do I polish"):
        assert words in going, going
    assert "is green" not in shown and "owns a Cedar Canoe" in returning
    run("forget", "Sold", "--yes")
    assert "is green" in desk.page("Cedar_Canoe") and "## History" not in desk.page("Cedar_Canoe")
    assert not any(words in desk.everything() for words in ("sold the", "is tall", "rinse"))
