"""Standard Markdown links, which name a file by its path. Code must be masked first."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

_ADDRESS = r"(?P<address><[^<>\n]*>|(?:[^\s()<\x00]|\([^\s()]*\))+)"
_LABEL = r"(?:\\.|[^\[\]\\\n]|\[[^\[\]\n]*\])*"
_TITLE = r"""(?P<title> +(?:"[^"\n]*"|'[^'\n]*'))?"""
PATH_LINK = re.compile(rf"""(?<!\\)\[(?!\^)(?P<label>{_LABEL})\]\({_ADDRESS}{_TITLE}\)""")
LINK_DEFINITION = re.compile(
    rf"""^ {{0,3}}\[(?!\^)(?P<label>[^\[\]\n]+)\]: +{_ADDRESS}(?P<title> +["'(].*)?$""",
    re.MULTILINE,
)

_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|#|$")
_UNSAFE = re.compile(r"""[\s%#?()<>"\\|]""")


@dataclass(frozen=True)
class Address:
    path: str
    # The heading that it points to, with its `#`.
    anchor: str = ""

    @classmethod
    def parse(cls, written: str) -> "Address | None":
        """None for a URL, or a place on the same page."""
        written = written.removeprefix("<").removesuffix(">")
        if _ELSEWHERE.match(written):
            return None
        path, mark, anchor = written.partition("#")
        return cls(unquote(path), mark + unquote(anchor))

    def seen_from(self, page: str) -> str:
        """The path from the top folder. It starts with `..` if it leads outside."""
        folder = "" if self.path.startswith("/") else posixpath.dirname(page)
        return posixpath.normpath(posixpath.join(folder, self.path.replace("\\", "/").lstrip("/")))

    def __str__(self) -> str:
        path, anchor = (_UNSAFE.sub(lambda m: quote(m[0]), s) for s in (self.path, self.anchor[1:]))
        return path + self.anchor[:1] + anchor


def leads_outside(path: str) -> bool:
    return path.split("/")[0] == ".."


def relative(path: str, page: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(page)}")


def readdressed(link: re.Match[str], address: Address) -> str:
    start, end = (at - link.start() for at in link.span("address"))
    return f"{link[0][:start]}{address}{link[0][end:]}"
