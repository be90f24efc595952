"""Which of an agent log's statements add nothing of the user's to another."""

from collections.abc import Sequence

from wikiwright.domain.claims import Statement
from wikiwright.stages.spelling import stems_in_order

_SHORTEST_WORD = 3


def is_retold(statement: Statement, others: Sequence[Statement]) -> bool:
    """Whether another has every word that it took from the user. What differs is the model's.

    `others` are from its own message or a later one, since an earlier one may be what it corrects.
    """
    own = _users_words(statement)
    return bool(own) and any(
        own <= _telling(other.text)
        # Of two that hold each other, one must stay.
        and (other.message_id != statement.message_id or _rank(other) > _rank(statement))
        # A rule binds where a decision or a fact only informs.
        and (other.kind == "rule" or statement.kind != "rule")
        for other in others
    )


def _users_words(statement: Statement) -> set[str]:
    said = [*statement.quotes, *(turn.quote for turn in statement.earlier)]
    return _telling(statement.text) & _telling(" ".join(said))


def _telling(text: str) -> set[str]:
    return set(stems_in_order(text, _SHORTEST_WORD))


def _rank(statement: Statement) -> tuple[int, int, str]:
    return len(_users_words(statement)), len(statement.text), statement.id
