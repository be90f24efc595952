"""Signals for the owner, loose ends, and the hub's schedule."""

import shlex

import pytest

from tests.vault.builders import add, column, edit
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.settings import Settings
from wikiwright.stages.signals import may_be_one
from wikiwright.vault.record.edits import Describe
from wikiwright.vault.why import find_record
from wikiwright.workers.committer.curation import ForgetThing, Merge
from wikiwright.workers.committer.upkeep import Settle
from wikiwright.workers.hub.passes import Schedule

TOPIC = Describe(type="topic", kind="domain")
THING = Describe(type="tool")


def talk(desk):
    return "".join(path.read_text() for path in (desk.root / "Talk").glob("*.talk.md"))


def two_pages(desk):
    desk.land(
        edit("Sea shanty", THING, add("a", "The user sings a sea shanty.")),
        edit("Sea shanties", THING, add("b", "The user collects sea shanties.")),
        edit("Sea glass", THING, add("c", "The user likes a sea shanty about sea glass.")),
        edit("Shanty", THING, add("d", "The user hums a shanty.")),
    )
    desk.model.rules["same"] = lambda question: True
    desk.wikify()


def test_a_merge_signal_goes_once_the_pages_are_merged(desk):
    two_pages(desk)
    assert "wikiwright merge 'Sea shanties' 'Sea shanty'" in talk(desk)
    assert "glass" not in talk(desk)

    for source in ("Sea shanties", "Shanty"):
        desk.ask(Merge(source=source, target="Sea shanty"))

    assert talk(desk) == ""


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "titles",
    [("Kettles", "Kettle"), ("Benches", "Bench"), ("Ponies", "Pony"), ("DIY", "Do it yourself")],
)
def test_a_plural_or_initials_are_signalled_whichever_page_came_first(desk, titles, order):
    for title in titles[::order]:
        desk.land(edit(title, TOPIC, add(title.split()[0], f"The user likes {title}.")))
        desk.wikify()

    assert shlex.join(["wikiwright", "merge", *titles]) in talk(desk)


def test_two_models_of_one_line_are_not_one_thing():
    assert not may_be_one("Brannock K2", "Brannock K3")


def test_forgetting_reaches_the_talk_pages(desk):
    two_pages(desk)
    desk.ask(ForgetThing(entity="Sea shanties", names=("Sea shanties",)))
    assert "shanties" not in desk.everything().casefold()


def test_a_contradiction_is_settled_by_keeping_one_statement(desk):
    desk.land(
        edit(
            "Ana",
            Describe(type="person", kind="person"),
            add("a", "Ana lives in Leeds.", when=None, chat="c1", subject="Ana"),
            add("b", "Ana lives in York.", when=None, chat="c2", subject="Ana"),
        )
    )
    desk.model.rules["reconcile"] = lambda question: "outdated"
    desk.wikify()
    [signal] = find_record(desk.root, "Ana").signals
    assert f"2. Ana lives in York. [[sources/{desk.source('c2').stem}|source]]" in talk(desk)
    assert f"wikiwright talk keep {signal.id} 2" in talk(desk)
    with (desk.root / "Talk" / "Ana.talk.md").open("a") as page:
        page.write("Ask her.\n")

    desk.ask(Settle(entity="Ana", signal=signal.id, keep=2))
    desk.wikify()

    assert "- Formerly: Ana lives in Leeds." in desk.page("Ana")
    assert talk(desk) == "Ask her.\n"


def test_orphans_and_dead_links_are_reported(desk):
    desk.land(
        edit("Chess", TOPIC, add("a", "The user prefers Chess to Go.")),
        edit("Go", TOPIC, add("b", "The user is learning Go.")),
    )
    desk.path("Notes").write_text("See [[Shogi]] and [[Chunking]].\n")

    report = desk.wikify()

    assert (report.orphans, report.dead_links) == (["Notes"], [["Notes", "Shogi"]])
    assert "[[Notes]] links to Shogi" in (desk.root / "Talk/Orphans_and_dead_links.md").read_text()


def test_the_schedule_waits_for_imports_and_queues_behind_them(desk):
    desk.land(edit("Brannock", add("a", "The user likes the Brannock.", subject="Brannock")))
    add_jobs(desk.conn, [NewJob("type", "an import's", None, {"claim": "none"})])
    schedule = Schedule(Settings(wikify_minutes=1e-9))

    def tick(times):
        for _ in range(times):
            schedule.tick(desk.conn)
            desk.settle()

    tick(2)
    assert column(desk.conn, "SELECT stage FROM jobs") == ["type"]
    desk.work()
    tick(2)
    assert column(desk.conn, "SELECT import_id FROM jobs WHERE stage = 'type' AND id > 1") == [0]
    for _ in range(3):
        desk.work()
        tick(2)
    assert "type: appliance" in desk.page("Brannock")
    assert column(desk.conn, "SELECT entity_id FROM untidy") == []
    assert not Schedule(Settings(wikify_minutes=0)).is_due


def test_an_idle_hub_starts_a_pass_once_the_changes_have_come_to_rest(desk):
    schedule = Schedule(Settings(), rest_seconds=0)
    for name in ("Brannock", "Fenwick"):
        desk.land(edit(name, add(name, f"The user likes the {name}.", subject=name)))
        schedule.tick(desk.conn)
    assert column(desk.conn, "SELECT id FROM requests") == []

    schedule.tick(desk.conn)
    desk.settle()

    assert column(desk.conn, "SELECT count(*) FROM jobs WHERE stage = 'type'") == [2]
