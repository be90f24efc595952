"""What a change would do, as counts and as a diff."""

import difflib
from collections import Counter
from typing import Any

from wikiwright.text import readable
from wikiwright.vault.record.store import UNDECIDED
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.files import files_of


def summarize(change: Change) -> dict[str, Any]:
    store = change.store
    done: Counter[str] = Counter()
    changed, children = [], []
    for entity, old in change.before().items():
        if (new := store.sheets.get(entity)) is None:
            continue
        if old is None or old.view.digest != new.view.digest:
            changed.append(new.stem)
        old = old or new.model_copy(update={"children": [], "series_of": None, "signals": []})
        done["typed"] += old.type != new.type
        done["split"] += len(new.children) - len(old.children)
        done["series"] += bool(new.series_of and not old.series_of)
        done["signals"] += len({s.id for s in new.signals} - {s.id for s in old.signals})
        children += [child.entity for child in new.children if child not in old.children]
    for id, decided in store.before(store.decided).items():
        was, now = decided or UNDECIDED, store.on(id)
        done["tightened"] += now.rewording not in (None, was.rewording)
        done["moved"] += now.moved_to != was.moved_to
    return {"changed": changed, "children": children, "done": dict(done)}


def page_changes(change: Change) -> dict[str, list[str]]:
    """The titles of the pages that are made, changed and removed."""
    pages: dict[str, list[str]] = {"made": [], "changed": [], "removed": []}
    for entity, before in change.before().items():
        old, new = (
            s if s and s.has_page else None for s in (before, change.store.sheets.get(entity))
        )
        if new and (not old or old.view.digest != new.view.digest):
            pages["changed" if old else "made"].append(new.title)
        elif old and not new:
            pages["removed"].append(old.title)
    return {what: sorted(titles) for what, titles in pages.items()}


def diff(change: Change) -> str:
    lines: list[str] = []
    for path, file in sorted(files_of(change).items()):
        if not path.startswith(".wikiwright/"):
            old, new = (
                readable(content or b"").splitlines() for content in (file.before, file.after)
            )
            lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "\n".join(lines)
