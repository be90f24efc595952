from tests.transcripts.samples import MARCH, read, read_one, said, write
from wikiwright.transcripts import limits


def response(key, parent, sender, message):
    time = {"$date": {"$numberLong": str(MARCH * 1000 + len(key))}}
    fields = {"_id": key, "parent_response_id": parent, "sender": sender, "message": message}
    return {"response": {**fields, "create_time": time, "thinking_trace": "Hm."}}


def grok(name, leaf=None):
    header = {"id": name, "title": name, "create_time": "2026-03-01T12:00:00Z"}
    return {
        "conversation": {**header, "leaf_response_id": leaf},
        "responses": [
            response("a", None, "human", "My kiln is electric."),
            response(
                "b", "a", "ASSISTANT", 'Fire slowly.<grok:render id="1"><a>2</a></grok:render>'
            ),
            response("cc", "a", "grok-4", "<xai:tool_usage_card>x</xai:tool_usage_card>Vent it."),
        ],
    }


def test_grok_follows_its_leaf_or_else_the_newest_without_cards(tmp_path):
    export = {"conversations": [grok("Kiln", "b"), grok("Glaze")], "projects": [{"id": 1}]}

    (kiln, glaze), skipped = read(write(tmp_path, export))

    assert (kiln.source, kiln.title, str(kiln.started_at.date())) == ("grok", "Kiln", "2026-03-01")
    assert [message.text for message in kiln.messages] == ["My kiln is electric.", "Fire slowly."]
    assert said(glaze, "assistant") == ["Vent it."] and not skipped


def test_groks_one_object_is_not_one_record(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 70_000)
    export = {"conversations": [grok(f"chat {number}") for number in range(400)], "tasks": []}

    assert len(read(write(tmp_path, export))[0]) == 400


def node(parent, minute, **fragments):
    parts = [{"type": kind, "content": text} for kind, text in fragments.items()]
    message = {"inserted_at": f"2026-03-01T20:{minute:02}:00+08:00", "fragments": parts}
    return {"parent": parent, "message": message}


def test_deepseek_gives_its_newest_branch_without_reasoning_or_citations(tmp_path):
    mapping = {
        "root": {"parent": None, "message": None},
        "1": node("root", 0, REQUEST="My lathe hums."),
        "3": node("1", 5, THINK="Belt?", SEARCH="", RESPONSE="Check the belt [citation:2]."),
        "2": node("1", 1, RESPONSE="An older answer."),
    }
    record = {"id": "x", "title": "Lathe", "inserted_at": "2026-03-01T20:00:00+08:00"}

    chat = read_one(tmp_path, [{**record, "mapping": mapping}])

    assert (chat.source, chat.title, chat.started_at.hour) == ("deepseek", "Lathe", 12)
    assert (said(chat), said(chat, "assistant")) == (["My lathe hums."], ["Check the belt."])


def test_a_tree_that_only_resembles_chatgpts_says_so(tmp_path):
    found, skipped = read(write(tmp_path, [{"mapping": {"1": {"message": {"body": "Hi"}}}}]))

    assert not found and "resembles ChatGPT's" in skipped
