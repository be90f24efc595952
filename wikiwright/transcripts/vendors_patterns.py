"""detect-secrets' patterns. It is slow to import, so a home that has indexes keeps a copy."""

import json
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.home import indexes_folder, write_private
from wikiwright.names import stable_id

# Each detector's patterns, and the names that secrets are given to.
Patterns = tuple[dict[str, list[str]], list[str]]


def vendors_patterns() -> Patterns:
    path, installation = indexes_folder() / "patterns.json", _installation()
    with suppress(OSError, ValueError, TypeError):
        seal, detectors, keywords = json.loads(path.read_bytes())
        # A copy that is damaged, or is another release's, would let secrets through.
        if seal == stable_id(installation, detectors, keywords):
            return detectors, keywords
    patterns = _imported()
    with suppress(OSError, WikiwrightError):
        if path.parent.is_dir():
            write_private(path, json.dumps([stable_id(installation, *patterns), *patterns]))
    return patterns


def _installation() -> str:
    """It changes when detect-secrets, or this file, is installed anew."""
    spec = find_spec("detect_secrets")
    files = [Path(__file__), Path(str(spec and spec.origin))]
    return str([(file, file.stat().st_ctime_ns) for file in files])


def _imported() -> Patterns:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.keyword import DENYLIST

    detectors = {
        detector.__name__: [
            ("(?i)" if rule.flags & re.I else "") + rule.pattern.strip()
            for rule in getattr(detector(), "denylist", ())
        ]
        for detector in get_mapping_from_secret_type_to_class().values()
    }
    return detectors, list(DENYLIST)
