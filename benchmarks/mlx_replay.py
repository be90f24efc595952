"""Replays a run's recorded model calls on MLX in three ways, and compares their times.

    uv run python -m benchmarks.mlx_replay calls.jsonl

- tuned: the MLX engine, given the batches that the run had. Its cache starts empty.
- plain: mlx-lm's generation loop, one call at a time. It is ended at a stop string, which
  `mlx_lm.generate` alone would run past.
- server: `mlx_lm.server` with its default prompt cache and batching, on a loopback port. A batch's
  calls are sent together.

All three have the default model with the reader's adapter: the server has it merged into its
weights, and the other two apply it as in a run. The checker is left out, and loading isn't timed.
They take turns batch by batch, so that a machine whose speed drifts slows them alike. On a CPU each
takes 7 GB.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from mlx.utils import tree_unflatten
from mlx_lm.tuner.utils import load_adapters
from mlx_lm.utils import save_model

from benchmarks.replaying import (
    WARM_UP,
    InProcess,
    Outcome,
    Request,
    agreement,
    read_for_a_server,
    replay,
)
from wikiwright.evaluation.bench.plain_mlx import PlainMlx
from wikiwright.inference.engine import Adapter, Generate
from wikiwright.inference.loading import DEFAULT_MODEL
from wikiwright.inference.mlx.engine import MlxEngine
from wikiwright.inference.mlx.weights import load_model
from wikiwright.inference.prompting.shipped_adapters import reader_adapter
from wikiwright.inference.weights.download import model_folder


@contextmanager
def server(model: str, log: Path) -> Iterator[Callable[[list[Request]], list[Outcome]]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = ["--host", "127.0.0.1", "--port", str(port)]
    command = [sys.executable, "-m", "mlx_lm", "server", "--model", model, *address]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)

    def ask(request: Request) -> Outcome:
        body = {
            "messages": request.chat.messages(),
            "chat_template_kwargs": {"enable_thinking": False},
        } | (
            {"max_tokens": request.max_tokens, "stop": list(request.stop)}
            if isinstance(request, Generate)
            else {"max_tokens": 1, "logprobs": True, "top_logprobs": 10}
        )
        reply = client.post("/v1/chat/completions", json=body).raise_for_status().json()
        return (reply["choices"][0]["message"]["content"] or "").strip()

    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
        client,
        ThreadPoolExecutor(32) as pool,
    ):
        try:
            while True:
                try:
                    ask(WARM_UP)
                    break
                except httpx.ConnectError:
                    if process.poll() is not None:
                        sys.exit(f"mlx_lm.server stopped:\n{log.read_text()}")
                    time.sleep(0.2)
            yield lambda batch: list(pool.map(ask, batch))
        finally:
            process.kill()


def merged(name: str, adapter: Adapter | None, folder: Path) -> str:
    """The weights as the engine loads them, so that the server has the same precision."""
    if not (folder / "config.json").exists():
        model, tokenizer, config = load_model(model_folder(name))
        if adapter:
            load_adapters(model, adapter.folder)
        fused = [(name, m.fuse()) for name, m in model.named_modules() if hasattr(m, "fuse")]
        if fused:
            model.update_modules(tree_unflatten(fused))
        if fused and (bits := getattr(fused[0][1], "bits", None)):
            config["quantization"] = {"bits": bits, "group_size": fused[0][1].group_size}
        del fused
        save_model(folder, model, donate_model=True)
        tokenizer.save_pretrained(folder)
        (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("calls", type=Path, help="calls recorded by `wikiwright bench --record`")
    parser.add_argument("--merged", type=Path, help="keep the server's model here between runs")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="another one runs with no adapter")
    parser.add_argument("--batches", type=int, help="replay only the first this many")
    parser.add_argument("--every", type=int, default=1, help="replay one batch in this many")
    parser.add_argument("--against", nargs="*", choices=["plain", "server"], help="default: both")
    options = parser.parse_args()
    rivals = ["plain", "server"] if options.against is None else options.against
    adapter = reader_adapter() if options.model == DEFAULT_MODEL else None
    batches = read_for_a_server(options.calls, adapter)[:: options.every][: options.batches]
    if not batches:
        parser.error(f"{options.calls} holds no calls")

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        ways: dict[str, Callable] = {}
        if "server" in rivals:
            model = merged(options.model, adapter, options.merged or Path(folder, "model"))
            ways["server"] = stack.enter_context(server(model, Path(folder, "server.log")))
        if "plain" in rivals:
            ways["plain"] = InProcess(PlainMlx(options.model))
        ways["tuned"] = tuned = InProcess(MlxEngine(options.model))
        seconds, outcomes = replay(ways, batches)

    used = tuned.usage
    print(
        f"{used.calls} calls in {len(batches)} batches: {used.prompt_tokens} prompt tokens, "
        f"{used.cached_tokens} of them cached, and {used.output_tokens} output tokens"
    )
    print(f"tuned  {seconds['tuned']:8.1f} s")
    for name in rivals:
        print(
            f"{name:7}{seconds[name]:8.1f} s, {seconds[name] / seconds['tuned']:.2f} times the "
            f"tuned time; {agreement(outcomes['tuned'], outcomes[name])}"
        )


if __name__ == "__main__":
    main()
