import socket
import threading

import pytest

from wikiwright.errors import WikiwrightError
from wikiwright.settings import Settings
from wikiwright.web.server import serve


def test_an_alias_leads_to_its_article_and_a_miss_offers_near_matches(client):
    assert client.get("/wiki/troll").headers["location"] == "/wiki/Surly_Troll"
    missed = client.get("/wiki/Olong")
    assert missed.status_code == 404
    assert 'href="/wiki/Oolong"' in missed.text


def test_history_shows_what_each_commit_changed(client):
    assert "<ins>+owned: true</ins>" in client.get("/wiki/Surly_Troll/history").text


def test_odd_addresses_get_an_answer_and_no_file(client):
    for path in ("/wiki/..%2F.git%2Fconfig", "/static/..%2Fapp.py", "/wiki/%00", "/nowhere"):
        assert client.get(path).status_code == 404
    for path in ("/search", "/search?q=%00%22", "/wiki?from=-1", "/failed?from=x"):
        assert client.get(path).status_code == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("other.example", 400), ("127.0.0.1.example", 400)],
)
def test_only_this_machines_names_are_served(client, host, status):
    assert client.get("/wiki", headers={"Host": host}).status_code == status


def test_a_form_from_another_origin_changes_nothing(client, job_states):
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}):
        assert client.post("/failed/retry", headers=origin).status_code == 403
    assert client.get("/failed/retry").status_code == 405
    assert job_states() == ["failed", "failed"]

    client.post("/failed/retry", headers={"Origin": str(client.base_url).rstrip("/")})
    assert job_states() == ["pending", "pending"]


def test_a_password_guards_every_page(start):
    client = start(web_password="pässword")

    for path in ("/", "/wiki/Oolong", "/static/style.css"):
        assert client.get(path).status_code == 401
        assert client.get(path, auth=("me", "wrong")).status_code == 401
        assert client.get(path, headers={"Authorization": "Basic a"}).status_code == 401
        assert client.get(path, auth=("me", "pässword")).status_code == 200


def test_it_will_not_open_to_a_network_without_a_password(tmp_path, database_url):
    settings = Settings(vault=tmp_path, database_url=database_url, web_host="0.0.0.0")
    stopped = threading.Event()
    stopped.set()

    with pytest.raises(WikiwrightError, match="WIKIWRIGHT_WEB_PASSWORD"):
        serve(settings, stopped)


def test_a_busy_port_is_explained(tmp_path, database_url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        settings = Settings(vault=tmp_path, database_url=database_url, web_port=port)

        with pytest.raises(WikiwrightError, match="WIKIWRIGHT_WEB_PORT"):
            serve(settings, threading.Event())
