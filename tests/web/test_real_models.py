"""The page on what a real model wrote, and beside a real model server that fails."""

import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.inference import llama_cpp
from tests.web.visitor import WAYS, Visitor
from tests.workers.rig import ROOT, Rig, wait_for

pytestmark = pytest.mark.slow

# `wikiwright run examples/` with SmolLM2-1.7B, then `git bundle create`.
WRITTEN = Path(__file__).with_name("examples.bundle")
GAGGIA = "Gaggia_Classic_Pro.md"


@pytest.fixture
def rig(tmp_path, database_url, redis_url):
    with Rig(tmp_path, database_url=database_url, redis_url=redis_url, lease_seconds=30) as rig:
        yield rig


@contextmanager
def at_the_hub(rig, browser, way="mouse"):
    rig.start_hub()
    url = f"http://127.0.0.1:{rig.settings['web_port']}"
    with browser.new_context(base_url=url, **WAYS[way]) as context:
        link = rig.command("hub", "--show-link").stdout.strip()
        wait_for(lambda: llama_cpp.is_answering(link))
        context.request.get(link)
        yield Visitor(context.new_page(), way)


def test_each_sentence_of_a_real_vault_leads_to_its_words_and_can_be_put_right(rig, browser):
    subprocess.run(["git", "clone", "-q", "-b", "main", WRITTEN, rig.vault], check=True)
    rig.command("enqueue", ROOT / "examples")
    rig.command("cancel")

    with at_the_hub(rig, browser) as owner:
        # The hub first gives this older vault's source pages their names.
        wait_for(lambda: "Sour_espresso" in (rig.vault / "articles" / GAGGIA).read_text())
        wait_for(lambda: not subprocess.check_output(["git", "-C", rig.vault, "status", "-s"]))
        pages = {path: path.read_text() for path in (rig.vault / "articles").iterdir()}
        assert len(pages) > 3
        for path, text in pages.items():
            owner.visit(f"/wiki/{path.stem}")
            quotes = owner.page.locator(".prose .quote")
            assert quotes.count() == text.partition("## References")[0].count("[^")
            for quote in quotes.all():
                said = quote.locator("q").all_text_contents()
                with owner.page.context.new_page() as chat:
                    chat.goto(quote.locator("small a").get_attribute("href"))
                    marked = chat.locator("mark#here").text_content()
                assert any(words in marked or marked in words for words in said)
            if quotes.count():
                owner.press(owner.page.locator(".prose .cite > a").first)
                wrong = owner.page.locator(".quote:visible").get_by_text("Wrong", exact=True)
                if wrong.count():
                    owner.follow(wrong)
                    assert not path.exists() or path.read_text() != text
                    owner.follow("Undo")
        assert {path: path.read_text() for path in pages} == pages
    rig.command("check")


class Erring(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(500)

    def log_message(self, *_):
        pass


@contextmanager
def erring(port):
    with ThreadingHTTPServer(("127.0.0.1", port), Erring) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@pytest.mark.parametrize("way", ["mouse", "phone"])
def test_the_link_to_flower_avoids_a_port_that_another_program_has(rig, browser, way):
    taken = rig.settings["flower_port"]
    with socket.create_server(("127.0.0.1", taken)), at_the_hub(rig, browser, way) as owner:
        owner.visit("/flower")

        link = owner.control("Open Flower").get_attribute("href")

        assert f":{taken}/" not in link
        wait_for(lambda: llama_cpp.is_answering(f"{link}healthcheck"))


def test_a_model_server_stops_errs_and_comes_back(rig, browser, tmp_path):
    pytest.importorskip("torch")
    weights = llama_cpp.convert("HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path / "model.gguf")
    flags = ("--threads", 1, "--ctx-size", 4096)
    rig.settings |= {"engine": "http", "model": "any", "wikify_minutes": 0}
    with at_the_hub(rig, browser) as owner:
        owner.visit("/")
        with llama_cpp.serving(weights, *flags) as url:
            rig.start("worker", engine_url=f"{url}/v1")
            owner.sees("0 of 2 busy")
        port = int(url.rpartition(":")[2])

        (chat := tmp_path / "chat.json").write_text('[{"role": "user", "content": "I keep bees."}]')
        rig.command("enqueue", chat)
        owner.sees("every call fails", "#standing")
        owner.sees("did not answer", "#standing")
        with erring(port):
            owner.sees("HTTP 500", "#standing")
            owner.look()
        with llama_cpp.serving(weights, *flags, port=port):
            expect(owner.page.locator("#standing")).to_contain_text("Nothing is", timeout=400_000)

        assert rig.report("status")["model"]["calls"] > 0
        assert not [f for f in rig.report("failed") if "server" in f["reason"]]
