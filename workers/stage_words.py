"""What each stage does, for someone who watches the work. In the pipeline's order."""

from collections.abc import Collection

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
    "fields": "Looking for infobox values",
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
    # A refused edit is listed under the job that made it, or else under `commit`.
    return STAGE_WORDS.get(stage, "Writing pages")


def in_order(stages: Collection[str]) -> dict[str, str]:
    """Each with its words."""
    return {stage: words for stage, words in STAGE_WORDS.items() if stage in stages}
