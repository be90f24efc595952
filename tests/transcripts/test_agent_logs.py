import pytest
import zstandard

from tests.transcripts.samples import jsonl, read, read_one, said, write
from wikiwright.transcripts.forks import without_repeats


def entry(uuid, parent, content, kind="user", **fields):
    message = {"id": fields.pop("reply", None), "content": content}
    return {
        "type": kind,
        "uuid": uuid,
        "parentUuid": parent,
        "sessionId": "s",
        "message": message,
        **fields,
    }


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ([{"type": "tool_result", "content": "output"}], {}),
        ("a prompt for a subagent", {"isSidechain": True}),
        ("an expanded command", {"isMeta": True}),
        ("a summary", {"isCompactSummary": True}),
        ("done", {"origin": {"kind": "task-notification"}}),
        ("tick", {"promptSource": "system"}),
        ("<local-command-stdout>ok</local-command-stdout>", {}),
        ("[Request interrupted by user]", {}),
        ("<system-reminder>rules</system-reminder>", {}),
        ("<command-name>/clear</command-name><command-args></command-args>", {}),
    ],
)
def test_claude_code_machine_text_is_not_the_users(tmp_path, content, fields):
    log = jsonl(entry("a", None, "mine"), entry("b", "a", content, **fields))
    assert said(read_one(tmp_path, log)) == ["mine"]


def test_claude_code_across_rewind_compaction_and_a_lost_line(tmp_path):
    log = jsonl(
        {"type": "ai-title", "aiTitle": "Guessed"},
        entry("a", None, "<ide_selection>code</ide_selection>start"),
        entry("b", "a", "rewound"),
        entry("c", "a", "Part one.", "assistant", reply="r"),
        entry("d", "c", "Part two.", "assistant", reply="r"),
        {"type": "queue-operation", "content": "mid-turn"},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "mid-turn"}},
        {"type": "system", "uuid": "e", "parentUuid": None, "logicalParentUuid": "d"},
        entry("f", "e", "<command-name>/plan</command-name><command-args>a port</command-args>"),
        entry("g", "lost", "end"),
        entry("a", None, "start"),
        {"type": "custom-title", "customTitle": "Chosen"},
    )
    conversation = read_one(tmp_path, log)
    assert said(conversation) == ["start", "mid-turn", "a port", "end"]
    assert said(conversation, "assistant") == ["Part one.\n\nPart two."]
    assert conversation.title == "Chosen"


def test_claude_code_fork_adds_only_its_own_messages(tmp_path):
    shared = entry("1" * 32, None, "shared")
    write(tmp_path, jsonl(shared), "a.jsonl")
    write(tmp_path, jsonl(shared, entry("2" * 32, "1" * 32, "own", sessionId="fork")), "b.jsonl")
    write(tmp_path, jsonl(entry("3", None, "task", isSidechain=True)), "subagents/agent-1.jsonl")
    found, skips = read(tmp_path)
    assert [said(each) for each in without_repeats(found)] == [["shared"], ["own"]]
    assert "subagent" in skips


def codex(kind, **payload):
    return {"timestamp": "2026-03-01T12:00:00Z", "type": kind, "payload": payload}


def model_input(text, role="user"):
    return codex(
        "response_item", type="message", role=role, content=[{"type": "input_text", "text": text}]
    )


def typed(text):
    item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
    return [
        model_input(text),
        codex("event_msg", type="user_message", message=text),
        codex("event_msg", type="item_completed", item=item),
    ]


def test_codex_reads_each_message_once_and_honours_rollbacks(tmp_path):
    log = jsonl(
        codex("session_meta", id="s"),
        model_input("rules", role="developer"),
        model_input("<environment_context>cwd</environment_context>"),
        model_input("an injection of a kind not yet known"),
        *typed("# Context\n## My request for Codex:\ngo on"),
        codex("event_msg", type="agent_message", message="Done."),
        model_input("Done.", role="assistant"),
        *typed("go on"),
        *typed("undone"),
        model_input("Undone too.", role="assistant"),
        codex("event_msg", type="thread_rolled_back", num_turns=1),
        codex("compacted", replacement_history=[{"role": "user", "content": "go on"}]),
    )
    conversation = read_one(tmp_path, zstandard.compress(log.encode()), "rollout.jsonl.zst")
    assert [each.text for each in conversation.messages] == ["go on", "Done.", "go on"]


def test_codex_early_rollouts_have_no_envelope(tmp_path):
    log = jsonl(
        {"id": "early", "timestamp": "2025-06-01T00:00:00Z"},
        {"record_type": "state"},
        model_input("# AGENTS.md says")["payload"],
        model_input("mine")["payload"],
    )
    conversation = read_one(tmp_path, log)
    assert (conversation.external_id, said(conversation)) == ("early", ["mine"])


def test_codex_forks_and_subagents(tmp_path):
    parent = codex("session_meta", id="aaa")
    write(tmp_path, jsonl(parent, *typed("shared")), "rollout-aaa.jsonl")
    header = codex("session_meta", id="bbb", forked_from_id="aaa")
    write(tmp_path, jsonl(parent, header, *typed("shared"), *typed("own")), "rollout-bbb.jsonl")
    header = codex("session_meta", id="ccc", source={"subagent": "review"})
    write(tmp_path, jsonl(header, *typed("task")), "rollout-ccc.jsonl")
    found = list(without_repeats(read(tmp_path)[0]))
    assert [(each.external_id, said(each)) for each in found] == [
        ("aaa", ["shared"]),
        ("bbb", ["own"]),
    ]


def test_pi_walks_through_every_kind_of_entry(tmp_path):
    def message(key, parent, role, content):
        body = {"role": role, "content": content}
        return {"type": "message", "id": key, "parentId": parent, "message": body}

    log = jsonl(
        {"type": "session", "id": "s", "version": 3},
        message("a", None, "user", '<skill name="x">steps</skill>\nstart'),
        message("b", "a", "user", "abandoned"),
        {"type": "compaction", "id": "c", "parentId": "a", "summary": "summary"},
        message("d", "c", "toolResult", "output"),
        message("e", "d", "user", [{"type": "text", "text": "end"}]),
        {"type": "session_info", "id": "f", "parentId": "e", "name": "Named"},
    )
    conversation = read_one(tmp_path, log)
    assert (conversation.title, said(conversation)) == ("Named", ["start", "end"])


def test_gemini_cli_applies_replacements_and_rewinds(tmp_path):
    def user(key, content, **fields):
        return {"id": key, "type": "user", "content": content, **fields}

    log = jsonl(
        {"sessionId": "s", "projectHash": "p"},
        user("x", "replaced with the list"),
        {"$set": {"messages": [user("a", "draft")]}},
        user("a", "read it\n--- Content from referenced files ---\nfile"),
        user("b", "/model"),
        user("c", "rewound"),
        user("d", "rewound too"),
        {"$rewindTo": "c"},
        {"id": "e", "type": "info", "content": "notice"},
        user("f", "expanded", displayContent=[{"text": "/etc/hosts is wrong"}]),
    )
    assert said(read_one(tmp_path, log)) == ["read it", "/etc/hosts is wrong"]


def test_claude_code_without_links_or_with_a_late_hook_loses_nothing(tmp_path):
    unlinked = jsonl(entry("a", None, "one"), entry("b", None, "two"))
    hook = {"type": "progress", "uuid": "c", "parentUuid": "a"}
    for log in (unlinked, jsonl(entry("a", None, "one"), entry("b", "a", "two"), hook)):
        assert said(read_one(tmp_path, log)) == ["one", "two"]
