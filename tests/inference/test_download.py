"""Against a mock of the hub on this machine."""

import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import constants, file_download

from wikiwright.errors import ModelLoadError
from wikiwright.inference.download import download_under_way, fetch_weights

WEIGHTS = os.urandom(300_000)
SHA = hashlib.sha256(WEIGHTS).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {
            "ETag": SHA,
            "X-Repo-Commit": "a" * 40,
            "Content-Length": len(WEIGHTS),
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        hub.starts.append(start)
        hub.shown.append(download_under_way())
        if start >= hub.breaks_at:
            self.send_error(403)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(WEIGHTS) - start)
        self.send_header("Content-Range", f"bytes {start}-{len(WEIGHTS) - 1}/{len(WEIGHTS)}")
        self.end_headers()
        self.wfile.write(hub.content[start : hub.breaks_at])

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.content, hub.breaks_at, hub.starts, hub.shown = WEIGHTS, len(WEIGHTS), [], []
        url = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 50_000)
        monkeypatch.setattr(file_download.time, "sleep", lambda _: None)
        files = ["config.json", "model.safetensors", "onnx/model.safetensors"]
        monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda model: files)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


def test_a_broken_download_goes_on_and_the_hubs_client_finds_it(hub):
    hub.breaks_at = 200_000
    with pytest.raises(ModelLoadError, match="goes on from where it stopped"):
        fetch_weights("some/model")
    assert hub.shown[0] == "Downloading some/model: 0.0 of 0.0 GB"
    assert hub.shown[-1].endswith(" left")
    hub.breaks_at, hub.starts = len(WEIGHTS), []

    fetch_weights("some/model")
    with open(huggingface_hub.hf_hub_download("some/model", "model.safetensors"), "rb") as file:  # noqa: PTH123
        assert file.read() == WEIGHTS

    assert hub.starts == [200_000]
    assert download_under_way() is None


def test_a_disk_without_room_is_named_before_anything_is_fetched(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))

    with pytest.raises(ModelLoadError, match=r"only 0\.1 GB free.*HF_HOME"):
        fetch_weights("some/model")
    assert hub.starts == []


def test_a_damaged_file_is_not_kept(hub, tmp_path):
    hub.content = WEIGHTS[::-1]

    with pytest.raises(ModelLoadError, match="damaged"):
        fetch_weights("some/model")
    assert not list(tmp_path.rglob(f"{SHA}*"))
