import json
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.reading.sample import sample_wiki
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.jobspec import NewJob
from wikiwright.servers.state import free_port
from wikiwright.settings import Settings
from wikiwright.web.server import serve
from wikiwright.workers.intake import import_paths

HOSTILE = (
    "<script>document.title='ran'</script><img src=/fetched onerror=\"document.title='ran'\"> "
    "[link](javascript:document.title='ran') ![picture](/fetched)"
)


@pytest.fixture
def wiki(tmp_path):
    return sample_wiki(tmp_path / "my wiki")


@contextmanager
def serving(settings):
    stop = threading.Event()
    thread = threading.Thread(target=serve, args=(settings, stop))
    thread.start()
    try:
        while thread.is_alive():
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", settings.web_port)) == 0:
                    break
            time.sleep(0.02)
        with httpx.Client(base_url=f"http://127.0.0.1:{settings.web_port}", timeout=60) as client:
            yield client
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def start(wiki, database_url):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            serving(
                Settings(
                    vault=wiki.root, database_url=database_url, web_port=free_port(), **options
                )
            )
        )


@pytest.fixture
def client(start):
    return start()


@pytest.fixture
def job_states(pool):
    """Adds two failed jobs, and gives a function that lists every job's state."""
    with pool.connection() as conn:
        add_jobs(conn, [NewJob("patch", key, None, {}) for key in "ab"])
        conn.execute("UPDATE jobs SET state = 'failed', error = %s", [f"Runaway. {HOSTILE}"])

    def states():
        with pool.connection() as conn:
            return [state for (state,) in conn.execute("SELECT state FROM jobs ORDER BY id")]

    return states


@pytest.fixture
def drafts(pool, tmp_path):
    chat = tmp_path / "chat.json"
    chat.write_text(json.dumps([{"role": "user", "content": f"I might learn the oboe. {HOSTILE}"}]))
    import_paths(pool, [chat])
    with pool.connection() as conn:
        [(message, conversation)] = conn.execute("SELECT id, conversation_id FROM messages")
        conn.execute("INSERT INTO chunks VALUES ('chunk', %s, 0, 1, 'Music')", [conversation])
        for start, (id, text, quote) in enumerate(
            [
                ("first", "The user plays the oboe.", "I might learn the oboe."),
                ("second", HOSTILE, HOSTILE),
            ]
        ):
            conn.execute(
                "INSERT INTO statements (id, chunk_id, message_id, span_start, text, quotes, "
                "reading, draft_reason) "
                "VALUES (%s, 'chunk', %s, %s, %s, %s, %s, 'It was only a possibility.')",
                [id, message, start, text, [quote], quote],
            )
