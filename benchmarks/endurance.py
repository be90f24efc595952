"""Whether calls per conversation and a worker's memory grow with the wiki. STAND-IN answers.

    uv run python benchmarks/endurance.py [--chats 330]

The worker, the ledger and the transformers engine are the real ones. The engine runs every call on
a tiny model with random weights, and then a rule-based stand-in supplies the answer. Every chat
adds a page, and a sentence to one popular article.
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.scripted_model import ScriptedModel  # noqa: E402
from tests.workers.rig import write_chats  # noqa: E402
from wikiwright.evaluation.bench.trial import run_trial  # noqa: E402
from wikiwright.servers import open_ledger  # noqa: E402
from wikiwright.settings import Settings  # noqa: E402
from wikiwright.workers.intake import import_paths  # noqa: E402

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PARTS = 5
# Random weights never end an answer by themselves.
OUTPUT_TOKENS = 4
CALLS_IN_ORDER_OF_WORK = """
    SELECT sum(calls) FROM jobs WHERE conversation_id IS NOT NULL
    GROUP BY conversation_id ORDER BY max(finished_at)
"""


class TinyModelWithScriptedAnswers:
    def __init__(self, folder: str) -> None:
        from wikiwright.inference.torch.engine import TransformersEngine

        self.name = "stand-in"
        self._engine, self._script = TransformersEngine(folder), ScriptedModel()

    def generate(self, requests):
        self._engine.generate([replace(one, max_tokens=OUTPUT_TOKENS) for one in requests])
        self._script.asked.clear()
        return self._script.generate(requests)

    def classify(self, requests):
        self._engine.classify(requests)
        return self._script.classify(requests)


def save_tiny_model(folder: Path) -> None:
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1}
    config = AutoConfig.from_pretrained(TOKENIZER, **sizes, **heads)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder)


def in_parts(values: list) -> list[list]:
    size = len(values) / PARTS
    return [values[round(part * size) : round((part + 1) * size)] for part in range(PARTS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=330)
    options = parser.parse_args()
    # For the worker. A model this small gains nothing from a second thread.
    os.environ |= {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save_tiny_model(folder / "model")
        chats = write_chats(folder / "chats.jsonl", range(options.chats))
        engine = "benchmarks.endurance:TinyModelWithScriptedAnswers"
        settings = Settings(engine=engine, model=str(folder / "model"))
        trial = run_trial(settings, folder, partial(import_paths, paths=[chats]), lambda _: None)
        kept = Settings(home=folder / "home", vault=trial.vault, database_url=None)
        with open_ledger(kept) as pool, pool.connection() as conn:
            calls = [count for (count,) in conn.execute(CALLS_IN_ORDER_OF_WORK)]
    stretches = in_parts(trial.batches)
    made = accumulate(sum(batch.calls for batch in stretch) for stretch in stretches)
    megabytes = (round(max(batch.worker_bytes for batch in part) / 1e6) for part in stretches)
    result = {
        "model": "stand-in answers, after a tiny random model",
        "articles": trial.articles,
        "failed": trial.failed,
        "calls_per_conversation": [round(sum(part) / len(part), 2) for part in in_parts(calls)],
        "worker_mb_by_calls_made": dict(zip(made, megabytes, strict=True)),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
