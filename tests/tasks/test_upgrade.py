"""A ledger and a vault from before the passage reader, with a job of each old kind queued."""

import json
from pathlib import Path

from psycopg.types.json import Jsonb

from wikiwright.ledger import migrations
from wikiwright.ledger.database import connect

# Written by that release with a scripted model. Each chat is named for the stage it stopped at.
RELEASE = Path(__file__).parent / "releases" / "schema_006.jsonl"


def restore(conn, vault, monkeypatch):
    conn.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    released = {n: path for n, path in migrations.known_migrations().items() if n <= 6}
    monkeypatch.setattr(migrations, "known_migrations", lambda: released)
    migrations.migrate(conn)
    for line in map(json.loads, RELEASE.read_text().splitlines()):
        if "file" in line:
            (vault / line["file"]).parent.mkdir(parents=True, exist_ok=True)
            (vault / line["file"]).write_text(line["text"])
        else:
            conn.execute(
                f"INSERT INTO {line['table']} OVERRIDING SYSTEM VALUE"
                f" SELECT * FROM jsonb_populate_record(NULL::{line['table']}, %s)",
                [Jsonb(line["row"])],
            )
    conn.execute("SELECT setval(oid, 1000) FROM pg_class WHERE relkind = 'S'")


def test_queued_jobs_finish_and_old_claims_keep_their_citations(
    new_wiki, database_url, monkeypatch
):
    wiki = new_wiki
    with connect(database_url) as conn:
        restore(conn, wiki.vault, monkeypatch)
    lines = wiki.page("Fenwick_Toaster").splitlines()
    # The link after the citation follows its source page's name.
    toaster = [line.partition("[[sources/")[0] for line in lines if "[^1]" in line]

    (wiki.vault / "Meta").mkdir(exist_ok=True)
    (wiki.vault / "Meta" / "Notability.md").write_text("---\nowned: 1\n---\n")
    summary = wiki.run(wikify_minutes=0)

    assert summary["failed"] == 0
    assert wiki.stems() == [
        "About_me", "Brannock_Kettle", "Cedar_Canoe", "Copper_Lamp", "Fenwick_Toaster",
        "Garnet_Stove", "Linen_Tent", "Maple_Sled", "Paper_Fan", "Walnut_Desk",
    ]  # fmt: skip
    assert len(toaster) == 2 and all(line in wiki.page("Fenwick_Toaster") for line in toaster)
    assert "is green" in wiki.page("Copper_Lamp")
    assert "- Until 2026-11: The user owns a Brannock Kettle." in wiki.page("Brannock_Kettle")
