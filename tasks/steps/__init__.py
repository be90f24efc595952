"""Every stage's step, in pipeline order. Each name is one Celery task."""

from collections.abc import Callable

from wikiwright.tasks.steps import (
    chunking,
    claiming,
    filing,
    naming,
    patching,
    placing,
    released,
    routing,
    surveying,
    triaging,
    wikifying,
)
from wikiwright.tasks.work import Effect, Work

STEPS: dict[str, Callable[[Work], Effect]] = {
    "read": chunking.read,
    "segment": chunking.segment,
    "chunk": chunking.chunk,
    "ignore": chunking.ignore,
    "sift": triaging.sift,
    "triage": triaging.triage,
    "topic": naming.topic,
    "state": claiming.state,
    "frame": claiming.frame,
    "learn": claiming.learn,
    "verify": claiming.verify,
    "subjects": naming.subjects,
    "route": routing.route,
    "file": filing.file,
    "create": placing.create,
    "type": placing.choose_type,
    "heading": placing.heading,
    "patch": patching.patch,
    "rivals": patching.find_rivals,
    "reconcile": patching.reconcile,
    "infobox": patching.infobox,
    **wikifying.STEPS,
    "survey": surveying.survey,
    **released.STEPS,
}
