"""An article's Markdown as HTML in which nothing runs and nothing is fetched."""

import re
from collections.abc import Callable
from urllib.parse import quote

import mistune
from markupsafe import Markup
from mistune.core import InlineState
from mistune.inline_parser import InlineParser

from wikiwright.reading.article import link_stem
from wikiwright.vault.markup import MARKER, WIKILINK

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)


def article_url(stem: str) -> str:
    return f"/wiki/{quote(stem, safe='')}"


def anchor(text: str) -> str:
    return re.sub(r"\W+", "_", text)


class ArticleMarkdown:
    """`find` gives the stem that a link leads to; `cite` is `Citations.marker`."""

    def __init__(
        self, find: Callable[[str], str | None], cite: Callable[[str, str], Markup]
    ) -> None:
        self._find, self._cite = find, cite
        self._markdown = mistune.create_markdown(
            renderer=_InertRenderer(escape=True), plugins=["table", "strikethrough"]
        )
        self._markdown.inline.register("wikilink", r"\[\[", self._wikilink, before="link")
        self._markdown.inline.register("marker", r"\[\^", self._marker, before="link")

    def block(self, markdown: str) -> Markup:
        return Markup(self._markdown(markdown))

    def value(self, text: str) -> Markup:
        """A property's value, in which only wikilinks mean anything."""
        pieces, cursor = [], 0
        for link in WIKILINK.finditer(text):
            pieces += [text[cursor : link.start()], self._link(link)]
            cursor = link.end()
        return Markup().join([*pieces, text[cursor:]])

    def _wikilink(self, _: InlineParser, opening: re.Match[str], state: InlineState) -> int | None:
        link = WIKILINK.match(state.src, opening.start())
        if link:
            state.append_token({"type": "built", "raw": str(self._link(link))})
        return link.end() if link else None

    def _marker(self, _: InlineParser, opening: re.Match[str], state: InlineState) -> int | None:
        marker = MARKER.match(state.src, opening.start())
        if marker:
            state.append_token(
                {"type": "built", "raw": str(self._cite(marker[1], state.src[: marker.start()]))}
            )
        return marker.end() if marker else None

    def _link(self, link: re.Match[str]) -> Markup:
        label = link[4] or link[1].replace("_", " ")
        stem = self._find(link_stem(link[1]))
        if stem is None:
            return Markup('<span class="missing" title="No article yet">{}</span>').format(label)
        place = f"#s-{anchor(link[2][1:])}" if link[2] else ""
        return Markup('<a href="{}">{}</a>').format(article_url(stem) + place, label)


class _InertRenderer(mistune.HTMLRenderer):
    def built(self, html: str) -> str:
        return html

    def text(self, text: str) -> str:
        # The vault writes a literal < as &lt;. Escaping it again would show the entity.
        return mistune.safe_entity(text)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if not _WEB_ADDRESS.match(url):
            return text
        return f'<a class="external" rel="noreferrer" href="{self.safe_url(url)}">{text}</a>'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f'<span class="missing">[image: {text or "untitled"}]</span>'
