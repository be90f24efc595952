"""Choosing an engine and a model, and explaining why one won't load."""

import platform
import sys
from importlib import import_module

from wikiwright.errors import ModelLoadError
from wikiwright.inference.batching import BatchingEngine
from wikiwright.inference.decoding.options import probe
from wikiwright.inference.engine import Engine
from wikiwright.inference.prompting.shipped_adapters import reader_recipe
from wikiwright.inference.weights.identity import weights_of

DEFAULT_MODEL = reader_recipe().model
IN_PROCESS = {
    "mlx": "wikiwright.inference.mlx.engine:MlxEngine",
    "transformers": "wikiwright.inference.torch.engine:TransformersEngine",
}


def choose_engine(engine: str | None, model: str | None, url: str | None) -> tuple[str, str]:
    """The engine and model that these settings mean on this machine. Loads nothing."""
    if not engine:
        apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
        engine = "http" if url else "mlx" if apple_silicon else "transformers"
    if engine not in (*IN_PROCESS, "http") and ":" not in engine:
        raise ModelLoadError(
            f"There is no engine called {engine!r}. "
            "Set WIKIWRIGHT_ENGINE to mlx, transformers, http or module:factory."
        )
    return engine, model or (DEFAULT_MODEL if engine in IN_PROCESS else "")


def load_engine(
    engine: str | None = None,
    model: str | None = None,
    url: str | None = None,
    key: str | None = None,
) -> BatchingEngine:
    """A loaded, thread-safe engine. `module:factory` is called with the model's name."""
    kind, name = choose_engine(engine, model, url)
    return BatchingEngine(lambda: _load(kind, name, url, key))


def _load(kind: str, model: str, url: str | None, key: str | None) -> Engine:
    if kind == "http":
        from wikiwright.inference.http.engine import HttpEngine

        return HttpEngine(model, url or "", key)
    module, _, attribute = IN_PROCESS.get(kind, kind).partition(":")
    try:
        factory = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModelLoadError(
            f"The engine {kind} can't be used here ({_cause(error)}). mlx is installed on Apple "
            "Silicon and transformers on Linux; anywhere, you can set WIKIWRIGHT_ENGINE_URL and "
            "WIKIWRIGHT_MODEL to use a server such as Ollama."
        ) from error
    try:
        loaded: Engine = factory(model)
        if kind in IN_PROCESS:
            probe(loaded)
    except ModelLoadError:
        raise
    except Exception as error:
        raise ModelLoadError(
            f"The model {model} won't load in {kind} ({_cause(error)}). {_remedy(error)}"
        ) from error
    is_measured = weights_of(loaded) == DEFAULT_MODEL and getattr(loaded, "serves_adapters", False)
    if kind not in IN_PROCESS and not is_measured:
        return loaded
    # Imported here, because it is slow to import.
    from wikiwright.inference.checker import CheckedEngine

    return CheckedEngine(loaded)


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0][:300].rstrip(".")
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def _remedy(error: Exception) -> str:
    message = str(error).lower()
    if isinstance(error, MemoryError) or "memory" in message or "allocate" in message:
        return "Free some memory, or set WIKIWRIGHT_MODEL to a smaller model."
    if "no space left" in message:
        return "Free some disk space, or set HF_HOME to a folder on a larger disk."
    return (
        "Set WIKIWRIGHT_MODEL to an instruction-tuned model's Hugging Face name or folder. "
        "Its first use needs the network, and a gated model needs HF_TOKEN."
    )
