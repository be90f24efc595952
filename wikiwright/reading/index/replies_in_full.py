"""What the vault quotes of a reply, beyond the part that its note shows."""

import re
from collections.abc import Iterable
from pathlib import Path

from wikiwright.reading.article import Article
from wikiwright.reading.index.page_index import Fact
from wikiwright.vault.markdown.markup import plain
from wikiwright.vault.markdown.notes import MORE_IN_THE_CHAT, unquoted
from wikiwright.vault.markdown.page import mask
from wikiwright.vault.record.privacy import Privacy


def replies_in_full(
    vault: Path, article: Article, facts: Iterable[Fact], privacy: Privacy
) -> dict[Fact, str]:
    """Only for a note that stands as it was written: what the owner cut stays out."""
    abridged = {_letters(f.text): f for f in facts if f.text.endswith(MORE_IN_THE_CHAT)}
    if not abridged:
        return {}
    # Imported here, because reading an index that is up to date should start quickly.
    from wikiwright.vault.markdown.quoting import block_quote
    from wikiwright.vault.record.finding import record_named
    from wikiwright.vault.record.sentences import attributed

    record, found = record_named(vault, article.stem, [article.title, *article.aliases]), {}
    for claim in (entry.claim for entry in (record.claims.values() if record else ())):
        if claim.note and (fact := abridged.get(_letters(attributed(claim)))):
            quoted = "\n\n".join(claim.quotes)
            if not privacy.is_named_in(quoted):
                found[fact] = unquoted(plain(mask(block_quote(quoted))))
    return found


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
