"""Tokenizing prompts for the in-process engines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from wikiwright.inference.engine import Chat

# How control tokens are spelled, for a model whose tokenizer is on a server.
USUAL_MARKERS = re.compile(
    r"<[|｜][^\s|｜]+[|｜]>|</?(?:s|think|start_of_turn|end_of_turn|tool_call|tool_response)>"
    r"|<(?:bos|eos)>|\[/?INST\]"
)


def split_prompt(tokenizer: Any, chat: Chat) -> tuple[list[int], list[int]]:
    """A prompt's tokens, as the part shared by all its questions and a rest that is never empty."""
    tokens = prompt_tokens(tokenizer, chat)
    fixed = _fixed_tokens(tokenizer, replace(chat, question=""))
    shared = min(shared_length(fixed, tokens), len(tokens) - 1)
    return tokens[:shared], tokens[shared:]


def option_tokens(tokenizer: Any, options: Sequence[str]) -> list[list[int]]:
    """For each option, the first tokens of its spellings, less those that two options share."""
    firsts = [
        {
            tokenizer.encode(space + spelling, add_special_tokens=False)[0]
            for spelling in (option, option.lower(), option.capitalize())
            for space in ("", " ")
        }
        for option in options
    ]
    return [
        sorted(token for token in tokens if sum(token in other for other in firsts) == 1)
        for tokens in firsts
    ]


@lru_cache(maxsize=64)
def _fixed_tokens(tokenizer: Any, chat: Chat) -> list[int]:
    # Templates differ, so the fixed part is found as what two unlike questions have in common.
    first, second = (prompt_tokens(tokenizer, replace(chat, question=text)) for text in ("a", "1"))
    return first[: shared_length(first, second)]


def prompt_tokens(tokenizer: Any, chat: Chat) -> list[int]:
    """What the model reads before it answers. Training rows start with the same tokens."""
    text = tokenizer.apply_chat_template(
        as_text(chat, _markers(tokenizer)),
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
        **_undated(tokenizer.chat_template),
    )
    return list(tokenizer.encode(text, add_special_tokens=False))


def _undated(template: object) -> dict[str, str]:
    """Today's date in a template would change every cached prefix, and answers, at midnight."""
    if not isinstance(template, str) or "strftime_now" not in template:
        return {}
    return {"chat_template": "{% macro strftime_now(_) %}unknown{% endmacro %}" + template}


def as_text(chat: Chat, markers: re.Pattern[str]) -> list[dict[str, str]]:
    """Its messages, in which a typed control token is broken by a space and so can't end a turn."""
    return [
        turn | {"content": markers.sub(lambda m: f"{m[0][0]} {m[0][1:]}", turn["content"])}
        for turn in chat.messages()
    ]


@lru_cache(maxsize=4)
def _markers(tokenizer: Any) -> re.Pattern[str]:
    # Not every control token is listed as special.
    added = (token for token in tokenizer.get_added_vocab() if token[0] + token[-1] in ("<>", "[]"))
    return re.compile("|".join(map(re.escape, {*tokenizer.all_special_tokens, *added})) or "(?!)")


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
