"""What each stage does, for someone who watches the work. In the pipeline's order."""

from collections.abc import Iterable

STAGE_WORDS = {
    "read": "Opening chats",
    "segment": "Finding changes of topic",
    "chunk": "Cutting chats by topic",
    "ignore": "Leaving out ignored topics",
    "sift": "Cutting messages into passages",
    "secret": "Looking for secrets",
    "triage": "Looking for facts",
    "state": "Writing facts down",
    "frame": "Telling fact from fiction",
    "verify": "Checking facts against quotes",
    "glean": "Pairing questions with replies",
    "turn": "Following the conversation",
    "about": "Naming each question's subject",
    "note": "Copying answers",
    "subjects": "Finding names",
    "file": "Choosing pages",
    "route": "Matching names to things",
    "type": "Choosing page types",
    "adjoin": "Finding repeated questions",
    "patch": "Adding to pages",
    "heading": "Choosing sections",
    "reconcile": "Finding repeats and corrections",
    "infobox": "Filling infoboxes",
    "relate": "Linking infoboxes",
    "group": "Grouping sentences",
    "tighten": "Joining sentences",
    "lead": "Writing leads",
    "focus": "Splitting long sections",
    "refile": "Moving facts to better pages",
    "recheck": "Checking your rewordings",
}


def stage_words(stage: str) -> str:
    # A refused edit that no job made is listed under `commit`.
    other = "Writing pages" if stage == "commit" else "Finishing an earlier release's work"
    return STAGE_WORDS.get(stage, other)


def in_order(stages: Iterable[str]) -> dict[str, str]:
    """Each with its words. Those of earlier releases come last."""
    given = list(stages)
    return {stage: stage_words(stage) for stage in (*STAGE_WORDS, *given) if stage in given}
