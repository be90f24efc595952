"""A hub that is open to other machines. Here it listens on loopback alone."""

import psutil
import psycopg
import pytest
import redis

from tests.workers.rig import Rig
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import connect
from wikiwright.servers.admission import read_invitation
from wikiwright.servers.broker import connect_broker
from wikiwright.servers.certificate import ensure_certificate
from wikiwright.servers.invitation import Invitation
from wikiwright.tasks.app import create_app

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("hub")) as rig:
        rig.start_hub("--listen", "127.0.0.1", "--host-name", "localhost")
        yield rig


@pytest.fixture
def urls(hub, tmp_path):
    return read_invitation(hub.home).urls(tmp_path / "a home")


def test_a_worker_joins_with_the_printed_command_until_the_secret_is_rotated(
    hub, tmp_path, four_chats_claims
):
    _, *arguments, secret = hub.command("hub", "--show-join").stdout.split()
    password = read_invitation(hub.home).password
    elsewhere = {"home": tmp_path / "other mac", "vault": None}
    worker = hub.start(*arguments, secret, **elsewhere)
    hub.enqueue(range(4))
    hub.wait_until_idle()
    assert hub.claims() == four_chats_claims
    assert hub.report("doctor", **elsewhere)["ok"]

    roots = [psutil.Process(process.pid) for process in (worker, hub.hub)]
    family = [*roots, *(child for root in roots for child in root.children())]
    logs = [*hub.control.glob("*.log"), *hub.home.glob("*/*.log")]
    exposed = [" ".join(process.cmdline()) for process in family]
    exposed += [log.read_text() for log in logs]
    assert not any(secret in text or password in text for text in exposed)

    old = read_invitation(hub.home).urls(tmp_path)
    hub.command("hub", "--rotate-secret")
    assert worker.wait(120) == 1
    assert "rotated" in worker.log.read_text()
    with pytest.raises(WikiwrightError):
        connect_broker(old["redis_url"])

    hub.start("worker", "--join-file", hub.home / "join-secret", **elsewhere)
    hub.enqueue([4])
    hub.wait_until_idle()
    assert hub.claims() > four_chats_claims


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM conversations",
        "UPDATE messages SET text = ''",
        "UPDATE meta_pages SET text = ''",
        "INSERT INTO requests (body) VALUES ('{}')",
        "SELECT body FROM requests",
        "UPDATE fleet SET paused = true",
        "DELETE FROM jobs",
        "CREATE TABLE mine ()",
    ],
)
def test_a_workers_role_can_do_only_a_workers_job(urls, statement):
    with connect(urls["database_url"]) as conn, pytest.raises(psycopg.errors.InsufficientPrivilege):
        conn.execute(statement)


def test_a_worker_cannot_administer_redis(urls):
    with (
        connect_broker(urls["redis_url"]) as broker,
        pytest.raises(redis.exceptions.NoPermissionError),
    ):
        broker.flushall()


def test_neither_server_takes_a_worker_without_tls(urls):
    with pytest.raises(WikiwrightError, match="no encryption"):
        connect(urls["database_url"].replace("verify-ca", "disable"))
    with pytest.raises(WikiwrightError):
        connect_broker(urls["redis_url"].replace("rediss:", "redis:").partition("?")[0])


def test_a_hub_with_another_certificate_is_refused_even_if_the_system_trusts_it(
    hub, tmp_path, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(hub.home / "servers" / "hub.crt"))
    invitation = read_invitation(hub.home)
    invitation.certificate = ensure_certificate(tmp_path)[0].read_text()
    urls = invitation.urls(tmp_path)

    for attempt in (
        lambda: connect(urls["database_url"]),
        lambda: connect_broker(urls["redis_url"]),
        lambda: (
            create_app(urls["redis_url"]).connection_for_read().ensure_connection(max_retries=0)
        ),
    ):
        with pytest.raises(Exception, match="certificate verify failed"):
            attempt()


@pytest.mark.parametrize("damage", [lambda s: s[:-40], lambda s: "", lambda s: "naïve"])
def test_a_damaged_secret_is_explained(hub, damage):
    with pytest.raises(WikiwrightError, match="damaged"):
        Invitation.decode(damage(read_invitation(hub.home).encode()))
