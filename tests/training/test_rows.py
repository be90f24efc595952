"""What becomes a training row, and on which side of the split."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wikiwright.evaluation.metrics import kept, metric_of
from wikiwright.inference.decoding.options import PROBE
from wikiwright.inference.prompting.prompts import load_prompt, prompt_names
from wikiwright.inference.prompting.recipes import ANSWERING, load_recipe, recipe_names
from wikiwright.ledger.knowledge.forgetting import forget_conversation
from wikiwright.ledger.knowledge.secrets import add_secrets
from wikiwright.ledger.queue.jobspec import Job
from wikiwright.tasks.work import Work
from wikiwright.training.tuning.rows import is_held_back, read_rows
from wikiwright.vault.git.repository import prepare_vault


def answers(bench, prompt):
    return {" ".join(sorted(r.fields.values())): r.answer for r in read_rows(bench.conn, [prompt])}


def lines(path):
    rows = map(json.loads, path.read_text().splitlines())
    return [row for row in rows if row["source"] != "cases"]


def test_every_prompt_of_the_pipeline_is_in_one_recipe():
    users = [name for name in recipe_names() if name not in ANSWERING]
    served = [prompt for name in users for prompt in load_recipe(name).prompts]

    # The rows of `secret` would be a list of the owner's passwords.
    assert sorted(served) == [name for name in prompt_names() if name not in ("ask", "secret")]


def test_an_export_is_split_by_conversation_and_drops_the_worked_examples(bench):
    bench.run(bench.lamp_chats(20, lamps=1))

    report = bench.report("data", "memory-synthesis", bench.folder / "rows", "--prompt", "state")

    home = dict(bench.conn.execute("SELECT 'Message: ' || text, conversation_id FROM messages"))
    train, valid = (lines(bench.folder / "rows" / f"{side}.jsonl") for side in ("train", "valid"))
    sides = [
        {home[row["messages"][1]["content"].partition("\n")[0]] for row in side}
        for side in (train, valid)
    ]
    assert all(sides) and not sides[0] & sides[1]
    assert len(train) + len(valid) == report["rows"]["state"]["pipeline"] == 20
    _, asked, answered = (turn["content"] for turn in train[0]["messages"])
    assert answered == asked.partition("\n")[0].replace("Message: I own", "fact: The user owns")


def test_a_question_with_words_from_both_sides_or_from_no_conversation_is_left_out(bench):
    bench.run(bench.lamp_chats(20, lamps=1))
    messages = dict(bench.conn.execute("SELECT conversation_id, id FROM messages"))
    held = next(id for id in messages if is_held_back(id))
    mixed, orphan = [id for id in messages if not is_held_back(id)][:2]
    change = "UPDATE jobs SET message_ids = %s, conversation_id = %s WHERE conversation_id = %s"
    bench.conn.execute(change, ([messages[held]], mixed, mixed))
    bench.conn.execute(change, ([], None, orphan))

    used = {id for row in read_rows(bench.conn, ["state"]) for id in row.conversations}

    assert used == set(messages) - {mixed, orphan}


def test_only_answers_that_passed_are_kept_and_the_owner_has_the_last_word(bench):
    faithful = bench.model.rules["state"]
    bench.model.rules["state"] = lambda text: faithful(text).replace("Fan.", "Fan from 1921.")
    bench.model.rules["verify"] = lambda question: "Kettle" in question
    said = [f"I own a Brannock {thing}." for thing in ("Kettle", "Fan", "Mixer", "Oven", "Iron")]
    bench.run({f"chat{n}": [text] for n, text in enumerate(said)})
    for verdict, thing in (("promoted", "%Mixer%"), ("rejected", "%Oven%")):
        bench.conn.execute(
            "INSERT INTO reviews SELECT id, %s, 'me', now() FROM statements WHERE text LIKE %s",
            (verdict, thing),
        )

    stated = answers(bench, "state")
    checks = {r.fields["message"]: (r.answer, r.source) for r in read_rows(bench.conn, ["verify"])}

    assert [text for text in said if stated[f" {text}"]] == [said[0], said[2]]
    assert [checks[said[n]] for n in (0, 2, 3, 4)] == [
        ("Yes", "pipeline"), ("Yes", "owner"), ("No", "owner"), ("No", "pipeline"),
    ]  # fmt: skip


def test_wikify_answers_are_split_by_their_claims_and_a_rewording_must_have_landed(bench):
    bench.run(bench.lamp_chats(1, lamps=1))
    [conversation] = bench.column("SELECT id FROM conversations")
    bench.conn.execute("INSERT INTO entities (id, name) VALUES ('e', 'Lamp')")
    bench.conn.execute("INSERT INTO claims VALUES ('c', 'e', %s, 's', NULL, '{}')", [conversation])
    bench.model.rules |= {"tighten": lambda text: "Short.", "lead": lambda question: True}
    for number, state in enumerate(("landed", "proposed", "refused"), start=1000):
        bench.conn.execute(
            "INSERT INTO jobs (id, stage, key, state, claim_ids) OVERRIDING SYSTEM VALUE"
            " VALUES (%s, 'tighten', %s, 'done', '{c}')",
            (number, state),
        )
        bench.conn.execute(
            "INSERT INTO edits (id, entity_id, job_id, body, state) VALUES (%s, 'e', %s, '{}', %s)",
            (state, number, state),
        )
        job = Job(number, "tighten", state, None, {}, "e", None, False)
        work = Work(bench.pool, job, bench.model)
        work.write("tighten", text=state)
        work.weigh("lead", ("Yes", "No"), text="A lamp.", name="Lamp")

    assert answers(bench, "tighten") == {"landed": "Short.", "proposed": None, "refused": None}
    [lead] = read_rows(bench.conn, ["lead"])
    assert (lead.answer, lead.conversations) == ("Yes", {conversation})


def test_an_adapters_own_answers_are_not_learnt_from(bench):
    bench.install("lamps", "lamps", {"subjects": {}})
    bench.run(bench.lamp_chats(1, lamps=2))

    assert list(answers(bench, "subjects").values()) == [None, None]


@pytest.fixture
def teacher(tmp_path, monkeypatch):
    prepare_vault(tmp_path / "wiki")
    monkeypatch.setenv("WIKIWRIGHT_VAULT", str(tmp_path / "wiki"))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked.append(body["messages"][-1]["content"])
            said = "yes" if server.asked[-1] == PROBE.chat.question else "tin Lamp; Atlantis | Home"
            reply = json.dumps({"choices": [{"message": {"content": said}}]})
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_teacher_is_asked_once_is_checked_and_is_forgotten_with_the_conversation(bench, teacher):
    bench.run({"chat": ["I own a Tin Lamp."]})
    url = f"http://127.0.0.1:{teacher.server_port}"
    export = ["data", "memory-entity", bench.folder / "rows", "--teacher", "big", "--teacher-url"]

    bench.command(*export, url)
    report = bench.report(*export, url)

    asked = load_prompt("subjects").chat({"text": "The user owns a Tin Lamp."}).question
    assert teacher.asked.count(asked) == 1
    assert report["rows"]["subjects"]["teacher"] == 1
    assert answers(bench, "subjects") == {"The user owns a Tin Lamp.": "Tin Lamp | Home"}
    forget_conversation(bench.conn, bench.column("SELECT id FROM conversations")[0], [], [])
    assert bench.column("SELECT key FROM answers") == []


def test_a_teacher_is_sent_nothing_of_a_chat_with_a_secret_or_an_ignored_part(bench, teacher):
    bench.run({name: [f"I own a {name} Lamp."] for name in ("Tin", "Zinc", "Lead")})
    query = "SELECT conversation_id FROM messages WHERE text LIKE %s"
    [(zinc,)], [(lead,)] = (bench.conn.execute(query, [text]) for text in ("%Zinc%", "%Lead%"))
    add_secrets(bench.conn, zinc, ["4471"])
    bench.conn.execute("UPDATE chunks SET ignored = true WHERE conversation_id = %s", [lead])

    asking = ["--teacher", "big", "--teacher-url", f"http://127.0.0.1:{teacher.server_port}"]
    bench.command("data", "memory-entity", bench.folder / "rows", *asking)

    assert {name for name in ("Tin", "Zinc", "Lead") if name in str(teacher.asked)} == {"Tin"}


def test_a_shipped_recipe_exports_no_chat_and_so_no_secret(bench):
    bench.run(bench.lamp_chats(1))

    refusal = bench.command("data", "keeper", bench.folder / "rows", status=1)

    assert "no chats" in refusal.output and not (bench.folder / "rows").exists()


def test_an_export_overwrites_no_other_folder(bench):
    (bench.folder / "train.jsonl").write_text("mine")

    refusal = bench.command("data", "memory-entity", bench.folder, status=1)

    assert "holds other files" in refusal.output
    assert (bench.folder / "train.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("prompt", "answer", "expected"),
    [
        ("state", "Sure!\nFact: The user has a kiln", "fact: The user has a kiln."),
        ("state", "I paid £40 for the kiln.", None),
        ("subjects", "Brompton; kiln | pottery", "none | Pottery"),
        ("file", "kiln.", "Kiln"),
        ("file", "Ovens", None),
        ("field", '"£40".', "£40"),
        ("field", "£50", None),
        ("about", "Sorry, I can't.", None),
        ("shelve", "../../outside", None),
        ("type", "A kitchen appliance", "appliance"),
        ("type", "vehicle", None),
    ],
)
def test_an_answer_counts_as_its_stage_would_keep_it(prompt, answer, expected):
    text = "I paid £40 for the kiln."
    fields = {"text": text, "message": text, "types": "person, appliance", "choices": "Kiln; Art"}

    assert kept(prompt, fields, answer) == expected


def test_metrics():
    always_yes = [("Yes", "Yes")] * 9 + [("Yes", "No")]
    names = [
        ("Omar (cousin); the Panda | Cars", "panda | Family"),
        ("none", "none"),
        (None, "Omar"),
    ]

    assert metric_of("verify").score(always_yes) == 0.5
    assert metric_of("verify").score(always_yes[:9]) is None
    assert metric_of("subjects").score(names) == pytest.approx((2 / 3 + 1 + 0) / 3)
