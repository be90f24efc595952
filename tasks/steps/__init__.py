"""Every stage's step, in pipeline order. Each name is one Celery task."""

from collections.abc import Callable

from wikiwright.tasks.steps import (
    chunking,
    claiming,
    filing,
    patching,
    placing,
    routing,
    screening,
    wikifying,
)
from wikiwright.tasks.work import Effect, Work

STEPS: dict[str, Callable[[Work], Effect]] = {
    "read": chunking.read,
    "segment": chunking.segment,
    "chunk": chunking.chunk,
    "label": chunking.label,
    "ignore": chunking.ignore,
    "sift": screening.sift,
    "refer": screening.refer,
    "screen": screening.screen,
    "claim": claiming.claim,
    "ground": claiming.ground,
    "extract": routing.extract,
    "domain": routing.domain,
    "route": routing.route,
    "file": filing.file,
    "explain": filing.explain,
    "create": placing.create,
    "type": placing.choose_type,
    "section": placing.section,
    "heading": placing.heading,
    "patch": patching.patch,
    "compare": patching.compare,
    "infobox": patching.infobox,
    **wikifying.STEPS,
}
