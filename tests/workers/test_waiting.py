"""A worker that can't reach its hub says why."""

import shutil
import socket
import threading

import psycopg
import pytest

from wikiwright.errors import WikiwrightError
from wikiwright.ledger import database
from wikiwright.servers.state import free_port
from wikiwright.workers.model import model_worker
from wikiwright.workers.processes.neighbours import machine_name


def test_a_wrong_password_is_noticed_among_a_hosts_addresses(database_url):
    given = psycopg.conninfo.conninfo_to_dict(database_url)
    ports = f"{given['port']},{free_port()}"
    url = psycopg.conninfo.make_conninfo(
        database_url, host="127.0.0.1,127.0.0.1", port=ports, password="wrong"
    )

    with pytest.raises(WikiwrightError, match="secret is wrong"):
        model_worker.await_ledger(url, threading.Event(), patience=0)


def test_a_new_secret_that_leads_nowhere_is_given_up_with_the_macs_likely_cause(monkeypatch):
    def blocked(*args, **options):
        raise psycopg.OperationalError("connection failed: No route to host")

    monkeypatch.setattr(database._ImpatientConnection, "connect", blocked)
    monkeypatch.setattr(model_worker.sys, "platform", "darwin")

    with pytest.raises(WikiwrightError, match=r"No hub answers.*Local Network"):
        model_worker.await_ledger("postgresql://hub", threading.Event(), patience=0)


def test_a_machine_keeps_its_identity_under_another_host_name_and_a_copy_has_its_own(
    home, tmp_path, monkeypatch
):
    before = machine_name(home)
    monkeypatch.setattr(socket, "gethostname", lambda: "renamed-2.local")

    assert machine_name(home) == before != machine_name(shutil.copytree(home, tmp_path / "copy"))
