"""Adding, measuring and choosing adapters, and what a worker then does."""

import pytest

from tests.scripted_model import ScriptedModel
from tests.training.stand_in import Adaptable
from tests.workers.rig import Rig
from wikiwright.errors import EngineUnavailableError, WikiwrightError
from wikiwright.inference.prompting.adapter_prompts import Wording
from wikiwright.inference.weights.identity import weights_id
from wikiwright.ledger.knowledge import adapters
from wikiwright.ledger.roles import WORKER_ROLE, admit_workers
from wikiwright.tasks.serving import AdapterShelf, cached_folder
from wikiwright.training.tuning.folders import read_adapter
from wikiwright.training.tuning.rows import read_rows

SUBJECTS = {"subjects": {"system": "Names."}}
HALFWAY = "tests.training.stand_in:Halfway"
LAMP = {"chat": ["I own a Tin Lamp."]}


def names(bench):
    return bench.column("SELECT surface FROM chunk_entities ORDER BY start")


def test_use_takes_only_a_measured_adapter_that_is_no_worse_and_fits_the_model(bench):
    teacher = ScriptedModel("big")
    teacher.rules["subjects"] = lambda text: (
        " ".join(text.partition(".")[0].split()[-2:]) + " | Home"
    )
    bench.run(bench.lamp_chats(48, lamps=2), teacher)
    for skill in ("lamps", "blind"):
        bench.command("add", bench.adapter_folder(skill, skill, SUBJECTS))
    use = ["use", "--model", "base"]
    assert "not been measured" in bench.command(*use, "lamps", status=1).output

    [better] = bench.report("eval", "lamps", "--engine", HALFWAY)["scores"]
    [worse] = bench.report("eval", "blind", "--engine", HALFWAY)["scores"]

    assert 0 == worse["adapted"] < worse["base"] == better["base"] < better["adapted"] == 1
    assert better["questions"] < 48 and better["own_references"] == 0
    assert {row.model for row in read_rows(bench.conn, ["subjects"])} == {"big"}
    assert "worse than its base" in bench.command(*use, "blind", status=1).output
    assert "made for base" in bench.command("use", "lamps", "--model", "other", status=1).output
    assert adapters.read_uses(bench.conn) == []
    bench.command(*use, "blind", "--force")
    bench.command(*use, "lamps")
    listed = {a["name"]: a["prompts"]["subjects"] for a in bench.report("list")["adapters"]}
    assert (listed["lamps"]["in_use"], listed["blind"]["in_use"]) == (["base"], [])
    assert "1.000 adapter" in bench.command("list").output


def test_a_real_worker_fetches_the_adapter_and_answers_with_it(bench, database_url, redis_url):
    checksum = bench.install("lamps", "lamps", SUBJECTS)
    urls = {"database_url": database_url, "redis_url": redis_url}
    engine = {"engine": "tests.training.stand_in:Adaptable", "model": "base"}

    with Rig(bench.folder / "rig", lease_seconds=30, **urls, **engine) as rig:
        rig.command("run", bench.chats(LAMP))

    assert [text for _, _, text in rig.claims()] == ["The user owns a Tin Lamp."]
    assert bench.column("SELECT prompt FROM answers WHERE adapter = %s", checksum) == ["subjects"]
    assert (cached_folder(rig.home, checksum) / "adapters.safetensors").exists()


def test_answers_and_thresholds_are_kept_apart_and_stop_brings_the_base_back(bench):
    said = ["The Brannock Kettle is blue."]
    bench.run({"first": said})
    checksum = bench.install("triage", "triage", {"triage": {}})
    bench.run({"second": [*said, "Good."]})
    bench.command("stop", "triage")
    bench.run({"third": [*said, "Fine."]})

    assert bench.column("SELECT count(*) FROM statements") == [2]
    assert sorted(bench.column("SELECT adapter FROM answers WHERE prompt = 'triage'")) == [
        "", checksum,
    ]  # fmt: skip
    assert checksum in bench.column("SELECT adapter FROM thresholds")
    assert all(chat.examples == () for chat in bench.model.adapted)
    bench.command("remove", "triage")
    assert bench.column("SELECT adapter FROM answers UNION SELECT adapter FROM thresholds") == [""]
    assert not cached_folder(bench.home, checksum).exists()


@pytest.mark.parametrize("model", [ScriptedModel("base"), Adaptable("other")])
def test_a_worker_with_another_engine_or_model_uses_its_base(bench, model):
    bench.install("one", "lamps", SUBJECTS)

    bench.run(LAMP, model)

    assert names(bench) == ["Tin Lamp", "Personal life"]
    assert bench.column("SELECT id FROM jobs WHERE state = 'failed'") == []


def test_a_worker_that_cannot_load_an_adapter_answers_nothing_until_it_is_stopped(bench):
    bench.install("one", "broken", SUBJECTS)
    shelf = AdapterShelf(bench.pool, bench.model, bench.home)

    with pytest.raises(EngineUnavailableError, match="can't serve the adapter one"):
        shelf.in_use()
    with pytest.raises(WikiwrightError, match=r"refused.*adapter stop one"):
        shelf.check(bench.conn)
    bench.command("stop", "one")

    shelf.check(bench.conn)
    assert shelf.in_use() == {}


def test_an_adapter_follows_its_weights_and_not_their_name(bench):
    (base := bench.folder / "base").mkdir()
    (base / "model.safetensors").write_bytes(b"first")
    bench.command("add", bench.adapter_folder("one", "lamps", SUBJECTS, base=str(base)))
    bench.command("use", "one", "--force", "--model", base)

    def served(name):
        model = Adaptable(name)
        model.weights = weights_id(base)
        return list(AdapterShelf(bench.pool, model, bench.home).in_use())

    assert served(str(base)) == served("a copy") == ["subjects"]
    (base / "model.safetensors").write_bytes(b"second")
    with pytest.raises(EngineUnavailableError, match="made for other weights"):
        served(str(base))


def test_answers_and_thresholds_follow_the_weights_and_not_their_name(bench):
    for number, (name, weights) in enumerate([("a", "one"), ("b", "one"), ("a", "two")]):
        model = Adaptable(name)
        model.weights = weights
        bench.run({f"chat{number}": ["The Brannock Kettle is blue.", "Good" + "." * number]}, model)

    triaged = "SELECT model FROM answers WHERE prompt = 'triage' ORDER BY 1"
    assert bench.column(triaged) == ["one", "two"]
    assert set(bench.column("SELECT model FROM thresholds")) == {"one", "two"}


def test_a_stored_adapter_outlives_a_prompt_and_serves_its_others(bench):
    files, _ = read_adapter(bench.adapter_folder("old", "lamps", {}))
    prompts = {"lookup": Wording(system="A subject?"), "same": Wording().spelled_out("same")}
    stored = adapters.add_adapter(bench.conn, "old", "base", prompts, files, None)
    use = ["use", "old", "--model", "base"]

    assert "not been measured on same." in bench.command(*use, status=1).output
    assert "its prompts: same." in bench.command(*use, "--prompt", "lookup", status=1).output
    adapters.start_using(bench.conn, stored.checksum, "base", prompts)
    assert list(AdapterShelf(bench.pool, bench.model, bench.home).in_use()) == ["same"]
    assert "lookup" in bench.report("list")["adapters"][0]["prompts"]
    bench.command("stop", "old")
    assert adapters.read_uses(bench.conn) == []


def test_an_unknown_prompt_gets_an_error_that_lists_the_known(bench):
    folder = bench.adapter_folder("old", "lamps", {"extract": {"system": "Names."}, "same": {}})

    added = bench.command("add", folder, status=1).output
    rows = bench.command(
        "data", "memory-entity", bench.folder / "r", "--prompt", "lookup", status=1
    )

    assert "no prompt called 'extract'" in added and "subjects" in added
    assert "'lookup' is not among its prompts: subjects, about" in rows.output


def test_a_damaged_copy_is_fetched_again_and_a_damaged_original_is_not_used(bench):
    checksum = bench.install("lamps", "lamps", SUBJECTS, size=5_000_000)
    copy = cached_folder(bench.home, checksum) / "adapters.safetensors"

    def served():
        return list(AdapterShelf(bench.pool, bench.model, bench.home).in_use())

    assert served() == ["subjects"]
    copy.write_bytes(b"damaged")
    assert served() == ["subjects"]
    assert copy.read_bytes() == (bench.folder / "lamps" / "adapters.safetensors").read_bytes()
    copy.unlink()
    bench.conn.execute("UPDATE adapters SET weights = 'damaged'")
    with pytest.raises(EngineUnavailableError, match="match their checksum"):
        served()


def test_a_joined_worker_may_read_adapters_and_not_choose_them(bench):
    checksum = bench.install("lamps", "lamps", SUBJECTS)
    may_write = "SELECT has_table_privilege(%s, 'INSERT, UPDATE, DELETE')"

    with bench.conn.transaction(force_rollback=True):
        admit_workers(bench.conn, "secret")
        bench.conn.execute(f"SET LOCAL ROLE {WORKER_ROLE}")
        assert adapters.read_uses(bench.conn) and adapters.read_files(bench.conn, checksum)
        assert [bench.column(may_write, t) for t in ("adapters", "adapter_uses")] == [[False]] * 2


@pytest.mark.parametrize(
    ("prompts", "config", "cause"),
    [
        (SUBJECTS, {"fine_tune_type": "full"}, "fine_tune_type"),
        ({"summary": {}}, {}, "no prompt called 'summary'"),
        ({"subjects": {"question": "{words}"}}, {}, "must hold {text}"),
        ({"subjects": {"question": "{text.__class__}"}}, {}, "must hold {text}"),
        ({"subjects": {"examples": [{"text": "x"}]}}, {}, "needs the keys text, answer"),
        ({"subjects": {"sytsem": "x"}}, {}, "sytsem"),
    ],
)
def test_add_names_what_is_wrong(bench, prompts, config, cause):
    folder = bench.adapter_folder("odd", "lamps", prompts, **config)

    assert cause in bench.command("add", folder, status=1).output
    assert adapters.list_adapters(bench.conn) == []


def test_add_takes_windows_text_and_refuses_cut_weights_and_a_taken_name(bench):
    folder = bench.adapter_folder("one", "lamps", SUBJECTS)
    (folder / "prompts.yaml").write_text("prompts:\n  subjects: {}\n", "utf-8-sig", newline="\r\n")
    bench.command("add", folder)
    other = bench.adapter_folder("two", "blind", SUBJECTS)

    assert "as one" in bench.command("add", folder, "--name", "again", status=1).output
    assert "called one already" in bench.command("add", other, "--name", "one", status=1).output
    weights = other / "adapters.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    assert "cut short" in bench.command("add", other, status=1).output
