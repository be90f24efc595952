"""Tiny random-weight models and adapters, saved as mlx-lm saves real ones."""

import json
from importlib import import_module

import mlx.core as mx
from mlx.utils import tree_flatten
from mlx_lm import load
from mlx_lm.tuner.utils import linear_to_lora_layers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from wikiwright.inference.engine import Adapter

SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "rms_norm_eps": 1e-6,
    "vocab_size": 257,
    "max_position_embeddings": 200,
    "rope_theta": 10_000.0,
}
ARCHITECTURES = {
    "qwen3": {"tie_word_embeddings": False},
    # The window is far shorter than any prompt here, so its cache can't be trimmed.
    "gemma3_text": {"sliding_window": 8, "sliding_window_pattern": 2},
}
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}:{{ m.content }}<end>{% endfor %}assistant:"
    "{% if enable_thinking is not false %}{{ raise_exception('thinking is on') }}{% endif %}"
)


def save_model(folder, architecture):
    """The folder of a model with random weights and one token per byte."""
    config = SHAPE | ARCHITECTURES[architecture] | {"model_type": architecture}
    module = import_module(f"mlx_lm.models.{architecture}")
    mx.random.seed(1)
    weights = tree_flatten(module.Model(module.ModelArgs.from_dict(config)).parameters())
    mx.save_safetensors(str(folder / "model.safetensors"), dict(weights))
    (folder / "config.json").write_text(json.dumps(config))
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="<end>", chat_template=TEMPLATE
    ).save_pretrained(folder)
    return str(folder)


def save_adapter(folder, base, rank=2, layers=1, kind="lora", **parameters):
    """An adapter with random weights, large enough to change the base model's answers."""
    model, _ = load(base)
    model.freeze()
    parameters = {"rank": rank, "scale": 2.0, "dropout": 0.5} | parameters
    linear_to_lora_layers(model, layers, parameters, use_dora=kind == "dora")
    weights = {
        name: mx.random.normal(weight.shape) * 0.3 if name.endswith("lora_b") else weight
        for name, weight in tree_flatten(model.trainable_parameters())
    }
    folder.mkdir()
    mx.save_safetensors(str(folder / "adapters.safetensors"), weights)
    config = {"fine_tune_type": kind, "num_layers": layers, "lora_parameters": parameters}
    (folder / "adapter_config.json").write_text(json.dumps(config))
    return Adapter(folder.name, folder)
