from datetime import UTC, datetime

import pytest

from tests.transcripts.samples import chatgpt, jsonl, node, read, read_one, said, turns, write
from wikiwright.names import stable_id


def test_chatgpt_reads_only_the_active_branch(tmp_path):
    record = chatgpt("kayak", "I paddle a kayak.", "Nice.")
    record["mapping"]["abandoned"] = node("root", "user", "I paddle a canoe.")
    conversation = read_one(tmp_path, [record])
    assert said(conversation) == ["I paddle a kayak."]
    assert conversation.id == stable_id("chatgpt", "kayak", length=12)
    assert conversation.started_at == datetime(2026, 3, 1, 12, tzinfo=UTC)


def test_chatgpt_without_a_current_node_takes_the_newest_leaf(tmp_path):
    mapping = {
        "new": node(None, "user", "second try", create_time=2_000_000),
        "old": node(None, "user", "first try", create_time=1_000_000),
    }
    assert said(read_one(tmp_path, [{"id": "c", "mapping": mapping}])) == ["second try"]


def test_chatgpt_leaves_out_machine_text_and_keeps_speech(tmp_path):
    voice = {"content_type": "audio_transcription", "text": "spoken words"}
    image = {"content_type": "image_asset_pointer", "text": "a pointer"}
    mapping = {
        "a": node(None, "user", "profile", content_type="user_editable_context"),
        "b": node("a", "user", "hidden", metadata={"is_visually_hidden_from_conversation": True}),
        "c": node("b", "user", image, voice, "typed words", content_type="multimodal_text"),
        "d": node("c", "assistant", "memory write", recipient="bio"),
        "e": node("d", "tool", "search results"),
        "f": node("e", "assistant", "hmm", content_type="thoughts"),
        "g": node(
            "f",
            "assistant",
            'Try \ue200entity\ue202["city","Bergen"]\ue201 in \ue203May\ue204【8†source】.'
            " \ue200cite\ue202turn0search1\ue201",
        ),
    }
    conversation = read_one(tmp_path, [{"id": "c", "current_node": "g", "mapping": mapping}])
    assert [each.text for each in conversation.messages] == [
        "spoken words\n\ntyped words",
        "Try Bergen in May.",
    ]


def test_do_not_remember_is_respected(tmp_path):
    found, skips = read(write(tmp_path, [chatgpt("private", "words", is_do_not_remember=True)]))
    assert not found
    assert "do-not-remember" in skips


def claude_message(uuid, parent, sender, second, **fields):
    time = f"2026-03-01T12:00:{second:02}Z"
    return {
        "uuid": uuid,
        "parent_message_uuid": parent,
        "sender": sender,
        "created_at": time,
        **fields,
    }


def test_claude_follows_the_newest_branch_and_prefers_blocks(tmp_path):
    blocks = [{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": "Use wax."}]
    root = "00000000-0000-4000-8000-000000000000"
    messages = [
        claude_message(
            "b",
            root,
            "human",
            3,
            text="My skis stick.",
            attachments=[{"extracted_content": "a manual"}],
        ),
        claude_message("c", "b", "assistant", 4, text="hmm Use wax.", content=blocks),
        claude_message("a", root, "human", 1, text="My skates stick."),
    ]
    conversation = read_one(tmp_path, [{"uuid": "u", "name": "", "chat_messages": messages}])
    assert [each.text for each in conversation.messages] == ["My skis stick.", "Use wax."]
    assert (conversation.source, conversation.title) == ("claude", "My skis stick.")


def test_claude_without_parents_keeps_array_order(tmp_path):
    messages = [{"sender": "human", "text": "one"}, {"sender": "human", "text": "two"}]
    assert said(read_one(tmp_path, [{"uuid": "u", "chat_messages": messages}])) == ["one", "two"]


@pytest.mark.parametrize(("current", "expected"), [("short", "other"), ("gone", "kept")])
def test_open_webui_follows_the_current_or_else_the_longest_chain(tmp_path, current, expected):
    reply = '<details type="reasoning" done="true">hmm</details>\nAnswer.'
    nodes = {
        "a": {"role": "user", "content": "kept", "parentId": None},
        "b": {"role": "assistant", "content": reply, "parentId": "a"},
        "short": {"role": "user", "content": "other", "parentId": None},
    }
    chat = {"id": "", "messages": [], "history": {"messages": nodes, "currentId": current}}
    conversation = read_one(tmp_path, [{"id": "x", "title": "T", "chat": chat}])
    assert said(conversation) == [expected]
    assert said(conversation, "assistant") == (["Answer."] if expected == "kept" else [])


def test_lm_studio_takes_the_selected_version(tmp_path):
    def text(words):
        return [{"type": "text", "text": words}]

    steps = [
        {"type": "contentBlock", "style": {"type": "thinking"}, "content": text("hmm")},
        {"type": "contentBlock", "content": text("Answer.")},
        {"type": "debugInfoBlock", "debugInfo": "timing"},
    ]
    versions = [{"role": "user", "content": text(words)} for words in ("kept", "dropped")]
    messages = [
        {"currentlySelected": 0, "versions": versions},
        {"currentlySelected": 9, "versions": [{"role": "assistant", "steps": steps}]},
    ]
    conversation = read_one(tmp_path, {"createdAt": 1_772_366_400_000, "messages": messages})
    assert [each.text for each in conversation.messages] == ["kept", "Answer."]
    assert conversation.started_at.year == 2026


CHAT = [{"role": "system", "content": "Be brief."}, *turns("I keep bees.", "<think>x</think>Good.")]


@pytest.mark.parametrize(
    "content",
    [
        CHAT,
        [CHAT],
        jsonl(*CHAT),
        {"messages": CHAT},
        [{"messages": CHAT}],
        {"conversations": [{"messages": CHAT}]},
        jsonl({"messages": [*CHAT, {"role": "tool", "content": "42"}, {"role": "assistant"}]}),
        [
            {
                "conversations": [
                    {"from": "human", "value": "I keep bees."},
                    {"from": "gpt", "value": "Good."},
                ]
            }
        ],
    ],
)
def test_role_content_in_every_wrapping(tmp_path, content):
    conversation = read_one(tmp_path, content)
    assert [(each.role, each.text) for each in conversation.messages] == [
        ("user", "I keep bees."),
        ("assistant", "Good."),
    ]
    assert conversation.started_at is None


def test_chats_without_ids_that_open_alike_stay_apart(tmp_path):
    opening = "How do I repot a fern safely?"
    lines = jsonl(*({"messages": turns(opening, reply)} for reply in ("A", "B", "C", "B")))
    found, _ = read(write(tmp_path, lines))
    assert len({each.id for each in found}) == 3
    assert found[1].id == found[3].id


def test_row_numbers_are_not_taken_for_ids(tmp_path):
    first = read_one(tmp_path, [{"id": 1, "messages": turns("about ferns")}])
    assert first.id != read_one(tmp_path, [{"id": 1, "messages": turns("about bees")}]).id


def activity(title, time, html=None, **fields):
    reply = {"safeHtmlItem": [{"html": html}]} if html else {}
    return {
        "header": "Gemini Apps",
        "title": title,
        "time": f"2026-03-01T{time}:00Z",
        **reply,
        **fields,
    }


def test_takeout_groups_prompts_by_link_or_by_sitting(tmp_path):
    link = {"titleUrl": "https://gemini.google.com/app/f00d"}
    records = [
        activity("Prompted\xa0linked again", "20:00", **link),
        activity("Gave feedback: Good", "15:01", "<p>echo</p>"),
        activity("Consulta enviada: otra vez", "15:00", "<p>Sí</p>"),
        activity("Prompted second", "09:10"),
        activity("Prompted linked", "09:05", **link),
        activity("Prompted first", "09:00", "<p>A &amp; B</p><script>x()</script><pre>y</pre>"),
        {**activity("Searched for wax", "08:00"), "header": "Search"},
    ]
    found, _ = read(write(tmp_path, records))
    assert [said(each) for each in found] == [
        ["first", "second"],
        ["linked", "linked again"],
        ["otra vez"],
    ]
    assert said(found[0], "assistant") == ["A & B\n\n```\ny\n```"]
