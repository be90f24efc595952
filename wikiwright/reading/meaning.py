"""The built-in ranker: a small sentence encoder, with each passage's vector kept on disk."""

import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from wikiwright.errors import WikiwrightError
from wikiwright.inference.embedding import Encoder, Vector
from wikiwright.inference.weights.cache import find_model
from wikiwright.names import stable_id
from wikiwright.reading.index import vectors
from wikiwright.reading.ranker import BEARS_ON_IT

# The cosine from which a passage bears on a question, with the default encoder. Among more
# passages one comes nearer by chance, so it rises from the first to the second size of vault.
_RELATED, _VAULT_SIZES = (0.35, 0.45), (30, 500)
# A question waits this long for new passages, and the next one goes on from there.
_PATIENCE_SECONDS = 2.0
_AT_A_TIME = 64
_WORTH_KEEPING_WHOLE = 5000
_THE_USER = re.compile(r"\b[Tt]he user(?:['’]s)?\b")


class EmbeddingRanker:
    def __init__(self, model: str, store: Path) -> None:
        self.notice = ""
        self._model, self._store = model, store
        if not ((folder := find_model(model)) and (folder / "model.safetensors").exists()):
            raise WikiwrightError(
                f"The model {model} isn't on this machine; `wikiwright index` downloads it."
            )
        self._encoder = Encoder(folder)
        self._turn = threading.Lock()
        self._passages: Sequence[str] = ()
        self._matrix: Vector = np.zeros((0, self._encoder.size), np.float32)
        self._missing: list[int] = []

    def rank(self, question: str, passages: Sequence[str], limit: int) -> list[tuple[int, float]]:
        with self._turn:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            left = self.index(passages, lambda done, total: time.monotonic() < deadline)
            self.notice = (
                f"{left:,} sentences are found only by their words until `wikiwright index` is run."
                if left
                else ""
            )
            cosines = self._matrix @ self._encoder.encode([question])[0]
        best = (
            np.argpartition(-cosines, limit)[:limit]
            if len(cosines) > limit
            else range(len(cosines))
        )
        related = np.interp(np.log(len(passages) or 1), np.log(_VAULT_SIZES), _RELATED)
        scores = np.interp(cosines[list(best)], [0, related, 1], [0, BEARS_ON_IT, 1])
        return [(int(place), float(score)) for place, score in zip(best, scores, strict=True)]

    def index(self, passages: Sequence[str], goes_on: Callable[[int, int], bool]) -> int:
        """Embeds what is new for as long as `goes_on` allows. Returns how many are left."""
        is_first = not self._passages
        if is_first and self._load_whole(passages):
            return 0
        if passages is not self._passages:
            self._load(passages)
        total = len(self._missing)
        while self._missing and goes_on(total - len(self._missing), total):
            places = self._missing[-_AT_A_TIME:]
            made = self._encoder.encode([_as_asked(passages[place]) for place in places])
            halves = made.astype(np.float16)
            rows = {
                passages[place]: row.tobytes() for place, row in zip(places, halves, strict=True)
            }
            vectors.add_vectors(self._store, self._model, rows)
            self._matrix[places] = halves
            del self._missing[-_AT_A_TIME:]
        if is_first and not self._missing and len(passages) >= _WORTH_KEEPING_WHOLE:
            self._keep_whole()
        return len(self._missing)

    def _whole_path(self, passages: Sequence[str]) -> Path:
        """A command starts afresh, and gathering a large vault's vectors takes seconds."""
        key = stable_id(self._model, "\n".join(passages))
        return self._store.with_name(f"{self._store.stem}.{key}.npy")

    def _load_whole(self, passages: Sequence[str]) -> bool:
        with suppress(OSError, ValueError, EOFError):
            self._matrix = np.load(self._whole_path(passages), mmap_mode="r")
            self._passages = passages
        return self._passages is passages

    def _keep_whole(self) -> None:
        path = self._whole_path(self._passages)
        with suppress(OSError):
            for old in path.parent.glob(f"{self._store.stem}.*.npy"):
                old.unlink()
            np.save(draft := path.with_suffix(f".{os.getpid()}.npy"), self._matrix)
            draft.replace(path)

    def _load(self, passages: Sequence[str]) -> None:
        """From memory where it can, so that an edit costs little in a large vault."""
        missing = set(self._missing)
        had = {text: place for place, text in enumerate(self._passages) if place not in missing}
        matrix = np.zeros((len(passages), self._encoder.size), np.float32)
        kept = [place for place, text in enumerate(passages) if text in had]
        matrix[kept] = self._matrix[[had[passages[place]] for place in kept]]
        new = [place for place, text in enumerate(passages) if text not in had]
        stored = vectors.read_vectors(self._store, self._model, [passages[place] for place in new])
        found = [place for place in new if passages[place] in stored]
        rows = b"".join(stored[passages[place]] for place in found)
        matrix[found] = np.frombuffer(rows, np.float16).reshape(len(found), self._encoder.size)
        # Passages of one length are encoded together.
        waiting = (place for place in new if passages[place] not in stored)
        self._missing = sorted(waiting, key=lambda place: -len(passages[place]))
        self._passages, self._matrix = passages, matrix


def _as_asked(passage: str) -> str:
    """People ask in the first person, and the encoder takes "the user" for a word on software."""
    return _THE_USER.sub(lambda found: "my" if found[0].endswith("s") else "I", passage)
