"""What forgetting will remove, and clearing its traces once the committer has removed it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wikiwright.home import home_folder
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.forgetting import Erased, preview_thing, texts_of
from wikiwright.ledger.scrubbing import scrub
from wikiwright.reading.wiki import forget_in_indexes
from wikiwright.settings import load_settings
from wikiwright.vault.curate import remains
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.stored import Record
from wikiwright.workers.committer.curation import ForgetConversation, ForgetThing

_OWN_POSTGRES = (
    "your Postgres server's statistics, write-ahead log and backups: as its administrator, run "
    "`VACUUM FULL pg_statistic`, and let the log turn over"
)


class Forgetting:
    def __init__(
        self,
        root: Path,
        conn: Connection,
        request: ForgetConversation | ForgetThing,
        label: str,
        records: Iterable[Record],
    ) -> None:
        """`records` are all that may hold something of it."""
        self._root, self.request, self._label = root, request, label
        records = sorted(records, key=lambda record: record.stem)
        # Only a thing is found by its names.
        self._target = request.target(
            conn, Index(records if isinstance(request, ForgetThing) else ())
        )
        self._losses = {r.place: claims for r in records if (claims := self._target.claims_in(r))}
        claims = [claim for some in self._losses.values() for claim in some]
        self._texts = [text for claim in claims for text in claim.texts]
        self._erased, self._names = Erased(), tuple[str, ...]()
        if isinstance(request, ForgetThing):
            self._names = request.names
            self._erased = preview_thing(
                conn, request.entity, request.names, claims, self._target.forgotten
            )
            self._texts += self._erased.sentences
        else:
            self._texts += [f"`conv:{request.conversation}`", *texts_of(conn, request.conversation)]

    def summary(self) -> dict[str, Any]:
        losses = {place: [claim.text for claim in claims] for place, claims in self._losses.items()}
        return {"target": self._label, "articles": losses, "transcripts": vars(self._erased)}

    def preview(self) -> list[str]:
        groups = {
            f"from articles/{place}.md": texts
            for place, texts in self.summary()["articles"].items()
        }
        groups["from the stored transcripts"] = self._erased.sentences
        groups["these drafts and held statements"] = self._erased.statements
        groups["these conversations' titles"] = self._erased.titles
        lines = [f"Forgetting {self._label} removes:"]
        for heading, texts in groups.items():
            lines += [f"  {heading}", *(f"    - {text}" for text in texts)] if texts else []
        if self._names:
            lines.append("  its whole article, with anything that you wrote there")
        else:
            lines.append("  its transcript and source page, and the articles that it leaves empty")
        lines.append("  the quotes, drafts and stored model answers behind these")
        return [*lines, "A new import will not bring it back."]

    def clear_traces(self, conn: Connection) -> list[str]:
        """Returns the places where it remains."""
        root, home, forgotten = self._root, home_folder(), self._target.forgotten
        forget_in_indexes(root)
        is_clean = scrub(conn, not load_settings(vault=root).database_url)
        remains.clear_logs(home, forgotten, self._texts)
        return [
            *remains.remains_in_vault(root, forgotten, self._texts, self._names),
            *remains.remains_in_home(home, self._texts),
            *([] if is_clean else [_OWN_POSTGRES]),
        ]
