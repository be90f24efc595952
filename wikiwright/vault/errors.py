"""What can keep a change out of the vault. No message holds a fact or a quote."""

from wikiwright.errors import WikiwrightError

LEFT_ALONE = "page left alone: "


class RefusedError(WikiwrightError):
    """The gate refused an edit, which changed nothing."""


class BrokenPageError(WikiwrightError):
    """A page can't be read safely, so it stays as it is until its owner mends it."""


class VaultBusyError(WikiwrightError):
    """A passing obstacle, such as the owner's own git command. Nothing was lost; try again."""
