"""A hub and its workers, on one machine."""

import json
import re
import signal
import socket
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from tests.inference.llama_cpp import is_answering
from tests.workers.rig import POPULAR, made_up_name, wait_for, write_chats
from wikiwright.ledger.queue.dispatch import dispatcher_is_running
from wikiwright.servers.daemon import is_running
from wikiwright.tasks.pipeline import STEPS

pytestmark = pytest.mark.slow


WORKERS = "SELECT count(*) FROM workers"


def flower_client(rig):
    password = (rig.home / "flower-password").read_text()
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{rig.settings['flower_port']}",
        auth=("wikiwright", password),
        trust_env=False,
    )

    def answers():
        try:
            return client.get("/healthcheck").is_success
        except httpx.TransportError:
            return False

    wait_for(answers)
    return closing(client)


def test_flower_shows_busy_workers_and_failures_but_no_transcript(rig, database_url, redis_url):
    rig.settings |= {"database_url": database_url, "redis_url": redis_url, "max_attempts": 2}
    rig.start_hub()
    assert "already running" in rig.command("hub", status=1).stderr
    rig.start("worker")
    rig.switch("crash", f"{made_up_name(0)} Lamp")
    rig.switch("hold", "on")
    with flower_client(rig) as flower:
        for path in ("/", "/api/tasks", "/metrics"):
            assert flower.get(path, auth=None).status_code == 401
        assert "flower_" in flower.get("/metrics").text
        rig.command("enqueue", write_chats(rig.folder / "chats.jsonl", range(2)))
        wait_for(lambda: any(rig.control.glob("holding-*")))
        wait_for(lambda: True in flower.get("/api/workers?status=1").json().values())

        # A slow call outlives several leases, and stays where it is.
        began = rig.value("SELECT now()")
        wait_for(lambda: rig.value("SELECT now() - %s > interval '6 seconds'", began))
        rig.switch("hold", None)
        rig.wait_until_idle()
        assert rig.value("SELECT sum(losses) FROM jobs") == 0

        wait_for(lambda: flower.get("/api/tasks?state=FAILURE").json())
        tasks = flower.get("/api/tasks").json().values()
        inspected = wait_for(
            lambda: "broker_url" in (page := flower.get("/api/workers?refresh=1").text) and page
        )
    assert urlsplit(redis_url).password not in inspected
    assert {task["name"] for task in tasks} - {None} <= {f"wikiwright.{stage}" for stage in STEPS}
    assert any("ValueError at" in (task["exception"] or "") for task in tasks)
    shown = json.dumps(list(tasks)) + "".join(log.read_text() for log in rig.control.glob("*.log"))
    assert "Lamp" not in shown and POPULAR not in shown


def test_the_hub_prints_a_link_that_no_other_account_can_find(rig):
    hub = rig.start_hub()
    link, token = re.findall(r"(http\S+)\?token=(\w+)", hub.log.read_text())[0]

    wait_for(lambda: is_answering(f"{link}?token={token}"))

    assert httpx.get(link, trust_env=False).status_code == 401
    assert rig.command("hub", "--show-link").stdout == f"{link}?token={token}\n"
    assert hub.log.stat().st_mode & 0o077 == 0
    shown = [rig.command("status", "--json").stdout]
    shown += [log.read_text() for log in rig.home.glob("*/*.log")]
    shown += [word for child in psutil.Process(hub.pid).children() for word in child.cmdline()]
    assert token not in "".join(shown)


def test_flower_takes_a_free_port_if_another_program_has_its_own(rig):
    with socket.create_server(("127.0.0.1", taken := rig.settings["flower_port"])):
        printed = rig.start_hub().log.read_text()
        link, token = re.findall(r"(http\S+)/home\?token=(\w+)", printed)[0]
        port = rig.settings["flower_port"] = int(re.findall(r"Flower: +\S+:(\d+)", printed)[0])

        assert port != taken and f"Another program has its usual port, {taken}." in printed
        with flower_client(rig) as flower:
            assert flower.get("/api/tasks").is_success
        wait_for(lambda: is_answering(f"{link}/home?token={token}"))
        signed = {"Authorization": f"Bearer {token}"}
        assert f":{port}/" in httpx.get(f"{link}/flower", headers=signed, trust_env=False).text


def test_no_link_leads_to_a_port_that_another_program_holds(rig):
    with socket.create_server(("127.0.0.1", rig.settings["web_port"])):
        printed = rig.start_hub().log.read_text()

    assert "WIKIWRIGHT_WEB_PORT" in printed and "token" not in printed
    assert "No hub serves" in rig.command("hub", "--show-link", status=1).stderr


def test_pinned_workers_share_the_stages_and_a_pause_holds_them(rig, four_chats_claims):
    hub = rig.start_hub()
    pinned = "verify"
    others = [stage for stage in STEPS if stage != pinned]
    rest = [argument for stage in others for argument in ("--stage", stage)]
    rig.start("worker", "--model", "special", "--stage", pinned)
    for _ in range(2):
        rig.start("worker", "--model", "plain", *rest)
    rig.command("pause")
    rig.enqueue(range(4))
    wait_for(lambda: rig.value(WORKERS) == 3)
    wait_for(lambda: rig.ask(dispatcher_is_running))
    status = rig.report("status")
    assert status["paused"] and status["hub_running"] and status["jobs"]["pending"] == 4
    assert "Cancelled 4 jobs" in rig.command("cancel").stdout

    rig.command("resume", "--cancelled")
    rig.wait_until_idle()

    assert rig.claims() == four_chats_claims
    assert rig.value("SELECT array_agg(DISTINCT stage) FROM jobs WHERE model = 'special'") == [
        pinned
    ]
    assert rig.value("SELECT bool_and(model = 'special') FROM jobs WHERE stage = %s", pinned)
    family = psutil.Process(hub.pid).children(recursive=True)
    listening = {
        connection.laddr.ip
        for process in psutil.Process(hub.pid).children()
        if process.uids().real == psutil.Process().uids().real
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {"127.0.0.1"}
    hub.send_signal(signal.SIGTERM)
    assert hub.wait() == 0
    assert [process for process in family if is_running(process)] == []


def test_two_workers_that_meet_one_thing_under_two_spellings_make_one_article(
    rig, database_url, redis_url
):
    rig.settings |= {"database_url": database_url, "redis_url": redis_url, "threads": 1}
    rig.start_hub()
    for _ in range(2):
        rig.start("worker")
    wait_for(lambda: rig.value(WORKERS) == 2)
    rig.switch("latency", 0.005)
    spellings = ["Quillon Press", "QuillonPress", "Quillon-Press", "Quillon Press"]
    chats = [
        {
            "messages": [
                {"role": "user", "content": f"I use the {name} for {made_up_name(n).lower()}."}
            ]
        }
        for n, name in enumerate(spellings)
    ]
    (rig.folder / "chats.jsonl").write_text("\n".join(map(json.dumps, chats)))

    rig.command("enqueue", rig.folder / "chats.jsonl")
    rig.wait_until_idle()

    assert rig.value("SELECT count(DISTINCT worker) FROM jobs") == 2
    assert len(list((rig.vault / "articles").glob("Quillon*.md"))) == 1
    assert len(rig.claims()) == len(spellings)
