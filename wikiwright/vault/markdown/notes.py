"""How notes are told on a page, by a reader that has no record."""

import re

from wikiwright.vault.markdown.page import unmask

# A fence inside a quote is masked whole, from the ">" of its first line on.
QUOTE = r"\n+(?P<quote>(?:>|\x003e).*(?:\n(?:>|\x003e).*)*)"
NOTE = re.compile(
    rf"^(?P<line>(?:- [^*\n]*)?\*(?:\d{{4}}-\d\d-\d\d|Undated)\b[^*\n]*\*.*){QUOTE}", re.MULTILINE
)
# A note, however the owner has reworded its line.
CITED_QUOTE = re.compile(rf"^(?P<line>(?!>).*\[\^[^\]\s]+\].*){QUOTE}", re.MULTILINE)
MORE_IN_THE_CHAT = "More in the chat"
ASKED = "asked about"
NOTES_LEAD = re.compile(
    rf"^(?:(?P<definition>“.*”\[\^[^\]\s]+\]) )?(?![>*])[^“^\n]{{1,80}} {ASKED} "
    r".* in (?:one chat|\d+ chats)\b.*?\.(?:\[\^[^\]\s]+\])*(?= |$)",
    re.MULTILINE,
)
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)


def unquoted(masked: str) -> str:
    return _QUOTE_MARK.sub("", unmask(masked))
