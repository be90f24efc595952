"""The gate: what an edit must satisfy before it lands, and what its page must satisfy after."""

import re
from collections import Counter

from wikiwright.domain.claims import Claim
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.markdown.markup import WIKILINK, clean, plain
from wikiwright.vault.markdown.page import HISTORY, MEMBERS, SEE_ALSO, unmask
from wikiwright.vault.markdown.slots import SLOT
from wikiwright.vault.record.edits import (
    LEAD,
    AddClaim,
    Edit,
    Place,
    Repeat,
    Reword,
    SetField,
    Supersede,
)
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.write.footnotes import CITATION
from wikiwright.vault.write.naming import field_name
from wikiwright.vault.write.reading_back import Frame, frame_of

_ID = re.compile(r"[^\s\x00-\x1f]+")
_CONVERSATION_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")
# A sentence that leaves a numbered list takes its number along.
_SLOT_AND_ITS_NUMBER = re.compile(rf"(?:^ *\d+[.)] +)?{SLOT.pattern}", re.MULTILINE)
_SCAFFOLDING = re.compile(
    r"<\|[\w-]+\|>|</?(?:s|think|start_of_turn|end_of_turn)>|\[/?INST\]|<</?SYS>>|```"
    r"|^(?:#+ *)?(?:system|user|assistant|input|output|answer|example|instruction)s?(?: \d+)?:",
    re.IGNORECASE,
)
# The format's own properties, and those that change how Obsidian treats a page.
_RESERVED_FIELDS = {
    *("", "type", "kind", "aliases", "alias", "private"),
    *("tags", "tag", "cssclasses", "cssclass", "publish", "permalink"),
}


def check_edit(edit: Edit) -> None:
    """New text has evidence and holds no prompt scaffolding."""
    for operation in edit.operations:
        match operation:
            case AddClaim():
                check_claim(operation.claim)
                _refuse_if(
                    _SCAFFOLDING.search(operation.heading or ""), "a heading holds scaffolding"
                )
            case Place():
                _refuse_if(_SCAFFOLDING.search(operation.heading), "a heading holds scaffolding")
            case Reword():
                _refuse_if(not operation.claims, "a sentence rests on no claim")
                _refuse_if(_SCAFFOLDING.search(operation.text), "a sentence holds scaffolding")
            case Repeat():
                _refuse_if(operation.claim == operation.kept, "a claim can't repeat itself")
            case Supersede():
                _refuse_if(operation.claim == operation.by, "a claim can't supersede itself")
            case SetField():
                name, value = field_name(operation.field), str(operation.value)
                _refuse_if(name in _RESERVED_FIELDS, "an infobox field has a reserved name")
                _refuse_if(not clean(value), "an infobox value is empty")
                _refuse_if(_SCAFFOLDING.search(value), "an infobox value holds scaffolding")


class Baseline:
    """What is the owner's on a page that is about to be written."""

    def __init__(self, record: Record, frame: Frame) -> None:
        self._owners_words = _owners_words(frame)
        self._properties = _owners_properties(record, frame)

    def check(self, record: Record, text: str) -> None:
        """Reads the new text back, trusting nothing about how it was made."""
        frame = check_page(record, text)
        _refuse_if(_owners_words(frame) != self._owners_words, "the owner's text would change")
        _refuse_if(
            _owners_properties(record, frame) != self._properties,
            "the owner's properties would change",
        )


def check_page(record: Record, text: str) -> Frame:
    """Each claim that the owner has not removed stands on the page, with its citation."""
    sentences = [s for s in sentences_of(record) if s.state != "deleted"]
    try:
        frame = frame_of(record, text)
    except BrokenPageError as error:
        raise RefusedError(f"the page is broken: {error}") from None
    for sentence in sentences:
        found = frame.found.get(sentence.id)
        if found is None or plain(found.markdown) != sentence.text:
            raise RefusedError(f"claim {sentence.id} is missing from the page")
        uncited = set(sentence.conversations) - set(found.conversations)
        _refuse_if(uncited, f"claim {sentence.id} lacks a citation")
        home = HISTORY if sentence.state == "history" else record.sections[sentence.section]
        places = {home.casefold(), LEAD} if sentence.state == "current" else {home.casefold()}
        _refuse_if(found.section.key not in places, f"claim {sentence.id} is in the wrong section")
    return frame


def check_claim(claim: Claim) -> None:
    _refuse_if(not _ID.fullmatch(claim.id), "a claim has a malformed id")
    _refuse_if(not _CONVERSATION_ID.fullmatch(claim.source.id), "a source has a malformed id")
    _refuse_if(not any(c.isalnum() for c in claim.text), f"claim {claim.id} has no text")
    _refuse_if(not any(map(clean, claim.quotes)), f"claim {claim.id} has no evidence")
    _refuse_if((claim.kind == "note") != bool(claim.note), f"claim {claim.id} is half a note")
    for passage in claim.note.passages if claim.note else ():
        is_copied = any(passage in quote for quote in claim.quotes)
        _refuse_if(not is_copied, f"note {claim.id} holds a passage that its reply lacks")
    for match in _SCAFFOLDING.finditer(clean(claim.text)):
        # People do talk about prompts: what the speaker said is not scaffolding.
        was_said = any(match[0] in piece.quote for piece in claim.evidence)
        _refuse_if(not was_said, f"claim {claim.id} holds prompt scaffolding")


def _owners_words(frame: Frame) -> Counter[tuple[str, str]]:
    """Link targets aside, which the normalizer may mend."""
    words: Counter[tuple[str, str]] = Counter()
    bodies = [(LEAD, frame.page.preamble), *((s.key, s.body) for s in frame.page.sections)]
    for key, body in bodies:
        text = CITATION.sub("", _SLOT_AND_ITS_NUMBER.sub(" ", body))
        is_list = key in (SEE_ALSO.casefold(), MEMBERS.casefold())
        text = WIKILINK.sub(" " if is_list else " link ", text)
        words.update((key, word) for word in re.findall(r"\w+", unmask(text)))
    return words


def _owners_properties(record: Record, frame: Frame) -> dict[str, str]:
    values = frame.page.properties.values
    return {name: WIKILINK.sub("", repr(values.get(name))) for name in record.owner.properties}


def _refuse_if(condition: object, reason: str) -> None:
    if condition:
        raise RefusedError(reason)
