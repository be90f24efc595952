"""Ranking by meaning. A ranker of the user's own may take the built-in one's place."""

from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.home import DEFAULT_EMBEDDER, text_setting
from wikiwright.reading.index.database import index_path
from wikiwright.reading.index.page_index import Fact
from wikiwright.reading.ranker import Ranker
from wikiwright.reading.wiki import Wiki

WORDS_ONLY = "words"


@dataclass(frozen=True)
class Meanings:
    scores: dict[Fact, float] = field(default_factory=dict)
    # False if only words can be gone by.
    is_known: bool = False
    notice: str = ""
    # Of the parts of the notes' replies, by id.
    parts: dict[int, float] = field(default_factory=dict)


def rank_by_meaning(wiki: Wiki, question: str, limit: int) -> Meanings:
    """Never fails: without its ranker, a search goes by words and says so."""
    try:
        if (ranker := load_ranker(wiki.vault)) is None:
            return Meanings()
        ids, passages = wiki.index.passages()
        ranked = {
            ids[place]: min(max(float(score), 0), 1)
            for place, score in ranker.rank(question, passages, limit)
        }
    except Exception as error:
        # Another's error may quote a passage, which the reader's scope might not allow.
        cause = (
            error if isinstance(error, WikiwrightError) else f"It raised {type(error).__name__}."
        )
        return Meanings(notice=f"Searched by words alone, without the ranker. {cause}")
    scores = {fact: ranked[id] for id, fact in wiki.index.facts(ranked).items()}
    parts = {-id: score for id, score in ranked.items() if id < 0}
    notice = str(getattr(ranker, "notice", ""))
    return Meanings(scores, is_known=not notice, notice=notice, parts=parts)


def load_ranker(vault: Path) -> Ranker | None:
    name, embedder = text_setting("ranker"), text_setting("embedder") or DEFAULT_EMBEDDER
    if name == WORDS_ONLY or (not name and embedder == "none"):
        return None
    return _ranker(name, embedder, index_path(vault))


@cache
def _ranker(name: str, embedder: str, store: Path) -> Ranker:
    if not name:
        from wikiwright.reading.meaning import EmbeddingRanker

        return EmbeddingRanker(embedder, store)
    module, _, attribute = name.partition(":")
    try:
        factory = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, ValueError):
        raise WikiwrightError(
            f"{name} can't be imported. Set WIKIWRIGHT_RANKER to module:factory, or to words."
        ) from None
    made: Ranker = factory()
    return made
