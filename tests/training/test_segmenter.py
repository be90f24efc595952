"""An adapter that reads `[sender] (uuid) text` lines and answers with JSON chunks."""

import json

import pytest

from tests.scripted_model import ScriptedModel
from tests.training import stand_in
from tests.training.stand_in import LINE
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.knowledge.chunks import StoredMessage
from wikiwright.stages.segmenter import find_topics

SYSTEM = 'Answer as {"chunks": [{"label": "..."}]}.'
PROMPTS = {"chunks": {"system": SYSTEM, "question": "Split this:\n{messages}"}}
NEW_TOPIC = "Now, unrelated: how do bees make honey?"
MESSAGES = [StoredMessage(f"m{n}", 10 + n, "user", None, "Hello.", None) for n in range(4)]


def chat(length, *changes):
    return [NEW_TOPIC if n in changes else f"Turn {n} is on kilns." for n in range(length)]


def chunks(bench):
    query = "SELECT first_position, end_position, label FROM chunks ORDER BY 1"
    return bench.conn.execute(query).fetchall()


def set_chunking_rule(bench):
    """Without a rule or an ignored topic, no model is asked where a topic changes."""
    bench.conn.execute("INSERT INTO meta_pages VALUES ('Chunking', '- Cut at a new hobby.')")


class Answering:
    """Answers with chunks between the messages of these numbers."""

    def __init__(self, *spans, label="A topic"):
        self.spans, self.label = spans, label

    def write(self, prompt, /, **fields):
        ids = [uuid for _, uuid, _ in LINE.findall(fields["messages"])] + ["invented"]
        chunks = [
            {"start_message_uuid": ids[start], "end_message_uuid": ids[end], "label": self.label}
            for start, end in self.spans
        ]
        return json.dumps({"chunks": chunks})


def test_it_cuts_and_labels_a_long_chat_window_by_window(bench):
    bench.install("cutter", "segmenter", PROMPTS)

    bench.run({"chat": chat(28, 10, 20)})

    assert chunks(bench) == [
        (0, 10, "About kilns"),
        (10, 20, "About honey?"),
        (20, 28, "About honey?"),
    ]
    _, first, second = bench.model.adapted
    assert first.system == SYSTEM and first.question.startswith("Split this:\n[human] (")
    assert [sender for sender, _, _ in LINE.findall(second.question)][:2] == ["assistant", "human"]
    assert "segment" not in {prompt for prompt, _ in bench.model.asked}


def test_a_worker_without_it_asks_pair_by_pair(bench):
    bench.install("cutter", "segmenter", PROMPTS)

    set_chunking_rule(bench)
    model = ScriptedModel("base")
    model.rules["segment"] = lambda question: "B: Now" not in question

    bench.run({"chat": chat(28, 10, 20)}, model)

    assert chunks(bench) == [(0, 10, None), (10, 20, None), (20, 28, None)]


def test_a_bad_answer_fails_its_job_and_loses_no_message(bench, monkeypatch):
    monkeypatch.setitem(stand_in.SKILLS, "segmenter", lambda question: '{"chunks": [')
    bench.install("cutter", "segmenter", PROMPTS)

    bench.run({"chat": ["I own a Brannock Kettle.", "Good."]})

    assert bench.column("SELECT stage FROM jobs WHERE state = 'failed'") == ["segment"]
    assert bench.column("SELECT text FROM statements") == ["The user owns a Brannock Kettle."]


def test_it_is_scored_on_the_pairs_that_the_base_judges(bench):
    teacher = ScriptedModel("big")
    set_chunking_rule(bench)
    teacher.rules["segment"] = lambda question: "B: Now" not in question
    turns = ["Clay kiln {} heats slowly.", "Yes.", "Glazes crack under cold draughts {}0.", "Oh."]
    turns += ["Now explain bees making honey {}00.", "Sure."]
    bench.run({f"chat{n}": [turn.format(n + 1) for turn in turns] for n in range(30)}, teacher)
    bench.command("add", bench.adapter_folder("cutter", "segmenter", PROMPTS))

    report = bench.report("eval", "cutter", "--engine", "tests.training.stand_in:Adaptable")

    assert [(s["prompt"], s["base"], s["adapted"]) for s in report["scores"]] == [
        ("chunks", 0.5, 1)
    ]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Answering(), "not JSON"),
        (Answering((0, 4)), "not shown"),
        (Answering((0, 2), (2, 3)), "overlap"),
        (Answering((2, 3), (0, 1)), "out of order"),
        (Answering((3, 0)), "out of order"),
        (Answering((0, 3), label=" "), "no label"),
    ],
)
def test_answers_are_validated(model, cause):
    with pytest.raises(BadAnswerError, match=cause):
        find_topics(model, MESSAGES, "human")


def test_skipped_messages_join_a_neighbour_and_a_long_label_is_cut():
    found = find_topics(Answering((1, 1), (3, 3), label="word " * 30), MESSAGES, "human")

    assert found == dict.fromkeys((10, 13), " ".join(["word"] * 10))
