"""Against a mock of the hub on this machine."""

import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import HfApi, constants

from wikiwright.errors import ModelLoadError
from wikiwright.inference.weights import download
from wikiwright.inference.weights.download import download_under_way, model_folder
from wikiwright.inference.weights.identity import measured_digests, weights_id

MODEL = "some/model"
WEIGHTS, NEWER = os.urandom(300_000), os.urandom(1000)
SHA = hashlib.sha256(WEIGHTS).hexdigest()
FILES = ["config.json", "tokenizer.json", "model.safetensors", "onnx/model.safetensors", "run.py"]


class Handler(BaseHTTPRequestHandler):
    def asked(self):
        """The commit, and the file's content there."""
        hub, (revision, file) = self.server, self.path.partition("/resolve/")[2].split("/", 1)
        hub.requests.append(file)
        commit = [*hub.commits][-1] if revision == "main" else revision
        return commit, hub.commits[commit] if file == "model.safetensors" else b"{}"

    def do_HEAD(self):
        commit, content = self.asked()
        self.send_response(200)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", commit)
        self.send_header("Content-Length", len(content))
        self.end_headers()

    def do_GET(self):
        hub, (_, content) = self.server, self.asked()
        start, last = map(int, self.headers.get("Range", f"bytes=0-{len(content)}")[6:].split("-"))
        piece = hub.on_the_way(content)[start : last + 1]
        if self.path.endswith(".safetensors"):
            hub.starts.append(start)
            hub.shown.append(download_under_way())
        if start >= hub.breaks_at:
            self.send_error(403)
            return
        self.send_response(206 if "Range" in self.headers else 200)
        self.send_header("Content-Length", len(piece))
        self.end_headers()
        self.wfile.write(piece)

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.commits, hub.breaks_at, hub.on_the_way = {"a" * 40: WEIGHTS}, len(WEIGHTS), bytes
        hub.requests, hub.starts, hub.shown = [], [], []

        def files(model, revision):
            hub.requests.append("files")
            return FILES

        def commits(model):
            return [SimpleNamespace(commit_id=commit) for commit in reversed(hub.commits)]

        url = f"http://127.0.0.1:{hub.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(download, "_RANGE_BYTES", 100_000)
        monkeypatch.setattr(HfApi, "repo_info", lambda *_, **__: None)
        monkeypatch.setattr(HfApi, "list_repo_tree", lambda *_, **__: [])
        huggingface_hub.HfFileSystem.clear_instance_cache()
        monkeypatch.setattr(huggingface_hub, "list_repo_files", files)
        monkeypatch.setattr(huggingface_hub, "list_repo_commits", commits)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture
def measured(monkeypatch):
    monkeypatch.setitem(measured_digests(), MODEL, SHA)


def weights(model=MODEL):
    return (model_folder(model) / "model.safetensors").read_bytes()


def copies(cache):
    files = [path for path in cache.rglob("*") if path.is_file() and not path.is_symlink()]
    return sum(path.stat().st_size > 10_000 for path in files)


def test_a_broken_download_goes_on_and_the_hubs_client_finds_it(hub, tmp_path):
    hub.breaks_at = 200_000
    with pytest.raises(ModelLoadError, match="goes on from where it stopped"):
        model_folder(MODEL)
    assert hub.shown[0] == "Downloading some/model: 0.0 of 0.0 GB"
    assert hub.shown[-1].endswith(" left")
    hub.breaks_at, hub.starts = len(WEIGHTS), []

    assert weights() == WEIGHTS
    assert Path(huggingface_hub.hf_hub_download(MODEL, "model.safetensors")).read_bytes() == WEIGHTS

    assert hub.starts == [200_000]
    assert download_under_way() is None
    assert {path.name for path in model_folder(MODEL).iterdir()} == set(FILES[:3])
    assert copies(tmp_path) == 1


def test_a_model_on_disk_starts_with_no_request_though_main_has_moved(hub):
    model_folder(MODEL)
    hub.commits["b" * 40], hub.requests = NEWER, []

    assert weights() == WEIGHTS
    assert hub.requests == []


def test_measured_weights_are_kept_when_another_program_fetches_newer_ones(hub, measured):
    model_folder(MODEL)
    hub.commits["b" * 40] = NEWER
    for file in FILES[:3]:
        newer = Path(huggingface_hub.hf_hub_download(MODEL, file)).parent

    assert weights() == WEIGHTS
    assert weights_id(model_folder(MODEL)) == MODEL
    assert weights_id(newer) == f"sha256:{hashlib.sha256(NEWER).hexdigest()[:16]}"


def test_a_first_download_finds_the_measured_weights_in_the_hubs_history(hub, measured):
    hub.commits["b" * 40] = NEWER

    assert weights() == WEIGHTS
    assert hub.starts == [0, 100_000, 200_000]


def test_other_weights_never_pass_for_the_measured_ones(hub, measured):
    hub.commits = {"b" * 40: NEWER}

    with pytest.raises(ModelLoadError, match=f"no longer has the weights.*{SHA}"):
        model_folder(MODEL)
    assert hub.starts == []


def test_a_folder_is_known_by_what_it_holds(tmp_path, measured):
    (tmp_path / "model.safetensors").write_bytes(WEIGHTS)
    assert weights_id(model_folder(str(tmp_path))) == MODEL

    (tmp_path / "model.safetensors").write_bytes(NEWER)
    assert weights_id(tmp_path).startswith("sha256:")


def test_a_disk_without_links_gets_the_weights_once(hub, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "symlink", refuse)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_SYMLINKS", True)

    assert weights() == WEIGHTS
    assert copies(tmp_path) == 1


def test_what_abandoned_downloads_left_is_removed(hub, tmp_path):
    (blobs := tmp_path / "models--some--model" / "blobs").mkdir(parents=True)
    for name in (SHA, f"{SHA}.part", f"{SHA}.1234abcd.incomplete"):
        (blobs / name).write_bytes(WEIGHTS)
        os.utime(blobs / name, (0, 0))

    assert weights() == WEIGHTS
    assert (copies(tmp_path), hub.starts) == (1, [])


def test_a_disk_without_room_is_named_before_anything_is_fetched(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))

    with pytest.raises(ModelLoadError, match=r"only 0\.1 GB free.*HF_HOME"):
        model_folder(MODEL)
    assert hub.starts == []


def test_a_damaged_file_is_not_kept(hub, tmp_path):
    hub.on_the_way = lambda content: content[::-1]

    with pytest.raises(ModelLoadError, match="damaged"):
        model_folder(MODEL)
    assert not list(tmp_path.rglob(f"{SHA}*"))


def test_a_name_that_is_no_model_is_explained(hub):
    with pytest.raises(ModelLoadError, match="neither a folder nor a Hugging Face name"):
        model_folder("/no/such/folder")
