"""The pipeline, from top to bottom. Each step is one Celery task, and one row for each job.

`asks` names files in `prompts/`, and `then` the steps whose jobs it may add. The tests hold every
step to both.

To add a stage, write a function in `steps/` that takes a `Work` and returns its effect. Give it a
row here, name it in the `then` of the stage that queues it, and say what it does in
`workers/stage_words.py`. `tests/desk.py` runs it on a scripted model, and `docs/generate.py` renews
the manual's list.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from wikiwright.errors import WikiwrightError
from wikiwright.tasks.steps import (
    chunking,
    claiming,
    filing,
    gleaning,
    guarding,
    naming,
    noting,
    patching,
    placing,
    routing,
    triaging,
    wikifying,
)
from wikiwright.tasks.work import Effect, Work


@dataclass(frozen=True)
class Step:
    run: Callable[[Work], Effect]
    takes: str
    yields: str
    asks: str = ""
    then: str = ""


# From a conversation to checked statements.
READING = {
    "read": Step(
        chunking.read,
        takes="a conversation's new messages",
        yields="the places where its topic may change",
        then="segment chunk",
    ),
    "segment": Step(
        chunking.segment,
        takes="two of the user's messages",
        yields="a boundary, if the topic changes",
        asks="segment",
        then="segment",
    ),
    "chunk": Step(
        chunking.chunk,
        takes="the boundaries",
        yields="chunks, each on one topic",
        then="ignore sift glean",
    ),
    "ignore": Step(
        chunking.ignore,
        takes="a window of a chunk, and an ignored topic",
        yields="whether the chunk is left out",
        asks="ignore",
    ),
    "sift": Step(triaging.sift, takes="a chunk", yields="its passages", then="triage"),
    "secret": Step(
        guarding.secret,
        takes="a passage that may tell a secret",
        yields="the words to mask in its conversation",
        asks="secret",
    ),
    "triage": Step(
        triaging.triage,
        takes="a passage",
        yields="whether it is a fact, a reply, a question or nothing",
        asks="triage",
        then="state",
    ),
    "state": Step(
        claiming.state,
        takes="a passage, and the turns before it",
        yields="the statements worth keeping, with their evidence, and any secret",
        asks="state when verify worth lead",
        then="frame triage state",
    ),
    "frame": Step(
        claiming.frame,
        takes="a passage that gave statements",
        yields="a doubt, if it is fiction or someone else's",
        asks="frame pasted",
        then="verify",
    ),
    "verify": Step(
        claiming.verify,
        takes="a statement and its evidence",
        yields="its tier; or why it is a draft, and the user's own sentence in its place",
        asks="verify change triage worth",
        then="subjects verify",
    ),
}

# From a chunk to notes. `note` waits for all of its conversation's reading.
NOTING = {
    "glean": Step(gleaning.glean, takes="a chunk", yields="its exchanges", then="secret turn"),
    "turn": Step(
        gleaning.turn,
        takes="a message, and the question before it",
        yields="whether it follows up, and how that answer ended",
        asks="turn substance ending",
        then="about note",
    ),
    "about": Step(
        gleaning.about,
        takes="an exchange",
        yields="its subject, field and heading, if it is worth keeping",
        asks="finding about",
        then="note",
    ),
    "note": Step(
        noting.note,
        takes="an exchange",
        yields="a claim of the question and the blocks that answer it",
        asks="reconcile substance defines",
        then="route",
    ),
}

# From statements to claims, and from claims to edits for the committer. Up to `file`, a step sees
# its own conversation alone. Conversations then take turns at `route`, which settles all else.
FILING = {
    "subjects": Step(
        naming.subjects,
        takes="a statement",
        yields="mentions of its names and its area of life",
        asks="subjects",
        then="file verify",
    ),
    "file": Step(
        filing.file,
        takes="a statement and its names",
        yields="a claim, filed under one of them",
        asks="reconcile file standing when shelve",
        then="route",
    ),
    "route": Step(
        routing.route,
        takes="a name, or two pages' titles",
        yields="the thing that it stands for, known or new",
        asks="same",
        then="route type adjoin patch",
    ),
    "type": Step(
        placing.type_of,
        takes="a thing's first claim, or an untyped page",
        yields="its type",
        asks="type",
        then="fields relate",
    ),
    "adjoin": Step(
        noting.adjoin,
        takes="a note, and its subject's others",
        yields="an edit that adds it, in their section if it is the same question",
        asks="adjoin",
    ),
    "patch": Step(
        patching.patch,
        takes="a conversation's facts on one subject",
        yields="an edit that adds each, and its three nearest to compare it with",
        then="heading reconcile fields",
    ),
    "heading": Step(placing.heading, takes="a claim", yields="its section", asks="shelve"),
    "reconcile": Step(
        placing.reconcile,
        takes="two claims",
        yields="whether one repeats, outdates or contradicts the other",
        asks="reconcile support verify once",
    ),
    "fields": Step(
        placing.fields,
        takes="a claim, and its page's infobox fields",
        yields="those that it tells of",
        asks="fields",
        then="infobox",
    ),
    "infobox": Step(
        placing.infobox,
        takes="a claim and a field",
        yields="that field's value",
        asks="field ownership verify",
    ),
}

# The committer plans these for each article that changed, and lands their edits together. It also
# plans `route`, `type`, `heading`, `reconcile` and `fields`, where a page calls for them.
LIBRARIAN = {
    "relate": Step(
        wikifying.relate,
        takes="a claim that names another article",
        yields="an infobox link",
        asks="relation verify",
    ),
    "group": Step(
        wikifying.group,
        takes="a section",
        yields="the claims that could share a sentence",
        then="tighten",
    ),
    "tighten": Step(
        wikifying.tighten,
        takes="up to four claims",
        yields="one sentence that says them all and no more",
        asks="tighten intro support verify",
        then="tighten",
    ),
    "lead": Step(
        wikifying.refresh_lead,
        takes="an article",
        yields="its opening sentence, and the latest correction",
        asks="lead",
    ),
    "focus": Step(wikifying.focus, takes="a long section", yields="a split", asks="focus"),
    "refile": Step(
        wikifying.refile,
        takes="an area's claim that names a project or a person",
        yields="a move, or a signal",
        asks="file",
    ),
    "recheck": Step(
        wikifying.recheck,
        takes="a sentence that the owner reworded",
        yields="whether its quotes still bear it out",
        asks="support verify ownership",
    ),
}

PIPELINE = READING | NOTING | FILING | LIBRARIAN
# The dispatcher goes by this order.
STEPS = {name: step.run for name, step in PIPELINE.items()}


def require_stages(names: Iterable[str]) -> None:
    if unknown := sorted(set(names) - set(STEPS)):
        raise WikiwrightError(f"There is no stage {unknown[0]!r}. Choose from {', '.join(STEPS)}.")
