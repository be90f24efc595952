"""The kind of claim behind each sentence of a page.

Read as plain JSON: a brief must start quickly, and the records' models are slow to import.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wikiwright.vault.errors import DamagedFileError
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.record.paths import claims_path, likely_sheets


def claim_kinds(vault: Path, stem: str, names: Iterable[str]) -> dict[str, str]:
    """By the sentence's plain text."""
    for path in likely_sheets(vault, stem, names):
        try:
            sheet = _read(path)
            if sheet.get("stem") == stem and sheet.get("has_page", True):
                return _kinds(vault, sheet)
        except (KeyError, TypeError, AttributeError):
            raise DamagedFileError(path) from None
    return {}


def _kinds(vault: Path, sheet: Any) -> dict[str, str]:
    view = sheet.get("view", {})
    # Format 1 has them in the page's own file.
    claims = sheet.get("claims", {})
    for id in {each["conversation"] for each in view.get("laid", {}).get("placed", {}).values()}:
        claims |= _read(vault / claims_path(id)).get("claims", {})
    return {
        plain(written["markdown"]): claims[id]["claim"].get("kind", "fact")
        for id, written in view.get("sentences", {}).items()
        if id in claims
    }


def _read(path: Path) -> Any:
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        raise DamagedFileError(path) from None
    if not isinstance(stored, dict) or stored.get("version", 1) != 1:
        raise DamagedFileError(path)
    return stored
