"""What a change would do, as counts and as a diff."""

import difflib
from collections import Counter
from typing import Any

from wikiwright.vault.change import Change
from wikiwright.vault.record import Record


def summarize(change: Change) -> dict[str, Any]:
    done: Counter[str] = Counter()
    changed, children = [], []
    for entity, after in change.changed().items():
        before = change.articles[entity].stored
        if after is None:
            continue
        if before is None or before.view.digest != after.view.digest:
            changed.append(after.stem)
        old = before or Record(entity=entity, title="", stem="", type=after.type)
        done["typed"] += old.type != after.type
        done["tightened"] += sum(r not in old.rewordings for r in after.rewordings)
        done["split"] += len(after.children) - len(old.children)
        done["series"] += bool(after.series_of and not old.series_of)
        done["signals"] += len({s.id for s in after.signals} - {s.id for s in old.signals})
        children += [child.entity for child in after.children if child not in old.children]
    return {"changed": changed, "children": children, "done": dict(done)}


def diff(change: Change) -> str:
    lines: list[str] = []
    for path, file in sorted(change.files().items()):
        if not path.startswith(".wikiwright/"):
            old, new = (
                (content or b"").decode(errors="replace").splitlines()
                for content in (file.before, file.after)
            )
            lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "\n".join(lines)
