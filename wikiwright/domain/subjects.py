"""What a claim is about, and what ties that to the user."""

from dataclasses import dataclass, replace
from typing import Literal

from wikiwright.names import fold, stable_id

Kind = Literal["thing", "person", "domain", "project", "standard"]
# A subject that is only owned, named or asked about in passing must grow before it gets a page.
Tie = Literal["", "owned", "named", "asked"]


@dataclass(frozen=True)
class Mention:
    id: str
    chunk_id: str
    message_id: str
    statement_id: str | None
    start: int
    surface: str
    broad: bool = False
    entity_id: str | None = None

    def for_statement(self, statement_id: str) -> "Mention":
        """The same subject, for a statement that takes it over from here."""
        key = stable_id("mention", statement_id, fold(self.surface))
        return replace(self, id=key, statement_id=statement_id, entity_id=None)
