"""Finds the git merges whose sides the committer has yet to join. Git can't join the store."""

from dataclasses import dataclass
from functools import cached_property

from wikiwright.errors import WikiwrightError
from wikiwright.text import readable
from wikiwright.vault.git.history import store_at
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.markdown.file_names import FRONT_PAGES, stem_key
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import STORE_FOLDER, page_path

# These are written anew from the store.
_DERIVED = ("sources/", "Talk/", *FRONT_PAGES)


@dataclass
class Side:
    repository: Repository
    commit: str

    @cached_property
    def store(self) -> Store:
        return store_at(self.repository, self.commit)

    def text(self, entity: str) -> str | None:
        sheet = self.store.sheets.get(entity)
        if sheet is None or not sheet.has_page:
            return None
        [page] = self.repository.read_files(self.commit, [page_path(sheet.place)])
        return None if page is None else readable(page)


class Merge:
    def __init__(self, repository: Repository, ours: str, theirs: str) -> None:
        commits = repository.merge_base(ours, theirs), ours, theirs
        self.base, self.ours, self.theirs = (Side(repository, commit) for commit in commits)
        changed = (repository.changed_paths(commits[0], STORE_FOLDER, side) for side in commits[1:])
        self.disputed_paths = sorted(set.intersection(*map(set, changed)))

    @cached_property
    def rifts(self) -> list[tuple[str, str]]:
        """The subjects whose page both sides changed, ours first. Two may have had one name."""
        base, ours, theirs = (side.store.sheets for side in (self.base, self.ours, self.theirs))
        mine, others = (
            {e for e in side | base if side.get(e) != base.get(e)} for side in (ours, theirs)
        )
        stems = {stem_key(s.stem): e for e in mine - others if (s := ours.get(e)) and s.has_page}
        both = [(e, e) for e in mine & others if ours.get(e) != theirs.get(e)]
        alike = [
            (stems[stem_key(sheet.stem)], entity)
            for entity in others - mine
            if (sheet := theirs.get(entity)) and sheet.has_page and stem_key(sheet.stem) in stems
        ]
        return sorted([*both, *alike])


def unjoined_merges(repository: Repository, since: str | None) -> list[Merge]:
    """Oldest first. Without `since`, only the newest commit is looked at."""
    span = [f"{since}..HEAD"] if since else ["HEAD^!"]
    listed = repository.run("rev-list", "--merges", "--parents", "--reverse", "--topo-order", *span)
    return [
        Merge(repository, ours, theirs)
        for commit, ours, *others in map(str.split, listed.splitlines())
        # A committer that has written since had joined it by then.
        if not repository.run(
            "rev-list", "--no-merges", "--ancestry-path", f"{commit}..HEAD", "--", STORE_FOLDER
        )
        for theirs in others
    ]


def finish_merge(repository: Repository) -> bool:
    """Commits an open merge with our side of what the committer will join. False without one."""
    if not (theirs := repository.resolve("MERGE_HEAD")):
        return False
    merge = Merge(repository, "HEAD", theirs)
    pages = {
        page_path(sheet.place)
        for rift in merge.rifts
        for side, entity in zip((merge.ours, merge.theirs), rift, strict=True)
        if (sheet := side.store.sheets.get(entity))
    }
    unmerged = repository.run("diff", "-z", "--name-only", "--diff-filter=U").split("\0")[:-1]
    ours = (".wikiwright/", *_DERIVED)
    if left := [path for path in unmerged if not path.startswith(ours) and path not in pages]:
        raise WikiwrightError(
            f"Only you can settle the conflicts in {', '.join(left)}. Edit them, `git add` them, "
            "and run this again."
        )
    for path, content in zip(unmerged, repository.read_files("HEAD", unmerged), strict=True):
        (repository.root / path).unlink(missing_ok=True)
        if content is not None:
            (repository.root / path).write_bytes(content)
    repository.run(
        "update-index", "--add", "--remove", "-z", "--stdin", stdin="\0".join(unmerged).encode()
    )
    repository.run("commit", "--quiet", "--no-edit", "--no-verify", "--cleanup=strip")
    return True
