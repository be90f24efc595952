"""The words of an HTML reply, with its code kept in fences."""

from contextlib import suppress
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "br", "tr", "ul", "ol", "table", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_INVISIBLE = {"script", "style"}


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in _INVISIBLE
        self.pieces.append("\n- " if tag == "li" else self._break(tag))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.pieces.append(self._break(tag))

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)

    @staticmethod
    def _break(tag: str) -> str:
        if tag == "pre":
            return "\n```\n"
        return "\n" if tag in _BLOCKS else " " if tag in ("td", "th") else ""


def html_to_text(markup: str) -> str:
    parser = _Words()
    # The parser asserts on a malformed "<![" section; the words before it are kept.
    with suppress(AssertionError):
        parser.feed(markup)
        parser.close()
    return "\n".join(line.rstrip() for line in "".join(parser.pieces).split("\n") if line.strip())
