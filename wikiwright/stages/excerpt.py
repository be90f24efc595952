"""What the model is shown of a chat: one passage, and the turns that explain it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

from wikiwright.domain.evidence import Evidence
from wikiwright.ledger.knowledge.chunks import StoredMessage
from wikiwright.stages.model import Model
from wikiwright.stages.sentences import Sentence, split_passages, split_sentences
from wikiwright.stages.spelling import clipped, find_name, normalize, stems, words

_EARLIER = 150
_GIST = 280
_OPTION = 50
_MOST_OPTIONS = 4
_BY_CHANCE = 0.2
# In log-odds. What the earlier words support less than this, they did not say.
_NEWS = -5.0
_ITEM_MARK = re.compile(r"(?m)^(?:#+ +)?\**(?:\d+[.)]|[-*+•]) +\Z|^#+ +\Z")


@dataclass(frozen=True)
class Excerpt:
    passage: Evidence
    earlier: tuple[Evidence, ...] = ()
    project: str = ""

    @property
    def message(self) -> str:
        label = "Assistant: " if self.passage.role != "user" else ""
        return label + _plain(self.passage)

    @property
    def context(self) -> str:
        return context_of(self.earlier, self.project)

    @property
    def own_words(self) -> str:
        turns = (*self.earlier, self.passage)
        return "\n".join(_plain(turn) for turn in turns if turn.role == "user")

    def cited(self, statement: str, shortest: int) -> Evidence:
        """The run of sentences that gives the statement its words, or else the whole passage.

        So the vault holds no more of a chat than it needs, and `forget` takes no neighbour along.
        """
        passage, wanted = self.passage, stems(statement)
        given = wanted & stems(passage.quote)
        # A translation or a free paraphrase doesn't show which sentences it rests on.
        if len(given) <= len(wanted) / 2:
            return passage
        runs = (
            (first.start, passage.quote[first.start : last.end])
            for first, last in combinations_with_replacement(split_sentences(passage.quote), 2)
        )
        enough = [run for run in runs if len(run[1]) >= shortest and given <= stems(run[1])]
        start, quote = min(enough, key=lambda run: len(run[1]), default=(0, passage.quote))
        return passage.model_copy(update={"offset": passage.offset + start, "quote": quote})

    def is_spliced(self, statement: str) -> bool:
        """Whether it takes words from several of the passage's sentences."""
        given = stems(statement) & stems(self.passage.quote) - stems(self.project)
        return not any(given <= stems(one.text) for one in split_sentences(self.passage.quote))

    def only_repeats(self, model: Model, statement: str) -> bool:
        """Whether it is from the user's earlier words, which were read by themselves."""
        wanted = stems(statement) - stems(self.project)
        earlier = " ".join(turn.quote for turn in self.earlier if turn.role == "user")
        # Stems leave out a short word, which may be the whole news: "It is red."
        last = words(statement)[-1:]
        if any(find_name(w, self.passage.quote) and not find_name(w, earlier) for w in last):
            return False
        before, said = wanted & stems(earlier), stems(self.passage.quote) - stems(earlier)
        # A word or two may be shared by chance, while the passage's point goes untold.
        if len(before) < len(wanted) / 2 or len(wanted & said) > _BY_CHANCE * len(said):
            return False
        # A correction has the old words too: "I don't have it any more."
        context = context_of((), self.project)
        return model.lean("verify", context=context, message=earlier, claim=statement) > _NEWS

    def leaned_on(self, statement: str) -> tuple[Evidence, ...]:
        """The earlier turns that give the statement a word, which are evidence for it too."""
        missing = stems(statement) - stems(f"{self.passage.quote} {self.project}")
        cited = []
        for turn in reversed(self.earlier):
            if given := missing & stems(turn.quote):
                cited.append(turn)
                missing -= given
        return tuple(reversed(cited))


def context_of(turns: Sequence[Evidence], project: str = "") -> str:
    lines = [f"Project: {project}"] if project else []
    lines += [f"User: {_plain(turn)}" for turn in turns if turn.role == "user"]
    if reply := " ".join(_plain(turn) for turn in turns if turn.role != "user"):
        lines.append(f"Assistant: {reply}")
    return "".join(f"{line}\n" for line in lines)


def evidence(message: StoredMessage, span: Sentence, longest: int | None = None) -> Evidence:
    return Evidence(
        message=message.id,
        position=message.position,
        offset=span.start,
        role=message.role,
        speaker=message.speaker,
        quote=clipped(span.text, longest or len(span.text)),
    )


def earlier_words(
    before: Sequence[StoredMessage], opening: int, message: StoredMessage, start: int
) -> list[Evidence]:
    """The user's last passage, and the one that opened this message or else this chunk.

    `opening` is the position at which the chunk opens.
    """
    if passages := split_passages(message.text[:start]):
        shown = [(message, passages[0]), (message, passages[-1])]
    else:
        own = [other for other in before if other.role == "user"]
        sources = [other for other in own if other.position >= opening][:1] + own[-1:]
        shown = [(other, first) for other in sources for first in split_passages(other.text)[:1]]
    return list(dict.fromkeys(evidence(source, span, _EARLIER) for source, span in shown))


def gist(model: Model, reply: StoredMessage, answer: str) -> list[Evidence]:
    """What an answer may refer to: the reply's options, its close, and what is nearest."""
    sentences = split_sentences(reply.text, _GIST)
    if sum(len(sentence.text) for sentence in sentences) <= _GIST:
        return [evidence(reply, sentence) for sentence in sentences]
    options = [s for s in sentences if _ITEM_MARK.search(reply.text, s.start - 12, s.start)]
    nearness = model.nearness(answer, [sentence.text for sentence in sentences])
    nearest = sorted(sentences, key=dict(zip(sentences, nearness, strict=True)).__getitem__)[::-1]
    wanted = [
        evidence(reply, nearest[0], _EARLIER),
        *(evidence(reply, option, _OPTION) for option in options[:_MOST_OPTIONS]),
        *(evidence(reply, sentence, _EARLIER) for sentence in (sentences[-1], *nearest[1:3])),
    ]
    kept: dict[int, Evidence] = {}
    for number, piece in enumerate(wanted):
        # A gap among the options would change which of them is the second.
        is_option = number <= len(options[:_MOST_OPTIONS])
        if is_option or sum(len(other.quote) for other in (*kept.values(), piece)) <= _GIST:
            kept.setdefault(piece.offset, piece)
    return [kept[offset] for offset in sorted(kept)]


def _plain(turn: Evidence) -> str:
    """On one line, so that no message can pass for another turn."""
    return normalize(turn.quote.replace("**", ""))
