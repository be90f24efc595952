"""Who a speaker's label stands for."""

import unicodedata
from collections.abc import Sequence

from wikiwright.transcripts.conversation import Role
from wikiwright.transcripts.limits import TITLE_CHARACTERS

ROLE_LABELS: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "prompter", "用户"), "user"),
    **dict.fromkeys(
        ("assistant", "ai", "bot", "model", "agent", "ai assistant", "助手"), "assistant"
    ),
    **dict.fromkeys(("gpt", "chatgpt", "claude", "gemini", "bard", "bing"), "assistant"),
    **dict.fromkeys(("copilot", "github copilot", "cursor", "codex", "grok"), "assistant"),
}
MACHINE_LABELS = {
    *("system", "developer", "tool", "function", "function_call", "function_response"),
    *("observation", "tool_call", "tool_response", "tool_result", "ipython", "reasoning"),
}


def _folded(name: str) -> str:
    # Meeting tools add "(Host)" or pronouns.
    return " ".join(
        unicodedata.normalize("NFKC", name[:TITLE_CHARACTERS]).partition("(")[0].casefold().split()
    )


def named_role(speaker: str, me: Sequence[str]) -> Role:
    """Only the whole name counts: Sam is not Sam Okafor, who may be in the same meeting."""
    name = _folded(speaker) if me else ""
    return "user" if name and name in map(_folded, me) else "other"
