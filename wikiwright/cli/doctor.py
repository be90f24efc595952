"""`wikiwright doctor`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from wikiwright.cli.options import json_option, model_options, vault_option
from wikiwright.cli.signals import interruptible
from wikiwright.errors import WikiwrightError
from wikiwright.evaluation.self_test import PLAIN_ENGINES, machine_report, self_test
from wikiwright.inference.loading import choose_engine
from wikiwright.settings import Settings, load_settings
from wikiwright.workers.diagnosis import Finding, diagnose, weight_bytes


@click.command("doctor")
@vault_option
@model_options
@click.option("--load-model", is_flag=True, help="Also load the model, downloading it if need be.")
@click.option(
    "--self-test/--no-self-test",
    "is_tested",
    default=None,
    help="Check the engine's answers. Default: on a Mac, once the model is on disk.",
)
@json_option
def doctor_command(
    vault: Path | None, load_model: bool, is_tested: bool | None, as_json: bool, **overrides: Any
) -> None:
    """Check the disk, the vault, the servers and the model, and name the remedy for each fault."""
    findings = []
    with interruptible():
        for finding in _findings(load_settings(vault=vault, **overrides), load_model, is_tested):
            findings.append(finding)
            if not as_json:
                click.echo(f"{'ok' if finding.ok else 'FAULT':7}{finding.check:10}{finding.detail}")
    healthy = all(finding.ok for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": healthy, "checks": [asdict(each) for each in findings]}))
    if not healthy:
        raise click.exceptions.Exit(1)


def _findings(settings: Settings, load_model: bool, is_tested: bool | None) -> Iterator[Finding]:
    yield from diagnose(settings, load_model=load_model)
    try:
        engine, model = choose_engine(settings.engine, settings.model, settings.engine_url)
        if is_tested is None:
            is_tested = sys.platform == "darwin" and engine == "mlx" and weight_bytes(model) > 0
        if is_tested and engine not in PLAIN_ENGINES:
            yield Finding("engine", True, f"There is no self-test for {engine}.")
        elif is_tested:
            yield Finding("machine", True, machine_report())
            result = self_test(engine, model)
            yield Finding("engine", result.passed, f"{model} in {engine}. {result}")
    except WikiwrightError as error:
        if is_tested:
            yield Finding("engine", False, str(error))
