"""What can keep a change out of the vault. No message holds a fact or a quote."""

from pathlib import Path

from wikiwright.errors import WikiwrightError

LEFT_ALONE = "page left alone: "


class RefusedError(WikiwrightError):
    """The gate refused an edit, which changed nothing."""


class BrokenPageError(WikiwrightError):
    """A page can't be read safely, so it stays as it is until its owner mends it."""


class VaultBusyError(WikiwrightError):
    """A passing obstacle, such as the owner's own git command. Nothing was lost; try again."""


class VaultMissingError(VaultBusyError):
    """Its folder was moved, or its disk taken away, while it was in use."""

    def __init__(self, vault: Path) -> None:
        super().__init__(
            f"The vault {vault} is missing. Move it back, or start again with --vault and its "
            "new place."
        )


class DamagedFileError(WikiwrightError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, or was written by a newer wikiwright. "
            "Bring it back with `git restore`, or upgrade. After a merge, run `wikiwright mend`."
        )
