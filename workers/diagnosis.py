"""What `doctor` checks. Each check says what it found, or raises with the remedy."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import psutil

from wikiwright.errors import WikiwrightError
from wikiwright.inference.loading import DEFAULT_MODEL, IN_PROCESS, choose_engine, load_engine
from wikiwright.inference.weights.cache import find_model, known_weights
from wikiwright.inference.weights.identity import weight_files
from wikiwright.ledger.database import Connection, connect
from wikiwright.ledger.queue.dispatch import stages_without_worker
from wikiwright.ledger.reports.status import read_status
from wikiwright.servers import open_ledger
from wikiwright.servers.broker import connect_broker
from wikiwright.servers.other_ledgers import private_ledgers
from wikiwright.servers.private import PrivateServers
from wikiwright.settings import Settings
from wikiwright.vault.errors import VaultMissingError
from wikiwright.vault.folders import page_files
from wikiwright.vault.git.repository import Repository, require_vault
from wikiwright.workers.model.admission import settings_under
from wikiwright.workers.model.joining import joined_hub
from wikiwright.workers.processes.compatibility import check_compatible
from wikiwright.workers.standing import standing_of, trouble_with_calls

_GB = 10**9
_LEAST_FREE_BYTES = 1 * _GB
# With its checker and the embedder.
_DEFAULT_MODEL_BYTES = 5 * _GB
_LIBRARIES = {"mlx": "mlx_lm", "transformers": "transformers"}


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str


def diagnose(settings: Settings, *, load_model: bool) -> Iterator[Finding]:
    with ExitStack() as stack:
        checks = _Checks(settings, stack)
        yield _run("disk", checks.disk)
        yield _run("vault", checks.vault)
        yield _run("postgres", checks.postgres)
        yield _run("redis", checks.redis)
        if checks.ledger:
            yield _run("work", checks.work)
    yield _run("model", lambda: _model(checks.settings, load_model))
    yield _run("quality", lambda: _quality(checks.settings))


def _run(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, check())
    except (WikiwrightError, OSError) as error:
        return Finding(name, False, str(error))


class _Checks:
    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self.settings = settings
        self._stack = stack
        self.ledger: Connection | None = None

    def disk(self) -> str:
        folders = filter(None, (self.settings.home, self.settings.vault))
        free, folder = min((_free_bytes(folder), folder) for folder in folders)
        if free < _LEAST_FREE_BYTES:
            raise WikiwrightError(
                f"Only {free / _GB:.1f} GB is free for {folder}. Free some space."
            )
        return f"{free / _GB:.0f} GB is free."

    def vault(self) -> str:
        if not (vault := self.settings.vault):
            return "None is named yet. A machine that only works for a hub needs none."
        if PrivateServers(self.settings).has_lost(vault):
            raise VaultMissingError(vault)
        if not vault.exists() or (vault.is_dir() and not any(vault.iterdir())):
            return f"{vault} will be made by the first `run`."
        require_vault(vault)
        repository = Repository(vault)
        if not repository.head():
            raise WikiwrightError(f"{vault} has no history. `wikiwright run` starts one.")
        if (repository.git_dir / "MERGE_HEAD").exists():
            raise WikiwrightError(
                f"A merge is under way in {vault}. Finish it; edits wait for that."
            )
        articles = sum(1 for _ in page_files(vault))
        return f"{vault} has {articles:,} articles. `wikiwright check` audits them."

    def postgres(self) -> str:
        if urls := joined_hub(self.settings):
            self.ledger = conn = self._stack.enter_context(connect(urls["database_url"]))
            self.settings = settings_under(conn, self.settings, check_compatible(conn).model)
        else:
            pool = self._stack.enter_context(open_ledger(self.settings))
            self.ledger = conn = self._stack.enter_context(pool.connection())
        found = f"Version {conn.info.server_version // 10000} answers at {conn.info.host}."
        is_private = not (urls or self.settings.database_url)
        for ledger in private_ledgers(self.settings, conn) if is_private else ():
            if not ledger.vault:
                found += (
                    f" It keeps {ledger}: `wikiwright forget --ledger {ledger.name}` deletes it."
                )
        return found

    def redis(self) -> str:
        url = (joined_hub(self.settings) or {}).get("redis_url", self.settings.redis_url)
        url = url or self._stack.enter_context(PrivateServers(self.settings)).start_redis()
        connect_broker(url).close()
        return "It answers."

    def work(self) -> str:
        assert self.ledger
        status = read_status(self.ledger)
        queued = status.jobs["pending"] + status.jobs["running"]
        if not queued:
            return "Nothing is queued."
        if status.paused:
            return f"{queued:,} jobs are paused. `wikiwright resume` goes on."
        if not status.hub_running:
            return f"{queued:,} jobs wait for `wikiwright run` or `wikiwright hub`."
        if trouble := trouble_with_calls(status):
            raise WikiwrightError(f"Jobs are queued, but {trouble.words}")
        if status.preparing and not status.workers:
            return standing_of(status).words
        if not status.workers:
            raise WikiwrightError(
                "Jobs are queued and no worker has joined. Start `wikiwright worker`."
            )
        for stage, model in stages_without_worker(self.ledger):
            option = f"--model {model}" if model else f"--stage {stage}"
            raise WikiwrightError(
                f"No worker takes the queued {stage} jobs. Start `wikiwright worker {option}`."
            )
        return f"{queued:,} jobs are open. Workers: {len(status.workers)}."


def _model(settings: Settings, load: bool) -> str:
    engine, model = choose_engine(settings.engine, settings.model, settings.engine_url)
    if load or engine not in _LIBRARIES:
        loaded = load_engine(engine, model, settings.engine_url, settings.engine_key)
        loaded.close()
        return f"{loaded.name} loads in {engine}."
    if not find_spec(_LIBRARIES[engine]):
        raise WikiwrightError(
            f"The engine {engine} isn't installed on this kind of machine. "
            "Set WIKIWRIGHT_ENGINE_URL and WIKIWRIGHT_MODEL to use a server such as Ollama."
        )
    weights = weight_bytes(model)
    if weights > psutil.virtual_memory().total:
        raise WikiwrightError(
            f"{model} is larger than this machine's memory. Choose a smaller one."
        )
    if weights:
        return f"{model} is on disk ({weights / _GB:.1f} GB). --load-model tries it in {engine}."
    if model.startswith(("/", ".", "~")):
        raise WikiwrightError(f"{model} holds no model weights. Correct WIKIWRIGHT_MODEL.")
    from huggingface_hub.constants import HF_HUB_CACHE

    if _free_bytes(Path(HF_HUB_CACHE)) < _DEFAULT_MODEL_BYTES:
        raise WikiwrightError(
            f"{HF_HUB_CACHE} may lack room for {model}. Free some space, or set HF_HOME."
        )
    return f"{model} isn't downloaded yet. Its first use, or --load-model, fetches it."


def _quality(settings: Settings) -> str:
    engine, model = choose_engine(settings.engine, settings.model, settings.engine_url)
    is_default = engine in IN_PROCESS and known_weights(model) == DEFAULT_MODEL
    if is_default and settings.reader_adapter:
        return "This is the measured model, with the shipped adapters, checker and thresholds."
    score = "wikiwright eval --step state --step about"
    return (
        f"{model or engine} is unmeasured: it follows the prompts alone, without the shipped "
        "adapters, and small models write worse facts that way. To score it beside the "
        f"default, run `{score}` with these settings, and again with `--default-model`."
    )


def weight_bytes(model: str) -> int:
    folder = find_model(model)
    return sum(path.stat().st_size for path in weight_files(folder)) if folder else 0


def _free_bytes(path: Path) -> int:
    existing = next(folder for folder in (path, *path.parents) if folder.exists())
    return shutil.disk_usage(existing).free
