"""Whether a worker and its hub would ask the model the same questions, and store them alike."""

import hashlib
from functools import cache
from pathlib import Path

import wikiwright
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.migrations import applied_migrations, known_migrations
from wikiwright.ledger.queue.fleet import Terms, read_terms

_REMEDY = "Install the same version of wikiwright on both machines."


@cache
def prompts_hash() -> str:
    digest = hashlib.sha256()
    package = Path(wikiwright.__file__).parent
    for path in [*sorted(package.glob("prompts/*.yaml")), package / "adapters/reader/recipe.yaml"]:
        digest.update(f"{path.name}\0{path.read_text(encoding='utf-8')}\0".encode())
    return digest.hexdigest()[:12]


def check_compatible(conn: Connection) -> Terms:
    hub, own = applied_migrations(conn), set(known_migrations())
    if not hub:
        raise WikiwrightError("The database holds no ledger yet. Start `wikiwright hub` first.")
    if hub != own:
        older = "this machine" if max(own) < max(hub) else "the hub"
        raise WikiwrightError(
            f"This worker is refused: its schema is version {max(own)} and the hub's is "
            f"{max(hub)}. Upgrade wikiwright on {older}."
        )
    terms = read_terms(conn)
    if terms.prompts_hash not in (None, prompts_hash()):
        raise WikiwrightError(
            f"This worker is refused: its prompts ({prompts_hash()}) differ from the hub's "
            f"({terms.prompts_hash}). {_REMEDY}"
        )
    return terms
