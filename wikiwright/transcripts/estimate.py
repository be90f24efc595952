"""How much work a set of conversations is, guessed without a model."""

from dataclasses import dataclass

from wikiwright.transcripts.conversation import Conversation
from wikiwright.transcripts.prose import prose_spans

# Bytes of UTF-8 and not characters, which keeps the guess fair for other scripts.
_BYTES_PER_TOKEN = 4
_TOKENS_PER_SENTENCE = 20
# The calls that a sentence of the user's costs: few if it says nothing about them, many if it does.
_CALLS_PER_SENTENCE = (1, 7)


@dataclass
class Estimate:
    conversations: int = 0
    messages: int = 0
    user_messages: int = 0
    prose_tokens: int = 0
    user_sentences: int = 0

    def add(self, conversation: Conversation) -> None:
        self.conversations += 1
        for message in conversation.messages:
            size = sum(len(message.text[a:b].encode()) for a, b in prose_spans(message.text))
            tokens = -(-size // _BYTES_PER_TOKEN)
            self.messages += 1
            self.prose_tokens += tokens
            if message.role == "user":
                self.user_messages += 1
                self.user_sentences += -(-tokens // _TOKENS_PER_SENTENCE)

    @property
    def model_calls(self) -> tuple[int, int]:
        fewest, most = _CALLS_PER_SENTENCE
        return fewest * self.user_sentences, most * self.user_sentences
