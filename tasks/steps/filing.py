"""The step that files each statement under one of its names. It looks at no other chat."""

from collections.abc import Sequence
from itertools import dropwhile, islice

from wikiwright.domain.claims import Claim, Statement
from wikiwright.domain.pages import PERSONAL_LIFE
from wikiwright.domain.subjects import Mention
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, entities, exchanges
from wikiwright.ledger.knowledge.chunks import StoredMessage, read_source
from wikiwright.ledger.knowledge.secrets import read_secrets
from wikiwright.ledger.knowledge.statements import (
    other_wordings,
    passed_from,
    passed_texts,
    read_statement,
    set_verdict,
)
from wikiwright.names import fold, stable_id
from wikiwright.stages.grounding import Reason
from wikiwright.stages.retelling import is_retold
from wikiwright.stages.sections import tells_of_trouble
from wikiwright.stages.spelling import find_name, is_proper
from wikiwright.stages.standing import Filing, decide_filing
from wikiwright.stages.state import is_quoted
from wikiwright.stages.subjects import PROJECT_KINDS, relation_in, without_relation
from wikiwright.stages.timing import anchored
from wikiwright.tasks.steps.context import ChunkText, queue_routing
from wikiwright.tasks.steps.gleaning import note_id
from wikiwright.tasks.steps.slips import put_right
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.transcripts.secrets import masked
from wikiwright.vault.record.owners_name import name_stated


def file(work: Work) -> Effect:
    text = ChunkText.of(work)
    statement = work.read(read_statement, work.job.payload["statement"])
    work.messages.add(statement.message_id)
    chat, project = text.chunk.conversation_id, text.project
    choices = _choices(work, statement, project)
    if statement.draft_reason or not choices or _is_filed(work, statement):
        return nothing
    is_left_out = _is_a_logs_noise if project else _has_passed
    if statement.tier != "human-reviewed" and is_left_out(work, statement):
        return nothing
    if is_quoted(statement) and _is_worded_elsewhere(work, statement, choices):
        return nothing
    secrets = work.read(read_secrets, chat)
    if masked(statement.text, secrets) != statement.text and statement.tier != "human-reviewed":
        return lambda conn: set_verdict(conn, statement.id, "unverified", Reason.SECRET)

    named = [mention for mention in choices if not mention.broad]
    if statement.tier != "human-reviewed" and any(put_right(work, name) for name in named):
        return nothing
    area = choices[-1].surface if choices[-1].broad else PERSONAL_LIFE
    filing = _filing(work, statement, named, area, project)
    home = choices[-1] if filing.name is None else named[filing.name]
    if filing.name is None and not home.broad:
        # Its area has been forgotten.
        return nothing
    claim = _claim(work, statement, home, text.message(statement.message_id), secrets)
    claim = claim.model_copy(update={"area": area, "tie": filing.tie})

    def effect(conn: Connection) -> None:
        entities.set_home(conn, home, filing.type)
        claims.add_claim(conn, claim, text.chunk.id)
        queue_routing(conn, chat)

    return effect


def _is_worded_elsewhere(work: Work, quoted: Statement, choices: Sequence[Mention]) -> bool:
    """A wording that leaves out one of the sentence's names can't stand for it."""
    told = " ".join(work.read(other_wordings, quoted))
    names = (without_relation(mention.surface) for mention in choices if not mention.broad)
    return bool(told) and all(find_name(n, told) for n in names if find_name(n, quoted.text))


def _is_a_logs_noise(work: Work, statement: Statement) -> bool:
    """A design is told many times over, and a trouble is told for the agent to end it."""
    if is_retold(statement, work.read(passed_from, statement.message_id)):
        return True
    if statement.kind == "fact":
        return tells_of_trouble(work, statement.text, in_a_project=True)
    if statement.kind == "rule" and _reports_a_failure(work, statement):
        # An error's "must" or "cannot" reads like a rule, until the words around it are shown.
        return tells_of_trouble(work, statement.quotes[0], in_a_project=True)
    return _has_passed(work, statement)


def _reports_a_failure(work: Work, statement: Statement) -> bool:
    readings = work.read(exchanges.conversation_readings, str(work.job.conversation_id))
    return any(r.message_id == statement.message_id and r.ending == "failed" for r in readings)


def _has_passed(work: Work, statement: Statement) -> bool:
    """A trouble or a wish that its own chat put an end to is left to that chat's note."""
    if statement.kind not in ("fact", "plan"):
        return False
    readings = work.read(exchanges.conversation_readings, str(work.job.conversation_id))
    later = dropwhile(lambda reading: reading.message_id != statement.message_id, readings)
    ends = (r for r in islice(later, 1, None) if r.ending == "solved" or r.turn == "new")
    if (end := next(ends, None)) is None or end.ending != "solved":
        return False
    return statement.kind == "plan" or tells_of_trouble(work, statement.text)


def _filing(
    work: Work, statement: Statement, named: Sequence[Mention], area: str, project: str
) -> Filing:
    is_personal = work.policy.layout.is_personal(area)
    for place, mention in enumerate(named):
        is_named = find_name(mention.surface, statement.text)
        is_the_logs = bool(project) and fold(mention.surface) == fold(project)
        if is_the_logs and (is_named or not is_personal or statement.kind in PROJECT_KINDS):
            return Filing(place)
    surfaces = [mention.surface for mention in named]
    others = work.read(passed_texts, str(work.job.conversation_id))
    return decide_filing(work, statement.text, surfaces, area, is_personal, others)


def _choices(work: Work, statement: Statement, project: str) -> list[Mention]:
    """Its names, then its area. A decision or a fix also inherits its evidence's subject."""
    named = work.read(entities.statement_mentions, statement.id)
    if any(_is_barred(work, mention) for mention in named):
        return []
    in_chat = work.read(entities.conversation_mentions, str(work.job.conversation_id))
    # A word in lower case is a name if it is the project, or was written as one in this chat.
    known = {fold(project), *(fold(m.surface) for m in in_chat if is_proper(m.surface))}
    own = [m for m in named if m.broad or is_proper(m.surface) or fold(m.surface) in known]
    if own and own[0].broad and not name_stated(statement.text):
        own = [*_notes_subject(work, statement), *own]
    own = [_as_introduced(mention, in_chat) for mention in own]
    if own and statement.kind in ("decision", "outcome"):
        said = " ".join(turn.quote for turn in statement.earlier if turn.role == "user")
        keys = {fold(mention.surface) for mention in own}
        for other in (other for other in in_chat if other.start == 0):
            if fold(other.surface) not in keys and find_name(other.surface, said):
                own.insert(0, other.for_statement(statement.id))
                break
    return [mention for mention in own if not work.read(entities.is_forgotten, mention.surface)]


def _notes_subject(work: Work, statement: Statement) -> list[Mention]:
    """What its exchange is about, if it speaks of that. A subject needs no capital."""
    labels = work.read(entities.statement_mentions, note_id(statement.message_id))
    return [
        label.for_statement(statement.id)
        for label in labels
        if not label.broad and find_name(label.surface, statement.text)
        if not _is_barred(work, label)
    ]


def _as_introduced(mention: Mention, in_chat: Sequence[Mention]) -> Mention:
    """A bare name stands for the one person of that name whom the chat introduced."""
    introduced = {
        fold(other.surface): other
        for other in in_chat
        if relation_in(other.surface) and without_relation(other.surface) == mention.surface
    }
    if len(introduced) != 1:
        return mention
    return introduced.popitem()[1].for_statement(str(mention.statement_id))


def _is_barred(work: Work, mention: Mention) -> bool:
    """A statement about an ignored topic has no home, though it may name something else too."""
    ignored = {fold(topic) for topic in work.policy.ignored_topics}
    return fold(without_relation(mention.surface)) in ignored


def _is_filed(work: Work, statement: Statement) -> bool:
    """A vault's claims from an earlier reader have other ids, and stand for their messages."""
    if work.read(claims.statement_claims, statement.id):
        return True
    restored = work.read(claims.restored_claims, str(work.job.conversation_id))
    return statement.tier != "human-reviewed" and any(
        claim.message == statement.message_id
        and claim.id == stable_id("claim", claim.statement, fold(claim.subject))
        for claim in restored
    )


def _claim(
    work: Work, statement: Statement, home: Mention, message: StoredMessage, secrets: Sequence[str]
) -> Claim:
    source = work.read(read_source, str(work.job.conversation_id))
    return Claim(
        id=stable_id("filed", statement.id, fold(home.surface)),
        statement=statement.id,
        subject=without_relation(home.surface),
        text=anchored(work, statement, masked(statement.text, secrets), message.date),
        quotes=tuple(masked(quote, secrets) for quote in statement.quotes),
        role=message.role,
        speaker=message.speaker,
        source=source.model_copy(update={"title": masked(source.title, secrets)}),
        message=message.id,
        position=message.position,
        offset=statement.span_start,
        date=message.date,
        tier=statement.tier,
        kind=statement.kind,
        earlier=tuple(
            turn.model_copy(update={"quote": masked(turn.quote, secrets)})
            for turn in statement.earlier
        ),
    )
