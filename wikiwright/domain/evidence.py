"""The words that a claim rests on."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Role = Literal["user", "assistant", "other"]


class Evidence(BaseModel):
    """A span of one message."""

    model_config = ConfigDict(frozen=True)

    message: str
    # The message's place in its conversation, and the quote's place in the message.
    position: int
    offset: int
    role: Role
    speaker: str | None = None
    quote: str
