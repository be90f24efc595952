"""Plain BM25, and plain embeddings, over raw transcripts: what a context pack has to beat."""

import textwrap
from collections.abc import Iterable
from functools import cache

import bm25s
import snowballstemmer

from wikiwright.inference.embedding import Encoder
from wikiwright.reading.search_terms import content_words, keywords

_PASSAGE_CHARACTERS = 600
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
        terms = [list(map(self._stem, content_words(passage))) for passage in self._passages]
        # Lucene's variant and constants.
        self._index = bm25s.BM25(method="lucene", k1=1.2, b=0.75)
        self._index.index(terms, create_empty_token=False, show_progress=False)

    def passages(self, question: str, budget: int) -> list[str]:
        """The best passages that fit in `budget` bytes, one to a line."""
        terms = self._index.get_tokens_ids(list(dict.fromkeys(map(self._stem, keywords(question)))))
        if not terms:
            return []
        scores = self._index.get_scores_from_ids(terms)
        matched = (scores > 0).sum()
        return self._fitting((-scores).argsort(kind="stable")[:matched].tolist(), budget)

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
