"""`wikiwright doctor`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from wikiwright.cli.options import json_option, model_options, vault_option
from wikiwright.cli.signals import interruptible
from wikiwright.settings import load_settings
from wikiwright.workers.diagnosis import diagnose


@click.command("doctor")
@vault_option
@model_options
@click.option("--load-model", is_flag=True, help="Also load the model, downloading it if need be.")
@json_option
def doctor_command(vault: Path | None, load_model: bool, as_json: bool, **overrides: Any) -> None:
    """Check the disk, the vault, the servers and the model, and name the remedy for each fault."""
    findings = []
    with interruptible():
        for finding in diagnose(load_settings(vault=vault, **overrides), load_model=load_model):
            findings.append(finding)
            if not as_json:
                click.echo(f"{'ok' if finding.ok else 'FAULT':7}{finding.check:10}{finding.detail}")
    healthy = all(finding.ok for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": healthy, "checks": [asdict(each) for each in findings]}))
    if not healthy:
        raise click.exceptions.Exit(1)
