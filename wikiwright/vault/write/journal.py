"""Lands a set of files in git and in the working tree: all of them or none, whenever it dies.

Everything that needs disk space is written first, out of sight. Moving the branch is the
moment of commitment. Renames then put the files in place, and a restart finishes those.
"""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from wikiwright.vault.errors import VaultBusyError
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.markdown.file_names import stem_key
from wikiwright.vault.record.paths import sheet_path
from wikiwright.vault.record.stored import Sheet, Stored, View, digest, read_stored
from wikiwright.vault.write.durable import sync_folders, write_synced


@dataclass(frozen=True)
class FileChange:
    # None where there is no file.
    before: bytes | None
    after: bytes | None
    # Set for an article's page.
    entity: str | None = None


class _Step(BaseModel):
    path: str
    before: str | None
    blob: str | None
    entity: str | None
    touches_disk: bool


class _Plan(Stored):
    parent: str | None
    commit: str
    steps: list[_Step]


class Journal:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._folder = repository.work_dir / "journal"
        self._plan_path = self._folder / "plan.json"

    def land(self, parent: str | None, changes: Mapping[str, FileChange], message: str) -> str:
        """Returns the commit's id. After an error, `recover` says whether it landed."""
        self._repository.wait_for_owner()
        plan = self._prepare(parent, changes, message)
        self._check_unchanged(plan)
        unfinished = self._plan_path.with_suffix(".new")
        write_synced(unfinished, plan.dump())
        unfinished.replace(self._plan_path)
        sync_folders([self._folder.parent, self._folder])
        self._repository.advance(plan.parent, plan.commit)
        self._finish(plan)
        return plan.commit

    def recover(self) -> None:
        if plan := read_stored(_Plan, self._plan_path):
            repository = self._repository
            repository.wait_for_owner()
            if repository.head() == plan.parent and repository.resolve(plan.commit):
                repository.advance(plan.parent, plan.commit)
            if repository.contains(plan.commit):
                self._finish(plan)
        self._clear()

    def _prepare(
        self, parent: str | None, changes: Mapping[str, FileChange], message: str
    ) -> _Plan:
        # Deletions go first: where case is ignored, a renamed page may be the same file.
        # Pages go last, so that a reader who meets a new one finds its sheet.
        paths = sorted(
            changes, key=lambda p: (changes[p].after is not None, bool(changes[p].entity))
        )
        self._folder.mkdir(exist_ok=True)
        for number, path in enumerate(paths):
            change = changes[path]
            if change.after is not None and change.after != change.before:
                write_synced(self._folder / str(number), change.after)
                (self._repository.root / path).parent.mkdir(parents=True, exist_ok=True)
        contents = {path: changes[path].after for path in paths}
        commit, blobs = self._repository.write_commit(parent, contents, message)
        steps = [
            _Step(
                path=path,
                before=_digest(changes[path].before),
                blob=blobs.get(path),
                entity=changes[path].entity,
                touches_disk=changes[path].before != changes[path].after,
            )
            for path in paths
        ]
        return _Plan(parent=parent, commit=commit, steps=steps)

    def _check_unchanged(self, plan: _Plan) -> None:
        vacated = {
            stem_key(step.path) for step in plan.steps if step.touches_disk and not step.blob
        }
        for step in plan.steps:
            is_taking_over = step.blob and stem_key(step.path) in vacated
            if step.touches_disk and not is_taking_over and not self._is_as_read(step):
                raise VaultBusyError("A page changed while it was being patched. Trying again.")

    def _finish(self, plan: _Plan) -> None:
        overtaken = []
        for number, step in enumerate(plan.steps):
            target, staged = self._repository.root / step.path, self._folder / str(number)
            if not step.touches_disk or (step.blob and not staged.exists()):
                continue
            if not self._is_as_read(step):
                overtaken += [step.entity] if step.blob and step.entity else []
            elif step.blob:
                staged.replace(target)
            else:
                target.unlink(missing_ok=True)
        for entity in overtaken:
            self._rewind_view(entity, plan.parent)
        self._repository.stage({step.path: step.blob for step in plan.steps}, len(plan.commit))
        # Only then may the plan go, and the ledger call the edits landed.
        root, git_dir = self._repository.root, self._repository.git_dir
        folders = (root / above for step in plan.steps for above in Path(step.path).parents)
        sync_folders([git_dir, git_dir / "refs" / "heads", *folders])
        self._clear()

    def _rewind_view(self, entity: str, parent: str | None) -> None:
        """The owner saved over the old page before the new one was in place.

        Their file stays. With the old view back in the sheet, the new sentences count as
        not yet written, rather than as deleted.
        """
        repository, path = self._repository, sheet_path(entity)
        sheet = read_stored(Sheet, repository.root / path)
        if sheet is None:
            return
        sheet.view = View()
        if blob := repository.resolve(f"{parent}:{path}"):
            sheet.view = Sheet.model_validate_json(repository.run("cat-file", "blob", blob)).view
        sheet.view.digest = ""
        write_synced(self._folder / "sheet", sheet.dump())
        (self._folder / "sheet").replace(repository.root / path)

    def _is_as_read(self, step: _Step) -> bool:
        return _digest(read_if_there(self._repository.root / step.path)) == step.before

    def _clear(self) -> None:
        self._plan_path.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest(content)
