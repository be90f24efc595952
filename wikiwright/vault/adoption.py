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
from wikiwright.vault.git.repository import is_wiki, prepare_vault
from wikiwright.vault.markdown.file_names import FRONT_PAGES, stem_key
from wikiwright.vault.markdown.page import decode
from wikiwright.vault.owner.moved_files import Mender
from wikiwright.vault.owner.watching import BREAKS_LINKS
from wikiwright.vault.record.stored import FORMAT_PATH, page_path
from wikiwright.vault.write.journal import FileChange, Journal
from wikiwright.vault.write.talk_pages import has_our_part
from wikiwright.vault.writer import Writer, writer_lock

_BOOKMARKS = (".obsidian/bookmarks.json", ".obsidian/starred.json")
_VAULTS_OWN = ("articles/", "sources/", "Meta/", "Talk/", "imported/")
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
    # By file: the references that would no longer lead where they did.
    stranded_links: dict[str, list[str]] = field(default_factory=dict)
    mended: dict[str, bytes] = field(default_factory=dict)
    unmendable: dict[str, list[str]] = field(default_factory=dict)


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
    taken = {stem_key(PurePosixPath(p).stem) for p in notes if p.startswith("articles/")}
    is_settled = is_wiki(folder) or (folder / FORMAT_PATH).exists()
    plan, apart = Plan(), [*leave, *_obsidian_folders(folder)]
    for path in notes:
        stem = PurePosixPath(path).stem
        if path.startswith(_VAULTS_OWN) or _is_front_page(folder, path):
            continue
        if is_settled and not gather:
            plan.left[path] = "it is outside articles/, and --all was not given"
        elif any(fnmatch(path, p) or fnmatch(path, f"{p.strip('/')}/*") for p in apart):
            plan.left[path] = "it is a template or a daily note, or matches --leave"
        elif _NOT_ABOUT_A_THING.fullmatch(stem):
            plan.left[path] = "its name is not that of a thing"
        elif BREAKS_LINKS.search(stem):
            plan.left[path] = "no link can lead to a name with `#`, `^`, `|` or square brackets"
        elif stem_key(stem) in taken:
            plan.left[path] = "another note has the same name"
        else:
            taken.add(stem_key(stem))
            plan.moves[path] = f"articles/{path}"
    if not plan.moves and not is_settled:
        raise WikiwrightError(f"{folder} holds no Markdown pages that could become articles.")
    if plan.moves:
        _plan_mending(folder, files, plan)
    return plan


def _is_front_page(folder: Path, path: str) -> bool:
    return path in FRONT_PAGES and has_our_part((folder / path).read_bytes())


def _plan_mending(folder: Path, files: Collection[str], plan: Plan) -> None:
    mender = Mender(files, plan.moves)
    for path in [*sorted(p for p in files if p.endswith((".md", ".canvas", ".base"))), *_BOOKMARKS]:
        try:
            mended = mender.mend(path, decode((folder / path).read_bytes()))
        except FileNotFoundError:
            continue
        except (BrokenPageError, OSError, ValueError):
            plan.unmendable[path] = ["the file can't be read"]
            continue
        if mended.changed:
            plan.stranded_links[path], plan.mended[path] = mended.changed, mended.text.encode()
        if mended.beyond_mending:
            plan.unmendable[path] = mended.beyond_mending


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
    """Needs no server: a committer mirrors the new pages when it starts."""
    prepare_vault(folder, adopting=True)
    try:
        with writer_lock(folder).acquire(timeout=0):
            writer = Writer(folder)
            writer.catch_up()
            known = len(writer.index.cards)
            if plan.moves:
                _move(writer, plan, plan.mended if mend_links else {})
                writer.catch_up()
            writer.take_in_owners_edits()
    except Timeout:
        raise WikiwrightError(
            f"A hub or a run is writing {folder}. It takes in the pages in articles/ by itself. "
            "To adopt others, stop it first."
        ) from None
    left_alone = {page_path(place): reason for place, reason in writer.left_alone.items()}
    return Adopted(len(writer.index.cards), max(0, len(writer.index.cards) - known), left_alone)


def _move(writer: Writer, plan: Plan, mended: Mapping[str, bytes]) -> None:
    # Whether Obsidian's settings belong in git is the owner's choice.
    tracked = writer.repository.run("ls-files", "--", *_BOOKMARKS).split()
    outside = {path: mended[path] for path in _BOOKMARKS if path in mended and path not in tracked}
    inside = {path: content for path, content in mended.items() if path not in outside}
    changes = dict(_changes(writer.root, plan, inside))
    Journal(writer.repository).land(writer.head, changes, "Move notes to articles/\n")
    for path, content in outside.items():
        (writer.root / path).write_bytes(content)
    left = {parent for path in plan.moves for parent in PurePosixPath(path).parents[:-1]}
    for folder in sorted(left, reverse=True):
        # Only an empty one goes.
        with suppress(OSError):
            (writer.root / folder).rmdir()


def _changes(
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
