"""A vault of format 1 becomes format 2 in one commit, with no model and no ledger."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.vault.builders import Wiki, claim, month
from wikiwright.errors import WikiwrightError
from wikiwright.reading.article import parse_article
from wikiwright.reading.index.laid_out import laid_out
from wikiwright.tasks.pipeline import require_stages
from wikiwright.vault.audit import audit
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.former import FormerRecord, add_former_records
from wikiwright.vault.record.paths import FORMER_FOLDER
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import page_path, read_decisions

HERE = Path(__file__).parent
REAL_MODELS = HERE.parent / "web" / "examples.bundle"
BUNDLES = [HERE / "084b28c" / "vault.bundle", HERE / "ec9c54b" / "vault.bundle", REAL_MODELS]


def clone(bundle, root):
    subprocess.run(["git", "clone", "-q", "-b", "main", bundle, root], check=True)
    return root


def pages_of(root):
    """Less what changed apart from the format: the names of source pages, and the stub mark."""
    texts = {path.stem: path.read_text() for path in root.glob("articles/*.md")}
    changed = r"(?<=\[\[sources/)[^|]*|\{\{stub\}\}\n\n"
    return {stem: re.sub(changed, "", text) for stem, text in texts.items()}


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda bundle: bundle.parent.name)
def test_the_index_reads_the_kinds_that_the_records_have(bundle, is_upgraded, tmp_path):
    root = clone(bundle, tmp_path / "wiki")
    if is_upgraded:
        Wiki(root)

    records = [record for record in read_records(root) if record.has_page]
    assert any(record.view.sentences for record in records)
    for record in records:
        content = (root / page_path(record.place)).read_bytes()
        layout = laid_out(root, parse_article(record.stem, content.decode()), content)
        for id, line in record.view.sentences.items():
            assert layout.line(plain(line.markdown)).claim_kind == record.claims[id].claim.kind


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda bundle: bundle.parent.name)
def test_every_claim_citation_and_decision_is_kept_in_one_commit(bundle, tmp_path):
    root = clone(bundle, tmp_path / "wiki")
    records = [json.loads(path.read_text()) for path in root.glob(f"{FORMER_FOLDER}/*/*.json")]
    decisions = read_decisions(root)

    wiki = Wiki(root)

    store, text = wiki.writer.contents.store, "".join(pages_of(root).values())
    assert wiki.git("log", "--format=%s", "origin/main..").count("Upgrade the vault") == 1
    assert json.loads((root / ".wikiwright/format.json").read_text()) == {"version": 2}
    assert records and not list(root.glob(f"{FORMER_FOLDER}/*/*"))
    for record in records:
        for id, entry in record.get("claims", {}).items():
            assert store.claims[id].claim.text == entry["claim"]["text"]
            assert list(store.claims[id].claim.quotes) == entry["claim"]["quotes"]
        for id, wording in record.get("owner", {}).get("wording", {}).items():
            assert store.on(id).owner.wording == wording and wording in text
        for conversation in record.get("view", {}).get("footnotes", {}).values():
            assert f"`conv:{conversation}`" in text or not record.get("has_page", True)
    assert read_decisions(root) == decisions
    assert not [finding for finding in audit(root).findings if finding.is_error]


def test_the_real_models_vault_shows_the_same_pages(tmp_path):
    root = clone(REAL_MODELS, tmp_path / "wiki")
    before = pages_of(root)
    # Its first sentence doesn't say who they are, and goes back to its section.
    before["About_me"] = before["About_me"].replace("# About me\n", "# About me\n\n## Other\n")

    Wiki(root)

    assert pages_of(root) == before


def test_a_pageless_things_claims_on_two_areas_stay_where_they_stood():
    def area(name, held):
        claims = {held.id: {"claim": held, "section": "s"}}
        fields = {"type": "area", "kind": "domain", "sections": {"s": ""}, "claims": claims}
        return FormerRecord(entity=name, title=name, stem=name, **fields)

    first, later = (
        claim(id, f"The user {does} Osk.").model_copy(update={"subject": "Osk", "date": month(n)})
        for id, does, n in (("a", "rows", 1), ("b", "paints", 2))
    )
    sent = {"a": "Rowing", "b": "Crafts"}
    thing = FormerRecord(entity="Osk", title="Osk", stem="Osk", has_page=False, sent=sent)

    add_former_records(store := Store(), [area("Crafts", later), area("Rowing", first), thing])

    assert [store.subject_of(id) for id in sent] == ["Osk", "Crafts"]


def test_a_source_page_gets_a_readable_name_and_keeps_the_owners_mark_note_and_links(tmp_path):
    root = clone(REAL_MODELS, tmp_path / "wiki")
    old = min((root / "sources").iterdir())
    text = old.read_text().replace("---\n", "---\nprivate: true\n", 1) + "\nMine.\n"
    old.write_text(text)
    (root / "Daily.md").write_text(f"[[{old.stem}]]")

    named = Wiki(root).source(old.stem)

    assert named.name == f"2026-03-09_Choir_rota.{old.name}" and named.read_text() == text
    assert (root / "Daily.md").read_text() == f"[[{named.stem}]]" and not old.exists()


def test_a_stage_that_is_gone_is_refused_with_todays_names():
    with pytest.raises(WikiwrightError, match=r"no stage 'twin'.*\broute\b"):
        require_stages(["twin"])
