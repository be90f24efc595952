"""Steps that pick out the sentences in which the user tells of their own life."""

from itertools import pairwise

from wikiwright.errors import BadAnswerError
from wikiwright.ledger.chunks import StoredMessage, has_failed_job
from wikiwright.stages import screen as screening
from wikiwright.stages.pronouns import find_referent, has_pronoun, points_back
from wikiwright.stages.sentences import Sentence, split_sentences
from wikiwright.stages.words import content, find_name
from wikiwright.tasks.steps.context import ChunkText, filing_job, gathering_job
from wikiwright.tasks.work import Effect, Work, nothing, spawn

_LOOK_BACK_SENTENCES = 4


def sift(work: Work) -> Effect:
    text = ChunkText.of(work)
    if work.read(has_failed_job, f"ignore:{text.chunk.id}"):
        raise BadAnswerError("The ignore list could not be applied. Retry the `ignore` stage.")
    if text.chunk.ignored:
        return nothing
    jobs = []
    for message in text.own:
        sentences = split_sentences(message.text, work.policy.grounding.longest_quote)
        for before, sentence in pairwise([None, *sentences]):
            if sentence and (stage := _first_stage(text, message, before, sentence)):
                key, span = (
                    f"{message.id}:{sentence.start}",
                    [message.id, sentence.start, sentence.end],
                )
                jobs.append(gathering_job(stage, key, text.chunk, span=span))
    return spawn(*jobs, filing_job(text.chunk, text.chunk.id))


def refer(work: Work) -> Effect:
    text, span = ChunkText.of(work), work.job.payload["span"]
    message, sentence = text.sentence(span)
    earlier = _earlier_sentences(text, message, sentence)
    work.messages |= {message.id, *(source.id for source, _ in earlier)}
    if found := find_referent(work, [said.text for _, said in earlier], sentence.text):
        index, start, end = found
        source, said = [*earlier, (message, sentence)][index]
        # After a reply that left the subject, "it" may be something the assistant brought up.
        name = said.text[start:end].split()[-1]
        replies = [m for m in text.messages if source.position < m.position < message.position]
        if all(find_name(name, reply.text) for reply in replies):
            pointers = {
                "referent": [source.id, said.start + start, said.start + end],
                "antecedent": [source.id, said.start, said.end],
            }
            # More about a thing of the user's own is first-hand too.
            stage = "claim" if screening.brings_up_own_thing(said.text) else "screen"
            return spawn(gathering_job(stage, work.job.key, text.chunk, span=span, **pointers))
    if not screening.may_state_fact(sentence):
        return nothing
    return spawn(gathering_job("screen", work.job.key, text.chunk, span=span))


def screen(work: Work) -> Effect:
    text = ChunkText.of(work)
    message, sentence = text.sentence(work.job.payload["span"])
    work.messages.add(message.id)
    if not screening.is_first_hand(work, sentence.text):
        return nothing
    pointers = {name: span for name, span in work.job.payload.items() if name != "chunk"}
    return spawn(gathering_job("claim", work.job.key, text.chunk, **pointers))


def _first_stage(
    text: ChunkText, message: StoredMessage, before: Sentence | None, sentence: Sentence
) -> str | None:
    if has_pronoun(sentence.text) and screening.may_state_fact(sentence, follows_own_thing=True):
        earlier = [said for _, said in _earlier_sentences(text, message, sentence)]
        if any(screening.brings_up_own_thing(said.text) for said in [*earlier, sentence]):
            return "refer"
    follows = bool(
        before and screening.brings_up_own_thing(before.text) and not points_back(sentence.text)
    )
    if screening.may_state_fact(sentence, follows_own_thing=follows):
        return "screen"
    return "extract" if screening.may_ask_about_thing(sentence) else None


def _earlier_sentences(
    text: ChunkText, message: StoredMessage, sentence: Sentence
) -> list[tuple[StoredMessage, Sentence]]:
    """The user's own last sentences: a statement about the user rests on nobody else's words."""
    sources = [other for other in text.own if other.position < message.position][-1:]
    earlier = [(source, said) for source in sources for said in split_sentences(source.text)]
    earlier += [(message, said) for said in split_sentences(message.text[: sentence.start])]
    telling = [pair for pair in earlier if not pair[1].asks and len(content(pair[1].text)) > 1]
    return telling[-_LOOK_BACK_SENTENCES:]
