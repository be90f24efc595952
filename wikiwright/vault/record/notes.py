"""How a note reads on a page: a line with its date and question, then its answer as a quote."""

from wikiwright.domain.claims import Claim
from wikiwright.domain.notes import Note
from wikiwright.vault.markdown.markup import clean, escape
from wikiwright.vault.markdown.notes import MORE_IN_THE_CHAT
from wikiwright.vault.markdown.quoting import block_quote

_ENDINGS = {"open": "", "later": "put off"}


def note_markdown(claim: Claim, note: Note) -> str:
    day = claim.date.date().isoformat() if claim.date else "Undated"
    status = ", ".join(filter(None, [day, _ENDINGS.get(note.ending, note.ending)]))
    line = f"*{status}.*" + (f" {_said(claim.text)}" if claim.text != note.heading else "")
    line += f" Then: {_said(note.last_word)}" if note.last_word else ""
    quote = block_quote("\n\n".join(note.passages)) if note.passages else ""
    if note.is_abridged:
        quote += f"\n>\n> [[sources/{claim.source.id}|{MORE_IN_THE_CHAT}]]"
    return "\n\n".join(filter(None, [line, quote.removeprefix("\n>\n")]))


def _said(words: str) -> str:
    return f"“{escape(clean(words))}”"
