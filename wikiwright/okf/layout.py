"""Where a concept and a page differ in shape. Bodies here have their code masked.

A concept's sections are often `#` headings and its keys may nest. A page has one `#` heading,
its title, and a flat infobox.
"""

import re

from wikiwright.names import fold
from wikiwright.okf.keys import read_keys
from wikiwright.vault.markdown.markup import escape_heading, plain
from wikiwright.vault.markdown.page import MASKED, NESTED_KEYS, REFERENCES, mask_body, unmask
from wikiwright.vault.markdown.properties import Properties
from wikiwright.vault.record.stored import Imported

_TITLE = re.compile(r"\A\s*# +(.*)\n*")
_TOP_HEADING = re.compile(r"^# ", re.MULTILINE)
_REFERENCES = re.compile(rf"^## {REFERENCES} *\n*", re.MULTILINE | re.IGNORECASE)
_EMPTY_REFERENCES = re.compile(rf"\n*^## {REFERENCES}\s*\Z", re.MULTILINE)


def note_headings(body: str, title: str, imported: Imported) -> None:
    opening = _TITLE.match(body)
    imported.had_title = opening is not None and fold(plain(opening[1])) == fold(title)
    imported.lowered = len(_TOP_HEADING.findall(body)) > imported.had_title


def page_headings(body: str, title: str, imported: Imported) -> str:
    body = _TITLE.sub("", body) if imported.had_title else body.lstrip("\n")
    if imported.lowered:
        body = re.sub(r"(?m)^(?=#{1,5} )", "#", body)
    return f"# {escape_heading(title)}\n\n{body}"


def concept_headings(body: str, imported: Imported) -> str:
    if not imported.had_title:
        body = _TITLE.sub("\n", body)
    return re.sub(r"(?m)^#(?=#{1,5} )", "", body) if imported.lowered else body


def add_nested_keys(body: str, source: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    block = mask_body(f"{fence}yaml okf\n{source}{fence}\n")
    if references := _REFERENCES.search(body):
        above = body[: references.end()].rstrip("\n")
        return f"{above}\n\n{block}\n{body[references.end() :]}"
    return f"{body.rstrip()}\n\n## {REFERENCES}\n\n{block}"


def take_nested_keys(body: str) -> tuple[str, Properties]:
    for code in MASKED.finditer(body):
        if block := NESTED_KEYS.fullmatch(unmask(code[0])):
            rest = body[: code.start()] + body[code.end() :].lstrip("\n")
            return _EMPTY_REFERENCES.sub("\n", rest), read_keys(block[1])
    return body, Properties()
