"""Makes a vault of a folder of Markdown. Its notes may move, but their bytes stay."""

import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from filelock import Timeout

from wikiwright.errors import WikiwrightError
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.folders import visible_files
from wikiwright.vault.journal import FileChange, Journal
from wikiwright.vault.markup import WIKILINK
from wikiwright.vault.owner import BREAKS_LINKS
from wikiwright.vault.page import decode, mask_body, unmask
from wikiwright.vault.path_links import LINK_DEFINITION, PATH_LINK, Address, readdressed, relative
from wikiwright.vault.record import FORMAT_PATH, page_path
from wikiwright.vault.repository import is_wiki, prepare_vault
from wikiwright.vault.stems import stem_key
from wikiwright.vault.writer import Writer, writer_lock

_VAULTS_OWN = ("sources/", "Meta/", "Talk/", "imported/")
_NOT_ABOUT_A_THING = re.compile(
    r"\d{4}-(?:\d\d-\d\d|W\d\d)|.*\.excalidraw|readme|licen[cs]e|index|untitled(?: \d+)?",
    re.IGNORECASE,
)
# Where Obsidian notes the folders for templates and for daily notes.
_OBSIDIAN_SETTINGS = ("templates.json", "daily-notes.json")


@dataclass
class Plan:
    """Paths are from the top of the folder."""

    moves: dict[str, str] = field(default_factory=dict)
    # Notes that stay where they are and don't become articles, with the reasons.
    left: dict[str, str] = field(default_factory=dict)
    # By note: the links that name a folder, and would no longer lead to their file.
    stranded_links: dict[str, list[str]] = field(default_factory=dict)
    mended: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Adopted:
    articles: int
    new: int
    # By path, with the reasons.
    left_alone: dict[str, str]


def plan_adoption(folder: Path, leave: Sequence[str] = (), gather: bool = False) -> Plan:
    """A folder that has pages in `articles/` keeps its other notes, unless `gather` is set."""
    if not folder.is_dir():
        raise WikiwrightError(f"{folder} is not a folder. Name the one that holds your pages.")
    files = {path for path, fault in visible_files(folder) if not fault}
    notes = sorted((p for p in files if p.endswith(".md")), key=lambda p: (p.count("/"), p))
    taken = set(map(stem_key, notes))
    is_settled = is_wiki(folder) or (folder / FORMAT_PATH).exists()
    plan, apart = Plan(), [*leave, *_obsidian_folders(folder)]
    for path in notes:
        stem = PurePosixPath(path).stem
        if path == page_path(stem) or path.startswith(_VAULTS_OWN):
            continue
        if is_settled and not gather:
            plan.left[path] = "it is outside articles/, and --all was not given"
        elif any(fnmatch(path, p) or fnmatch(path, f"{p.strip('/')}/*") for p in apart):
            plan.left[path] = "it is a template or a daily note, or matches --leave"
        elif _NOT_ABOUT_A_THING.fullmatch(stem):
            plan.left[path] = "its name is not that of a thing"
        elif BREAKS_LINKS.search(stem):
            plan.left[path] = "no link can lead to a name with `#`, `^`, `|` or square brackets"
        elif stem_key(page_path(stem)) in taken:
            plan.left[path] = "another note has the same name"
        else:
            taken.add(stem_key(page_path(stem)))
            plan.moves[path] = page_path(stem)
    if not plan.moves and not is_settled:
        raise WikiwrightError(f"{folder} holds no Markdown pages that could become articles.")
    mover = _LinkMover(files, plan.moves)
    for path in notes if plan.moves else ():
        with suppress(BrokenPageError, OSError):
            text, stranded = mover.mend(path, decode((folder / path).read_bytes()))
            if stranded:
                plan.stranded_links[path], plan.mended[path] = stranded, text.encode()
    return plan


def copy_folder(folder: Path, copy: Path) -> None:
    if copy.is_relative_to(folder):
        raise WikiwrightError(f"{copy} lies inside {folder}. Name a folder outside it.")
    if copy.exists() and (not copy.is_dir() or any(copy.iterdir())):
        raise WikiwrightError(
            f"{copy} is not empty. Name a new folder, or copy the pages into its articles/."
        )
    ignore = shutil.ignore_patterns(".git")
    shutil.copytree(folder, copy, symlinks=True, ignore=ignore, dirs_exist_ok=True)


def adopt(folder: Path, plan: Plan, mend_links: bool = False) -> Adopted:
    """Needs no server: a committer mirrors the new records when it starts."""
    prepare_vault(folder, adopting=True)
    try:
        with writer_lock(folder).acquire(timeout=0):
            writer = Writer(folder)
            writer.catch_up()
            known = len(writer.index.cards)
            if plan.moves:
                changes = dict(_moves(folder, plan, plan.mended if mend_links else {}))
                Journal(writer.repository).land(writer.head, changes, "Move notes to articles/\n")
                writer.catch_up()
            writer.take_in_owners_edits()
    except Timeout:
        raise WikiwrightError(
            f"A hub or a run is writing {folder}. It takes in the pages in articles/ by itself. "
            "To adopt others, stop it first."
        ) from None
    left_alone = {page_path(stem): reason for stem, reason in writer.left_alone.items()}
    return Adopted(len(writer.index.cards), max(0, len(writer.index.cards) - known), left_alone)


def _moves(
    folder: Path, plan: Plan, mended: Mapping[str, bytes]
) -> Iterator[tuple[str, FileChange]]:
    for path in {*plan.moves, *mended}:
        content = (folder / path).read_bytes()
        if path in plan.moves:
            yield path, FileChange(content, None)
            yield plan.moves[path], FileChange(None, mended.get(path, content))
        else:
            yield path, FileChange(content, mended[path])


def _obsidian_folders(folder: Path) -> Iterator[str]:
    yield "[Tt]emplates"
    for name in _OBSIDIAN_SETTINGS:
        with suppress(OSError, ValueError, LookupError, TypeError):
            if chosen := json.loads((folder / ".obsidian" / name).read_bytes())["folder"]:
                yield str(chosen)


class _LinkMover:
    """Obsidian finds a file by its bare name anywhere, so only links with a folder can break."""

    def __init__(self, files: Collection[str], moves: Mapping[str, str]) -> None:
        self._moves = moves
        self._by_path = {stem_key(path): path for path in files}
        self._by_ending = {
            stem_key(path.split("/", depth)[-1]): path
            for path in sorted(files, key=len, reverse=True)
            for depth in range(path.count("/") + 1)
        }

    def mend(self, note: str, text: str) -> tuple[str, list[str]]:
        """The note as it would have to read after the move, and the links that this changes."""
        stranded, home = [], self._moves.get(note, note)

        def new_place(address: Address) -> str | None:
            if "/" not in address.path:
                return None
            for ending in ("", ".md"):
                near = self._by_path.get(stem_key(address.seen_from(note) + ending))
                if old := near or self._by_ending.get(stem_key(address.path + ending)):
                    new = self._moves.get(old, old)
                    by_ending = f"/{new}".endswith(f"/{address.path}{ending}")
                    if by_ending or address.seen_from(home) + ending == new:
                        return None
                    stranded.append(address.path)
                    return new
            return None

        def wikilink(link: re.Match[str]) -> str:
            new = new_place(Address(link[1].strip()))
            if new is None:
                return link[0]
            name = new.removeprefix("articles/").removesuffix(".md")
            return f"[[{name}{link[0][link.end(1) - link.start() :]}"

        def path_link(link: re.Match[str]) -> str:
            address = Address.parse(link["address"])
            if address and (new := new_place(address)):
                return readdressed(link, Address(relative(new, home), address.anchor))
            return link[0]

        text = WIKILINK.sub(wikilink, mask_body(text))
        return unmask(LINK_DEFINITION.sub(path_link, PATH_LINK.sub(path_link, text))), stranded
