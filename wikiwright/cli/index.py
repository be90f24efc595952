"""`wikiwright index`."""

import json
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from wikiwright.amounts import counted
from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.inference.weights.download import model_folder
from wikiwright.reading.ledger_link import LedgerLink
from wikiwright.reading.ledger_search import update_transcript_index
from wikiwright.reading.meaning import EmbeddingRanker
from wikiwright.reading.ranking import load_ranker
from wikiwright.reading.wiki import open_wiki
from wikiwright.settings import load_settings


@click.command("index")
@vault_option
@json_option
def index_command(vault: Path | None, as_json: bool) -> None:
    """Bring the search index up to date now, and download the encoder if it is missing."""
    root, settings = resolve_vault(vault), load_settings()
    if not settings.ranker and settings.embedder != "none":
        model_folder(settings.embedder)
    sentences = embed_new_sentences(root)
    with LedgerLink(root).connection() as conn:
        if conn:
            update_transcript_index(conn, root)
    text = f"Indexed {counted(sentences, 'sentence')}."
    click.echo(json.dumps({"sentences": sentences}) if as_json else text)


def embed_new_sentences(vault: Path) -> int:
    """Returns how many the vault has."""
    with open_wiki(vault) as wiki:
        _, passages = wiki.index.passages()
    if isinstance(ranker := load_ranker(vault), EmbeddingRanker):
        with Progress(console=Console(stderr=True), transient=True) as progress:
            task = progress.add_task("Indexing by meaning")

            def show(done: int, total: int) -> bool:
                progress.update(task, completed=done, total=total)
                return True

            ranker.index(passages, show)
    return len(passages)
