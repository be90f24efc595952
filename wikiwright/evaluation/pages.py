"""End-to-end scores: what the vault says, against what it should."""

import re
from dataclasses import dataclass
from pathlib import Path

from wikiwright.evaluation.gold import Fact, Gold, Value
from wikiwright.names import fold
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.sentences import Sentence, fields_of, sentences_of

# Scoring is lexical: a sentence with one of these doesn't assert that a pattern holds now.
_DENIAL = re.compile(
    r"\b(?:no longer|any ?more|now|instead|used to|sold|gave|given|returned|lost|broke|died|left"
    r"|quit|stopped|dropped|cancell?ed|finished|moved|migrated|switched|ported|replaced|traded"
    r"|swapped|got rid|changed|upgraded|renamed|raised|lowered|shifted|tired|gone off|less"
    r"|dislik\w+|hates?|not|no|never|none|neither|nor|cannot|without)\b|n['’]t\b"
)


@dataclass(frozen=True)
class _Article:
    title: str
    sentences: list[Sentence]
    infobox: dict[str, str]


def score_pages(vault: Path, gold: Gold) -> dict[str, object]:
    """A score is a pair of found and wanted; a fault is the list of its instances."""
    articles = _read(vault)

    def titled(pattern: re.Pattern[str]) -> list[_Article]:
        return [article for article in articles if pattern.search(article.title)]

    def holds(fact: Fact) -> bool:
        return any(_states(s, fact) for a in titled(fact.article) for s in a.sentences)

    def shows(wanted: Value) -> bool:
        fields = [field for article in titled(wanted.article) for field in article.infobox.items()]
        return any(wanted.key.search(key) and wanted.value.search(text) for key, text in fields)

    def asserted(among: list[_Article], pattern: re.Pattern[str]) -> list[str]:
        current = [s.text for article in among for s in article.sentences if s.state == "current"]
        return [text for text in current if pattern.search(text) and not _is_denial(text)]

    return {
        "pages": len(articles),
        "articles": [sum(len(titled(p)) == 1 for p in gold.articles.values()), len(gold.articles)],
        "facts": [sum(map(holds, gold.facts)), len(gold.facts)],
        "infobox": [sum(map(shows, gold.infobox)), len(gold.infobox)],
        "missed": [fact.says.pattern for fact in gold.facts if not holds(fact)],
        "unwanted": [article.title for p in gold.no_articles for article in titled(p)],
        "stale": [text for f in gold.stale for text in asserted(titled(f.article), f.says)],
        "false": [text for pattern in gold.false for text in asserted(articles, pattern)],
    }


def _read(vault: Path) -> list[_Article]:
    records = [record for record in read_records(vault) if record.has_page]
    pages = {fold(name): r.stem for r in records for name in (r.title, *r.aliases)}
    articles = []
    for record in records:
        sentences = sentences_of(record)
        values = {key: str(field.value) for key, field in fields_of(record, sentences).items()}
        linked = {k: f"[[{pages[fold(v)]}]]" if fold(v) in pages else v for k, v in values.items()}
        articles.append(_Article(record.title, sentences, {"type": str(record.type), **linked}))
    return articles


def _states(sentence: Sentence, fact: Fact) -> bool:
    return (
        (sentence.state == "current" or (sentence.state == "history" and fact.history_ok))
        and fact.says.search(sentence.text) is not None
        and any(fact.source in claim.source.title for claim in sentence.claims)
        and (not fact.negative or _is_denial(sentence.text))
    )


def _is_denial(text: str) -> bool:
    return _DENIAL.search(text) is not None
