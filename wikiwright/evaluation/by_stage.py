"""Scores for each stage, from what the ledger recorded. A rate with no cases is None."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from itertools import combinations
from pathlib import Path

from wikiwright.evaluation.gold import Labelled
from wikiwright.ledger.database import Connection
from wikiwright.ledger.reports import evaluation
from wikiwright.names import fold
from wikiwright.stages.route import NameIndex
from wikiwright.vault.record.finding import read_records

Scores = dict[str, float | None]


def score_stages(conn: Connection, vault: Path, labelled: Sequence[Labelled]) -> Scores:
    titles = [chat.title for chat in labelled]
    mentions = evaluation.mentions(conn, titles)
    things = {fold(name): thing for chat in labelled for name, thing in chat.names.items()}
    routed = {fold(name): entity for _, name, entity in mentions if entity and fold(name) in things}
    wanted_cuts = {(chat.title, position) for chat in labelled for position in chat.boundaries}
    wanted_names = {(chat.title, fold(name)) for chat in labelled for name in chat.names}
    return {
        **_precision_recall("boundary", set(evaluation.boundaries(conn, titles)), wanted_cuts),
        **_precision_recall("extraction", {(t, fold(n)) for t, n, _ in mentions}, wanted_names),
        "shortlist_recall": shortlist_recall({n: t for c in labelled for n, t in c.names.items()}),
        **_merge_errors(routed, things),
        **_section_scores(
            conn, vault, labelled, {things[key]: entity for key, entity in routed.items()}
        ),
        "grounding_pass_rate": _rate(*evaluation.grounding_counts(conn)),
        "gate_pass_rate": _rate(*evaluation.gate_counts(conn)),
    }


def shortlist_recall(things: Mapping[str, str]) -> float | None:
    """How often a thing's later names find one of its earlier ones. It caps routing."""
    index, known = NameIndex(), dict[str, str]()
    found = []
    for name, thing in things.items():
        if thing in known.values():
            candidates = [name] if fold(name) in known else index.shortlist(name)
            found.append(any(known[fold(candidate)] == thing for candidate in candidates))
        index.add(name)
        known.setdefault(fold(name), thing)
    return _rate(sum(found), len(found))


def _precision_recall(name: str, found: Set[object], wanted: Set[object]) -> Scores:
    right = len(found & wanted)
    return {
        f"{name}_precision": _rate(right, len(found)),
        f"{name}_recall": _rate(right, len(wanted)),
    }


def _merge_errors(routed: Mapping[str, str], things: Mapping[str, str]) -> Scores:
    pairs = [(routed[a] == routed[b], things[a] == things[b]) for a, b in combinations(routed, 2)]
    return {
        "wrong_merges": pairs.count((True, False)) if routed else None,
        "duplicates": pairs.count((False, True)) if routed else None,
    }


def _section_scores(
    conn: Connection, vault: Path, labelled: Sequence[Labelled], entity_of: Mapping[str, str]
) -> Scores:
    wanted = {
        (chat.title, entity_of.get(thing)): patterns
        for chat in labelled
        for thing, patterns in chat.sections.items()
    }
    chunks: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    shown = {id: r.sections[e.section] for r in read_records(vault) for id, e in r.claims.items()}
    for title, chunk, entity, claim in evaluation.filed_claims(conn, [c.title for c in labelled]):
        if (title, entity) in wanted and claim in shown:
            chunks[title, chunk, entity].append(shown[claim] or "lead")
    right, jaccards = [], []
    for (title, _, entity), headings in chunks.items():
        patterns = wanted[title, entity]
        right += [any(p.fullmatch(heading) for p in patterns) for heading in headings]
        met = sum(any(map(pattern.fullmatch, headings)) for pattern in patterns)
        extra = {h for h in headings if not any(p.fullmatch(h) for p in patterns)}
        jaccards.append(met / (len(patterns) + len(extra)))
    return {
        "section_accuracy": _rate(sum(right), len(right)),
        "section_jaccard": _rate(sum(jaccards), len(jaccards)),
    }


def _rate(part: float, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
