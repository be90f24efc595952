"""Which question an exchange follows from, and so on which page and under which heading it goes."""

from collections.abc import Sequence
from dataclasses import dataclass

from wikiwright.domain.subjects import Mention
from wikiwright.ledger.knowledge import entities, exchanges
from wikiwright.ledger.knowledge.exchanges import Reading
from wikiwright.ledger.knowledge.statements import disowned_as
from wikiwright.names import fold
from wikiwright.stages.spelling import stems
from wikiwright.stages.subjects import relation_in
from wikiwright.tasks.steps.gleaning import note_id
from wikiwright.tasks.steps.slips import put_right
from wikiwright.tasks.work import Work

_ONE_TOPIC = 0.3


@dataclass(frozen=True)
class Thread:
    """An exchange among those that hang on one question."""

    opening: Reading
    # The user's next message.
    reaction: Reading | None
    subject: Mention
    field: Mention
    heading: str


def thread_of(work: Work, message_id: str) -> Thread | None:
    """None for an errand, an answer that missed, and a subject that is not to be written of."""
    chat = str(work.job.conversation_id)
    readings = work.read(exchanges.conversation_readings, chat)
    place = next((n for n, one in enumerate(readings) if one.message_id == message_id), None)
    if place is None or not readings[place].heading or work.read(disowned_as, chat):
        return None
    reaction = next((one for one in readings if one.follows == message_id), None)
    if reaction and reaction.turn == "meant" and reaction.heading:
        return None
    opening = _opening(work, readings[: place + 1])
    named = _labels(work, opening)
    if not named or named[0].broad:
        return None
    if any(work.read(entities.is_forgotten, mention.surface) for mention in named):
        return None
    subject = put_right(work, named[0]) or _in_full(work, named[0])
    heading = _heading(work, readings[readings.index(opening) : place + 1], subject.surface)
    return Thread(opening, reaction, subject, named[-1] if named[-1].broad else subject, heading)


def _in_full(work: Work, subject: Mention) -> Mention:
    """The model may keep only the start of a name that this chat's facts have whole."""
    named = work.read(entities.conversation_mentions, str(work.job.conversation_id))
    if any(fold(other.surface) == fold(subject.surface) for other in named):
        return subject
    longer = (m for m in named if m.surface.startswith(f"{subject.surface} "))
    return next((m for m in longer if not relation_in(m.surface)), subject)


def _labels(work: Work, reading: Reading) -> list[Mention]:
    """Its subject, then its field."""
    return work.read(entities.statement_mentions, note_id(reading.message_id))


def _drifts(work: Work, earlier: Reading, later: Reading) -> bool:
    """Its labels outweigh a turn that passed for a follow-up."""
    first, second = ([mention.surface for mention in _labels(work, r)] for r in (earlier, later))
    if _is_one_label(work, later) or not {*map(fold, first)}.isdisjoint(map(fold, second)):
        return False
    [near] = work.nearness(
        ", ".join([str(earlier.heading), *first]), [", ".join([str(later.heading), *second])]
    )
    return near < _ONE_TOPIC


def _opening(work: Work, readings: Sequence[Reading]) -> Reading:
    """The labelled question that the last of these follows from, or else that one itself."""
    opening = readings[-1]
    for reading in reversed(readings):
        if reading.heading and reading is not opening and _drifts(work, reading, opening):
            break
        opening = reading if reading.heading else opening
        if reading.turn in ("new", "meant") or reading.ending == "solved":
            break
    return opening


def _heading(work: Work, thread: Sequence[Reading], subject: str) -> str:
    """A run of follow-ups wanders off, and its first heading would lead nobody to the last.

    The first follow-up stays with its question, and so does one that tells how an answer went.
    """
    section = [str(thread[0].heading)]
    for reading in thread[1:]:
        if reading.heading and not _is_one_label(work, reading):
            shared = stems(reading.heading) & stems(" ".join(section)) - stems(subject)
            stays = shared or len(section) == 1 or reading.ending != "open"
            section = [*section, reading.heading] if stays else [reading.heading]
    return section[0]


def _is_one_label(work: Work, reading: Reading) -> bool:
    """Shown nothing but pasted code, the model gives one of its words for all three labels."""
    return [mention.surface for mention in _labels(work, reading)] == [reading.heading]
