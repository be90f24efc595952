"""The label, such as "Prompted", that Takeout puts before each prompt in the user's language."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import takewhile

from wikiwright.transcripts.context import Context

_KNOWN = re.compile(
    r"(?:Prompted|Asked|Said|Live Prompt|Submitted query|Pokyn|Hiciste la petición"
    r"|Υποβλήθηκε το ερώτημα)(?:\s+|$)"
    r"|(?:Eingegebener Prompt|Wysłano zapytanie|Has dicho|送信したメッセージ)[:：]\s*",
    re.I,
)
_KNOWN_ENDING = " と言いました"
_OTHER_ACTIVITY = re.compile(r"(?:Gave feedback|Created|Used|Selected|Searched)\b|[^:]{0,40}Canvas")
_LONGEST = 40
# A label ends at its colon, or at the no-break space that the HTML puts after it.
_CLOSED = re.compile(rf"[^:：\n\xa0]{{2,{_LONGEST}}}(?:\xa0?[:：]\s*|\xa0)")
_WORD = re.compile(r"\S+\s+")
_SHORT_LABEL_WORDS = 3
# So many prompts don't open with the same word by chance.
_MANY = 5


class Labels:
    """Knows some labels, and learns the others from what a file's titles have in common."""

    def __init__(self, titles: Sequence[tuple[str, bool]], context: Context) -> None:
        """Each title says whether it was answered, which shows that it is a prompt."""
        self._context = context
        groups: dict[str, set[str]] = defaultdict(set)
        answered = set()
        for title, has_reply in titles:
            if not (_KNOWN.match(title) or _OTHER_ACTIVITY.match(title)):
                groups[_first_word(title)].add(title)
                answered |= {_first_word(title)} if has_reply else set()
        unknown = sum(len(groups[word]) for word in answered)
        self._learned = {word: _label_of(groups[word], unknown) for word in answered}

    def prompt_in(self, title: str) -> str | None:
        """None if the activity is no prompt. A label that is in doubt stays, so no word is lost."""
        if known := _KNOWN.match(title):
            return title[known.end() :]
        if title.endswith(_KNOWN_ENDING):
            return title.removesuffix(_KNOWN_ENDING)
        label = self._learned.get(_first_word(title))
        if label is None or _OTHER_ACTIVITY.match(title):
            return None
        if not label:
            self._context.warn("Gemini prompt under an unknown label, which is kept as part of it")
        return title.removeprefix(label)


def _first_word(title: str) -> str:
    return re.split(r"[\s:：]", title[:_LONGEST], maxsplit=1)[0]


def _label_of(titles: Collection[str], unknown: int) -> str:
    """`titles` open with the same word, and are among `unknown` that have no known label."""
    closed = {found[0].rstrip(" ") if (found := _CLOSED.match(t)) else "" for t in titles}
    if len(closed) == 1 and (label := closed.pop()):
        _, *rest = label.rstrip(":：").split()
        is_short = len(rest) < _SHORT_LABEL_WORDS and not any(word[0].isupper() for word in rest)
        if len(titles) > 1 or is_short or "\xa0" in label:
            return label
    # Where the label follows the prompt, two prompts may open alike by chance.
    if len(titles) < 2 or (len(titles) < _MANY and 2 * len(titles) < unknown):
        return ""
    columns = zip(*(_WORD.findall(title[:_LONGEST]) for title in titles), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    return "".join(shared if len(titles) >= _MANY else shared[:1])
