"""`wikiwright ask`."""

from contextlib import closing
from pathlib import Path

import click

from wikiwright.cli.options import json_option, model_options, resolve_vault, vault_option
from wikiwright.cli.reading import budget_option, joined, show
from wikiwright.inference.loading import load_engine
from wikiwright.reading.answering import Answer, answer
from wikiwright.reading.context import build_context, source_line
from wikiwright.reading.wiki import open_wiki
from wikiwright.settings import load_settings


@click.command("ask")
@click.argument("question", nargs=-1, required=True)
@budget_option
@model_options
@vault_option
@json_option
def ask_command(
    question: tuple[str, ...], budget: int, vault: Path | None, as_json: bool, **model: str | None
) -> None:
    """Answer a question from the wiki with the local model, with citations."""
    with open_wiki(resolve_vault(vault)) as wiki:
        pack = build_context(wiki, joined(question), budget)
    answered = Answer(pack.text, [])
    if pack.facts:
        settings = load_settings(**model)
        engine = load_engine(
            settings.engine, settings.model, settings.engine_url, settings.engine_key
        )
        with closing(engine):
            answered = answer(engine, joined(question), pack)
    sources = "\n".join(source_line(*numbered) for numbered in enumerate(answered.sources, 1))
    show(answered, f"{answered.text}\n\n{sources}".rstrip(), as_json)
