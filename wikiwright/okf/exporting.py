"""A vault as a bundle. It reads the vault and never writes it."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from wikiwright.errors import WikiwrightError
from wikiwright.okf.bundle import LOG, RESERVED
from wikiwright.okf.destination import write_bundle
from wikiwright.okf.indexes import indexes
from wikiwright.okf.keys import put
from wikiwright.okf.links import IMPORTED_FOLDER, to_path_links
from wikiwright.okf.redacting import redact
from wikiwright.okf.sidecar import SUFFIX, sidecar_path
from wikiwright.okf.to_concept import Setting, Version, to_concept
from wikiwright.text import uniform
from wikiwright.vault.errors import BrokenPageError, VaultBusyError
from wikiwright.vault.folders import visible_files
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.markdown.file_names import stem_key
from wikiwright.vault.markdown.page import decode, mask_body, parse_page, unmask, with_source_links
from wikiwright.vault.markdown.path_links import Address
from wikiwright.vault.markdown.properties import split_front_matter
from wikiwright.vault.owner import watching
from wikiwright.vault.record.privacy import Privacy
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.source_files import source_files
from wikiwright.vault.record.stored import page_path, read_decisions
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.source_pages import source_path

_ATTEMPTS = 3


@dataclass
class Exported:
    concepts: int = 0
    sources: int = 0
    other_files: int = 0
    # By path in the vault: why it is not in the bundle.
    errors: dict[str, str] = field(default_factory=dict)


def export_bundle(
    vault: Path, folder: Path, version: Version = "0.2", private: bool = False
) -> Exported:
    if folder.is_relative_to(vault) or vault.is_relative_to(folder):
        raise WikiwrightError(f"{folder} overlaps the vault. Name a folder outside it.")
    repository = Repository(vault)
    for _ in range(_ATTEMPTS):
        # A commit in between could pair a page with another version's record.
        before = _moment(repository)
        export = _Export(repository, version, private)
        if _moment(repository) == before:
            write_bundle(folder, export.files)
            return export.result
    raise VaultBusyError("The vault keeps changing. Run `wikiwright pause`, and export again.")


def _moment(repository: Repository) -> tuple[str | None, bool]:
    has_history = repository.git_dir.is_dir()
    return repository.head() if has_history else None, (repository.work_dir / "journal").exists()


class _Export:
    def __init__(self, repository: Repository, version: Version, private: bool) -> None:
        self.vault, self.version = repository.root, version
        self.result = Exported()
        self.files: dict[str, bytes] = {}
        self._listed: dict[str, Mapping[str, Any]] = {}
        # A source page is exported under its id, since its name holds a title.
        unnamed = {
            source_path(stem): source_path(id)
            for id, stems in source_files(self.vault).items()
            for stem in stems
        }
        files = (path for path, fault in reversed(visible_files(self.vault)) if not fault)
        self._on_disk = {unnamed.get(path, path): path for path in files}
        self._by_name = {stem_key(posixpath.basename(p)): p for p in sorted(self._on_disk)}
        # The owner's latest edits are taken in here, in memory alone.
        self._change = change = Change(self.vault)
        found = watching.Watch(self.vault).differences(change.index, quiet_seconds=0)
        left_alone = watching.take_in(change, found, lambda name: None)
        change.settle()
        present = list(filter(None, map(change.written, change.index.cards)))
        self._privacy, self._hidden = (
            (Privacy(), set()) if private else redact(change, present, left_alone)
        )
        self.result.errors = {page_path(place): why for place, why in left_alone.items()}
        current = filter(None, map(change.written, change.index.cards))
        pages = sorted(current, key=lambda record: record.stem)
        self._paths = _concept_paths(pages)
        self._taken = {stem_key(path) for path in self._paths.values()}
        self._linked: dict[str, str] = {}
        self._reviews = read_decisions(self.vault).reviews
        self._dates = repository.last_changes("articles") if repository.git_dir.is_dir() else {}
        for record in pages:
            if record.place not in left_alone:
                self._add_article(record)
        self._add_linked_files()
        self.files |= indexes(self._listed, version)

    def _add_article(self, record: Record) -> None:
        page, path = page_path(record.place), self._paths[record.entity]
        changed = self._dates.get(page) or datetime.now(UTC).replace(microsecond=0)
        find = partial(self._find, page, bool(record.imported))
        try:
            text = with_source_links(self._change.open(record.entity).text or "")
            setting = Setting(self.version, path, changed, self._reviews, find)
            concept = to_concept(record, text, setting)
        except BrokenPageError as error:
            self.result.errors[page] = str(error)
            return
        self.files[path] = concept.text.encode()
        self.files[sidecar_path(path)] = concept.sidecar.dump()
        self._listed[path] = {"title": record.title, **concept.keys}
        self.result.concepts += 1

    def _add_linked_files(self) -> None:
        for path in sorted(self._on_disk):
            # A file that no exported page links to may belong to a private one.
            if path.startswith(f"{IMPORTED_FOLDER}/") and not self._privacy.names:
                self._bring(path)
        done: set[str] = set()
        while waiting := sorted(self._linked.keys() - done):
            for path in waiting:
                done.add(path)
                try:
                    self._add_file(path, self._linked[path])
                except BrokenPageError as error:
                    self.result.errors[path] = str(error)
                except OSError as error:
                    self.result.errors[path] = f"it can't be read: {error.strerror}"

    def _add_file(self, path: str, place: str) -> None:
        content = (self.vault / self._on_disk[path]).read_bytes()
        if not (path.startswith("sources/") and path.endswith(".md")):
            self.files[place], self._listed[place] = content, {}
            self.result.other_files += 1
            return
        text = with_source_links(uniform(decode(content)))
        if Path(path).stem in self._hidden or self._privacy.is_named_in(text):
            # The passages of one chat may bear on a public page and on a private one.
            text = f"# Conversation {Path(path).stem}\n\nIts passages are private.\n"
        keys, body = split_front_matter(text)
        if not isinstance(keys.values.get("type"), str) or not keys.values["type"].strip():
            put(keys, "type", "conversation")
        if title := parse_page(text).title:
            put(keys, "title", keys.values.get("title", title))
        body = to_path_links(mask_body(body), partial(self._find, path, False))
        self.files[place], self._listed[place] = (keys.dump() + unmask(body)).encode(), keys.values
        self.result.sources += 1

    def _find(
        self, page: str, is_imported: bool, address: Address, is_wikilink: bool
    ) -> str | None:
        name = address.path
        if is_wikilink:
            paths = [name, f"{name}.md", self._by_name.get(stem_key(name), "")]
            card = self._change.index.target(name.removesuffix(".md"))
        else:
            paths = [address.seen_from(page), self._by_name.get(stem_key(name), "")]
            folder, file = posixpath.split(paths[0])
            is_page = f"{folder}/".startswith("articles/") and file.endswith(".md")
            card = self._change.index.target(file.removesuffix(".md")) if is_page else None
        if card:
            return self._paths[card.entity]
        # Someone else's link must not draw the owner's files into a bundle.
        folders = ("sources/", f"{IMPORTED_FOLDER}/") if is_imported else ("",)
        for path in paths:
            if path in self._on_disk and path.startswith(folders) and (place := self._bring(path)):
                return place
        if not is_wikilink:
            return None
        missing = name if name.startswith("sources/") else f"articles/{name}"
        return f"{missing.removesuffix('.md')}.md".replace("../", "")

    def _bring(self, path: str) -> str | None:
        """Adds a file that is not an article. Notes other than source pages stay behind."""
        if path not in self._linked:
            place = path.removeprefix(f"{IMPORTED_FOLDER}/")
            is_log = place != path and posixpath.basename(place) == LOG
            is_source = posixpath.dirname(path) == "sources" and _is_concept_path(path)
            is_welcome = is_log or is_source or not path.endswith((".md", SUFFIX))
            if not is_welcome or stem_key(place) in self._taken:
                return None
            self._taken.add(stem_key(place))
            self._linked[path] = place
        return self._linked[path]


def _concept_paths(records: list[Record]) -> dict[str, str]:
    """An imported concept goes back to its old path, which other concepts' keys may name."""
    paths: dict[str, str] = {}
    taken: set[str] = set()
    for record in sorted(records, key=lambda record: record.imported is None):
        path = record.imported.path if record.imported else ""
        if not _is_concept_path(path) or stem_key(path) in taken:
            path = page_path(record.stem)
        while not _is_concept_path(path) or stem_key(path) in taken:
            path = f"{path.removesuffix('.md')}_.md"
        taken.add(stem_key(path))
        paths[record.entity] = path
    return paths


def _is_concept_path(path: str) -> bool:
    parts = path.split("/")
    is_inside = all(part and not part.startswith(".") for part in parts)
    return is_inside and path.endswith(".md") and parts[-1].casefold() not in RESERVED
