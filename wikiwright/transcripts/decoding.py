"""Bytes to text. Input is UTF-8; what isn't is reported, never guessed at."""

import io
import re
import unicodedata
from typing import IO

NOT_UTF8 = "text that is not UTF-8; save the file as UTF-8"

# Half of a UTF-16 pair, written as if it were a character. It is replaced later, like its escape.
_ENCODED_SURROGATE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")
_SURROGATES = re.compile("[\ud800-\udfff]+")
_WORD = re.compile(r"\S{1,500}")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_TYPOGRAPHY = {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-"}


def decode(stream: IO[bytes]) -> IO[str]:
    # Escaping bad bytes, not raising, lets one record fail without the rest of its file.
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")


def has_bad_bytes(text: str) -> bool:
    return _has_surrogates(text) and _has_surrogates(_ENCODED_SURROGATE.sub("", text))


def storable(text: str) -> str:
    """Without the characters that Postgres and UTF-8 can't hold, and with plain line ends."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return _SURROGATES.sub("\ufffd", text) if _has_surrogates(text) else text


def tidied(text: str) -> str:
    """Storable, and without what an editor or a terminal adds unseen."""
    text = without_colours(storable(text)).replace("\xa0", " ")
    if " \n" in text or "\t\n" in text:
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    if not unicodedata.is_normalized("NFC", text):
        # Word by word, as composing takes quadratic time on an endless run of accents.
        text = _WORD.sub(lambda word: unicodedata.normalize("NFC", word[0]), text)
    return text.strip()


def without_colours(text: str) -> str:
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def plain_typography(text: str) -> str:
    """For comparing: a file saved again with curly quotes still holds the same messages."""
    for typographic, plain in _TYPOGRAPHY.items():
        text = text.replace(typographic, plain)
    return text


def _has_surrogates(text: str) -> bool:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        return True
    return False
