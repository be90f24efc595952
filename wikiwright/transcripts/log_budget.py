"""A bound on the words that a log's reader holds until it reaches the end of its file."""

from wikiwright.transcripts import limits
from wikiwright.transcripts.context import RefusedError
from wikiwright.transcripts.conversation import Message

# Roughly what a message takes in memory besides its text.
_OVERHEAD_CHARACTERS = 200
_LINE_OVERHEAD_CHARACTERS = 60


class Holding:
    def __init__(self) -> None:
        self._characters = 0

    def keep(self, message: Message) -> Message:
        self._count(len(message.text) + _OVERHEAD_CHARACTERS)
        return message

    def keep_line(self, line: str) -> str:
        self._count(len(line) + _LINE_OVERHEAD_CHARACTERS)
        return line

    def _count(self, characters: int) -> None:
        self._characters += characters
        if self._characters > limits.CONVERSATION_CHARACTERS:
            raise RefusedError(
                f"log with over {limits.CONVERSATION_CHARACTERS:,} characters of messages; split it"
            )
