"""Plain BM25, and plain embeddings, over raw transcripts: what a context pack has to beat."""

import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

import snowballstemmer

from wikiwright.inference.embedding import Encoder
from wikiwright.reading.search_terms import content_words, keywords

_PASSAGE_CHARACTERS = 600
_K1, _B = 1.2, 0.75
# Without a floor it could never be silent. This one suits the default encoder.
_RELATED = 0.3


class TranscriptSearch:
    """Each message is a passage, and a long one several, so that one can't use up the budget."""

    def __init__(self, messages: Iterable[str], encoder: Encoder | None = None) -> None:
        self._stem = cache(snowballstemmer.stemmer("english").stemWord)
        self._passages = [
            passage for text in messages for passage in textwrap.wrap(text, _PASSAGE_CHARACTERS)
        ]
        self._encoder = encoder
        self._vectors = encoder.encode(self._passages) if encoder else None
        self._lengths: list[int] = []
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for number, passage in enumerate(self._passages):
            terms = Counter(map(self._stem, content_words(passage)))
            self._lengths.append(terms.total())
            for term, count in terms.items():
                self._counts[term][number] = count

    def passages(self, question: str, budget: int) -> list[str]:
        """The best passages that fit in `budget` bytes, one to a line."""
        scores: dict[int, float] = defaultdict(float)
        mean_length = sum(self._lengths) / max(len(self._lengths), 1)
        for term in dict.fromkeys(map(self._stem, keywords(question))):
            counts = self._counts.get(term, {})
            rarity = math.log(1 + (len(self._passages) - len(counts) + 0.5) / (len(counts) + 0.5))
            for number, count in counts.items():
                damping = _K1 * (1 - _B + _B * self._lengths[number] / mean_length)
                scores[number] += rarity * count * (_K1 + 1) / (count + damping)
        return self._fitting(sorted(scores, key=lambda number: -scores[number]), budget)

    def nearest(self, question: str, budget: int) -> list[str]:
        """As `passages`, by meaning. Without an encoder there are none."""
        if self._encoder is None or self._vectors is None:
            return []
        cosines = self._vectors @ self._encoder.encode([question])[0]
        related = (cosines >= _RELATED).sum()
        return self._fitting((-cosines).argsort()[:related].tolist(), budget)

    def _fitting(self, ranked: Iterable[int], budget: int) -> list[str]:
        chosen = []
        for number in ranked:
            if (size := len(self._passages[number].encode()) + 1) <= budget:
                chosen.append(self._passages[number])
                budget -= size
        return chosen
