"""Tokenizing prompts for the in-process engines."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from wikiwright.inference.engine import Chat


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
    question = chat.question
    for marker in tokenizer.all_special_tokens:
        # A transcript that spells out a turn marker must not be able to end the turn.
        question = question.replace(marker, f"{marker[0]} {marker[1:]}")
    text = tokenizer.apply_chat_template(
        replace(chat, question=question).messages(),
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    return list(tokenizer.encode(text, add_special_tokens=False))


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
