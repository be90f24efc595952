"""What forgetting will remove, and clearing its traces once the committer has removed it."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from wikiwright.domain.claims import Claim
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge.forgetting import (
    Erased,
    drafts_of,
    has_conversation,
    mentions,
    others_saying,
    preview_thing,
    texts_of,
)
from wikiwright.ledger.queue.notices import drop_notices
from wikiwright.reading.forget_list import wipe_deleted_text
from wikiwright.settings import load_settings
from wikiwright.vault.curate import remains
from wikiwright.vault.curate.forecast import Forecast, forecast
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.git.copies_made import copies_of
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.write.change import Change
from wikiwright.vault.writer import held_still
from wikiwright.workers.committer.curation import ForgetConversation, ForgetThing
from wikiwright.workers.committer.purging import purge_if_due
from wikiwright.workers.remains import Remains, beyond_the_vault

# Each is looked for in every message.
_MOST_SOUGHT = 40
_MOST_CHATS_NAMED = 10


class Forgetting:
    def __init__(
        self, root: Path, conn: Connection, request: ForgetConversation | ForgetThing, label: str
    ) -> None:
        self._root, self.request, self._label = root, request, label
        self._change = change = Change(root)
        self._target = request.target(conn, change.index)
        claims = [change.store.claims[id].claim for id in self._target.claims_in(change)]
        self._losses: dict[str, list[Claim]] = {}
        for claim in claims:
            if (page := change.flow.page_of(claim.id)) in change.index.cards:
                self._losses.setdefault(change.index.cards[page].place, []).append(claim)
        self._texts = [text for claim in claims for text in claim.texts]
        self._erased, self._names = Erased(), tuple[str, ...]()
        self.other_chats: list[dict[str, str]] = []
        if isinstance(request, ForgetThing):
            self._names = request.names
            self._erased = preview_thing(
                conn, request.entity, request.names, claims, self._target.forgotten
            )
            self._texts += self._erased.sentences
        else:
            self._erased = Erased(statements=drafts_of(conn, request.conversation))
            self._texts += [f"`conv:{request.conversation}`", *texts_of(conn, request.conversation)]
            quoted = [text for claim in claims for text in claim.texts[1:]]
            said = dict.fromkeys(filter(remains.is_telling, (*quoted, *reversed(self._texts))))
            records = map(change.written, change.index.citers[request.conversation])
            titles = remains.others_citing(filter(None, records), request.conversation)
            titles |= others_saying(conn, request.conversation, list(said)[:_MOST_SOUGHT])
            self.other_chats = [{"conversation": id, "title": t} for id, t in titles.items()]

    @cached_property
    def _forecast(self) -> Forecast:
        with suppress(BrokenPageError, RefusedError):
            return forecast(self._change, self._target)
        # The committer will refuse it, and say why.
        return Forecast({place: [c.text for c in some] for place, some in self._losses.items()})

    def summary(self) -> dict[str, Any]:
        """Ask for it, or for the preview, before the forgetting."""
        pages = self._forecast
        what = {"target": self._label, "articles": pages.losses, "transcripts": vars(self._erased)}
        what |= {"removed": pages.removed, "current_again": pages.current_again}
        return what | {"other_chats": self.other_chats}

    def effects(self) -> dict[str, list[str]]:
        """By heading, what both the command and the web page show beforehand."""
        pages, erased = self._forecast, self._erased
        whole = "its whole article, with anything that you wrote there"
        groups = {f"From articles/{place}.md": texts for place, texts in pages.losses.items()} | {
            "From the stored transcripts": erased.sentences,
            "These drafts and held statements": erased.statements,
            "These conversations' titles": erased.titles,
            "These whole pages": pages.removed,
            "Also": [
                whole if self._names else "its transcript and source page",
                "the quotes, drafts and stored model answers behind these",
            ],
            "These come back from History": pages.current_again,
        }
        return {heading: texts for heading, texts in groups.items() if texts}

    def preview(self) -> list[str]:
        lines = [f"Forgetting {self._label} removes:"]
        for heading, texts in self.effects().items():
            lines += [f"  {heading}:", *(f"    - {text}" for text in texts)]
        return [*lines, "A new import will not bring it back."]

    def said_elsewhere(self) -> dict[str, list[str]]:
        chats = [f"“{chat['title']}” (conv:{chat['conversation']})" for chat in self.other_chats]
        if more := len(chats[_MOST_CHATS_NAMED:]):
            chats[_MOST_CHATS_NAMED:] = [f"and {more:,} more"]
        heading = "Some of it was also said in these chats, and stays until you forget them"
        return {heading: chats} if chats else {}

    def clear_traces(self, conn: Connection) -> Remains:
        root, forgotten, names = self._root, self._target.forgotten, self._names
        settings = load_settings(vault=root)
        drop_notices(conn)
        wipe_deleted_text(root, conn)
        remains.clear_logs(settings.home, forgotten, self._texts)
        files, pages = remains.remains_in_vault(root, forgotten, self._texts, names)
        needles = remains.telling(self._texts)
        files += [
            str(copy)
            for copy in copies_of(root)
            # A backup is compressed, and may hold anything.
            if copy.is_file()
            or any(remains.tells(f, forgotten, needles, names) for f in copy.rglob("*"))
        ]
        return Remains(files, pages, list(beyond_the_vault(settings, conn, self._is_in)))

    def _is_in(self, ledger: Connection) -> bool:
        if isinstance(self.request, ForgetThing):
            return mentions(ledger, self._names, self._target.forgotten)
        return has_conversation(ledger, self.request.conversation)


def finish_purge(root: Path, conn: Connection) -> None:
    """Waits for a committer that is at it. If that one has failed, this says why."""
    with held_still(root):
        try:
            purge_if_due(Repository(root), conn)
        except WikiwrightError as error:
            raise WikiwrightError(
                f"It is forgotten, but git history still holds it. {error} "
                "The next command that writes tries again."
            ) from None
