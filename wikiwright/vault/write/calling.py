"""Which name the pages call their owner by."""

from pathlib import Path

from wikiwright.domain.pages import ABOUT_ME
from wikiwright.names import fold
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.owners_name import name_stated
from wikiwright.vault.record.privacy import is_marked_private, marked_conversations
from wikiwright.vault.record.source_files import source_file
from wikiwright.vault.record.store import Store
from wikiwright.vault.write.contents import Contents
from wikiwright.vault.write.journal import read_if_there


def owners_name(root: Path, contents: Contents) -> str:
    """About me's first alias that is a name, or else the one name that its chats give.

    Every page would repeat it, so nothing private gives one.
    """
    store, me = contents.store, contents.flow.names.subject(ABOUT_ME)
    sheet, laid = contents.flow.sheet(me), contents.flow.laid(me)
    if sheet is None or laid is None or sheet.is_private:
        return ""
    for alias in sheet.owner.aliases:
        if not alias.islower() and fold(alias) != fold(ABOUT_ME):
            return alias
    stated = {
        name
        for id in laid.placed
        if (claim := store.claims[id].claim).role == "user" and (name := name_stated(claim.text))
        if store.is_current(id) and store.on(id).owner.wording is None
        if not _is_private(root, store, contents.index, claim.source.id)
    }
    # "Ada" and "Ada Brannock" are one name.
    shortest = min(sorted(stated), key=len, default="")
    return shortest if all({*shortest.split()} <= {*name.split()} for name in stated) else ""


def _is_private(root: Path, store: Store, index: Index, chat: str) -> bool:
    branches = [branch for branch, openings in store.decisions.openings.items() if chat in openings]
    pages = (read_if_there(source_file(root, id)) or b"" for id in (chat, *branches))
    return (
        chat in {*store.decisions.private, *marked_conversations(root)}
        or any(chat in cited for cited in index.private.values())
        or any(is_marked_private(page.decode(errors="replace")) for page in pages)
    )
