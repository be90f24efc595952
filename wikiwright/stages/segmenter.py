"""Segment, for an adapter that reads a run of messages and answers with chunks as JSON."""

import re
from collections.abc import Sequence
from uuid import UUID

from pydantic import BaseModel, Field, ValidationError

from wikiwright.errors import BadAnswerError
from wikiwright.inference.prompting.adapter_prompts import SEGMENTER
from wikiwright.ledger.knowledge.chunks import StoredMessage
from wikiwright.names import stable_id
from wikiwright.stages.model import Model
from wikiwright.stages.segment import as_label, prose

_WINDOW_MESSAGES = 20
_MESSAGE_CHARACTERS = 400
_FENCE = re.compile(r"\A```(?:json)?|```\Z")


class _Chunk(BaseModel):
    start_message_uuid: str
    end_message_uuid: str
    label: str


class _Answer(BaseModel):
    chunks: list[_Chunk] = Field(min_length=1)


def windows(messages: Sequence[StoredMessage]) -> list[Sequence[StoredMessage]]:
    """Each opens with the last message of the one before, so that no seam goes unjudged."""
    starts = range(0, len(messages) - 1, _WINDOW_MESSAGES - 1)
    return [messages[start : start + _WINDOW_MESSAGES] for start in starts]


def find_topics(model: Model, messages: Sequence[StoredMessage], user: str) -> dict[int, str]:
    """The position at which each topic opens, and its label.

    Only openings are returned, so a message that the answer skips stays in the chunk before it.
    """
    lines = [
        f"[{user if message.role == 'user' else message.role}] ({_uuid(message)}) "
        + " ".join(prose(message.text).split())[:_MESSAGE_CHARACTERS]
        for message in messages
    ]
    written = model.write(SEGMENTER, messages="\n".join(lines))
    try:
        answer = _Answer.model_validate_json(_FENCE.sub("", written))
    except ValidationError:
        raise BadAnswerError(
            "The segmenter's answer is not JSON `chunks`, each with a start_message_uuid, "
            "an end_message_uuid and a label."
        ) from None
    positions = {_uuid(message): message.position for message in messages}
    labels: dict[int, str] = {}
    reached = -1
    for chunk in answer.chunks:
        start = positions.get(chunk.start_message_uuid.lower())
        end = positions.get(chunk.end_message_uuid.lower())
        if start is None or end is None:
            raise BadAnswerError("The segmenter named a message that it was not shown.")
        if not reached < start <= end:
            raise BadAnswerError("The segmenter's chunks overlap or are out of order.")
        # What it skips at the start has no chunk before it, so it joins the first.
        labels[start if labels else messages[0].position] = as_label(chunk.label)
        reached = end
    return labels


def _uuid(message: StoredMessage) -> str:
    return str(UUID(stable_id(message.id, length=32), version=4))
