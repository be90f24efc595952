"""`wikiwright check`."""

import json
import os
from contextlib import nullcontext
from pathlib import Path

import click

from wikiwright.amounts import counted
from wikiwright.cli.options import json_option, resolve_vault, vault_option
from wikiwright.cli.terminal import printable
from wikiwright.vault.audit import audit
from wikiwright.vault.git.repository import Repository, is_wiki, require_vault
from wikiwright.vault.record.stored import FORMAT_PATH
from wikiwright.vault.writer import held_still


@click.command("check")
@vault_option
@json_option
def check_command(vault: Path | None, as_json: bool) -> None:
    """Audit the vault against its format. Changes nothing, and needs no server."""
    root = resolve_vault(vault)
    if (root / FORMAT_PATH).exists() or not is_wiki(root):
        require_vault(root)
    # A commit in between would pair a page with another version's record.
    may_have_committer = os.access(Repository(root).work_dir, os.W_OK)
    with held_still(root) if may_have_committer else nullcontext():
        result = audit(root)
    errors = [finding for finding in result.findings if finding.is_error]
    notes = [finding for finding in result.findings if not finding.is_error]
    if as_json:
        listed = {
            name: [{"path": finding.path, "message": finding.message} for finding in findings]
            for name, findings in (("errors", errors), ("notes", notes))
        }
        click.echo(json.dumps({"ok": not errors, "articles": result.articles, **listed}))
    else:
        for finding in (*errors, *notes):
            level = "error" if finding.is_error else "note"
            click.echo(printable(f"{finding.path}: {level}: {finding.message}"))
        click.echo(f"{counted(result.articles, 'article')}, {counted(len(errors), 'error')}.")
    if errors:
        raise SystemExit(1)
