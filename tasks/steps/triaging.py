"""Steps that pick out the passages that could hold something lasting."""

from wikiwright.stages import state as stating
from wikiwright.stages.excerpt import Excerpt, evidence
from wikiwright.stages.pasting import is_long
from wikiwright.stages.sentences import Sentence, split_passages
from wikiwright.tasks.steps.context import ChunkText
from wikiwright.tasks.work import Effect, Work, nothing, spawn


def sift(work: Work) -> Effect:
    text = ChunkText.of(work)
    if text.is_ignored():
        return nothing
    jobs = [
        text.job("triage", f"{message.id}:{found.start}", span=[message.id, found.start, found.end])
        for message in text.own
        for found in split_passages(message.text, work.policy.grounding.longest_quote)
    ]
    return spawn(*jobs)


def triage(work: Work) -> Effect:
    text = ChunkText.of(work)
    message_id, start, end = work.job.payload["span"]
    message = text.message(message_id)
    work.messages.add(message_id)
    alone = Excerpt(evidence(message, Sentence(start, end, message.text[start:end])))
    if is_long(message.text) and not stating.tells(work, alone.message, stating.LIKELY):
        return nothing
    has_been_answered = any(
        m.role != "user" and m.position < message.position for m in text.messages
    )
    match stating.triage(work, alone.message):
        case "reply" if has_been_answered:
            return spawn(text.next_job("state", work.job.key, is_reply=True))
        case "fact" | "reply":
            return spawn(text.next_job("state", work.job.key))
    # An order to a coding agent may be a chore or a lasting choice, which only its statement shows.
    return spawn(text.next_job("state", work.job.key)) if text.project else nothing
