"""The same chats give the same wiki, whichever job is done first and by how many workers."""

import json

from tests.accidents.site import Sites
from tests.shuffling import shuffled_run
from wikiwright.workers.intake import import_paths

ANSWER = "Slacken the belt first. The tailstock then slides off the end of the bed."
CHATS = [
    ["I own a Brannock Kettle. It is blue."],
    ["I use the Kettle for tea.", "I sold the Brannock Kettle."],
    ["I own a Fenwick Toaster.", "What is a Marlow Lathe?"],
    ["How do I strip the Marlow Lathe?"],
    ["How do I strip the Lathe again?", "I admire Vesna."],
    ["I like my cousin Omar.", "I use Rotaboard for shifts."],
    ["I own a Brannock kettle. It leaks.", "The Rotaboard is slow."],
    ["I own a Toaster. It is $40."],
]


def export(path):
    def chat(number, said):
        turns = (turn for text in said for turn in (("user", text), ("assistant", ANSWER)))
        sent = f"2025-{number + 1:02}-02T10:00:00Z"
        messages = [{"role": role, "content": text, "timestamp": sent} for role, text in turns]
        return json.dumps({"id": f"c{number}", "title": f"Chat {number}", "messages": messages})

    path.write_text("\n".join(chat(*each) for each in enumerate(CHATS)))
    return path


def test_shuffled_jobs_give_the_same_files(shared_servers, template_database, tmp_path):
    chats, wikis = export(tmp_path / "chats.jsonl"), []
    with Sites(shared_servers, template_database, tmp_path) as sites:
        for seed, workers in enumerate((1, 4, 4)):
            site = sites.new()
            import_paths(site.pool, [chats], vault=site.root)
            wikis.append(shuffled_run(site, seed, workers))
            site.assert_sound()

    kettle, lathe = (
        wikis[0][f"articles/{stem}.md"] for stem in ("Brannock_Kettle", "Marlow_Lathe")
    )
    assert "## History" in kettle and "for tea" in kettle and "tailstock" in lathe
    assert wikis[1] == wikis[0] and wikis[2] == wikis[0]
