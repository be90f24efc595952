"""What a reader may see: all but what is private, and perhaps only one project."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from wikiwright.domain.pages import BY_AN_ASSISTANT
from wikiwright.errors import WikiwrightError
from wikiwright.names import fold, stable_id
from wikiwright.reading.article import Article
from wikiwright.reading.index.page_index import PageIndex
from wikiwright.reading.index.word_index import Phrase
from wikiwright.reading.search_terms import searchable
from wikiwright.vault.markdown.markup import MARKER
from wikiwright.vault.markdown.notes import CITED_QUOTE, NOTES_LEAD
from wikiwright.vault.markdown.page import MEMBERS, SEE_ALSO, Section, unmask
from wikiwright.vault.record.privacy import Privacy

if TYPE_CHECKING:
    from wikiwright.domain.claims import Claim


@dataclass(frozen=True)
class Scope:
    private: bool = False
    # A project's title or alias.
    project: str | None = None
    # The owner reads for themself, and not an assistant for them.
    is_owners: bool = False


EVERYTHING = Scope(private=True, is_owners=True)


@dataclass(frozen=True)
class Blinds:
    """A scope, worked out for the vault as it is now."""

    privacy: Privacy = field(default_factory=Privacy)
    hidden_pages: frozenset[str] = frozenset()
    # Conversations that are private, or that a private page rests on.
    hidden_transcripts: frozenset[str] = frozenset()
    # Those, and the ones that name a private page. What an assistant said there may be about it.
    hidden_replies: frozenset[str] = frozenset()
    # With a project: its pages' stems, and its folded names.
    only_pages: frozenset[str] | None = None
    project_keys: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.privacy) or self.only_pages is not None

    @property
    def signature(self) -> str:
        privacy = self.privacy.names, self.privacy.conversations
        parts = *privacy, self.hidden_pages, self.hidden_replies, self.only_pages
        return stable_id(json.dumps([None if part is None else sorted(part) for part in parts]))

    def shows(self, stem: str) -> bool:
        return stem not in self.hidden_pages and (
            self.only_pages is None or stem in self.only_pages
        )

    def shows_transcript(self, conversation: str, project: str) -> bool:
        """Only an agent's log is known to keep to its project."""
        is_within = self.only_pages is None or fold(project) in self.project_keys
        return is_within and conversation not in self.hidden_transcripts

    def shows_claim(self, claim: "Claim") -> bool:
        hidden = self.privacy.conversations if claim.role == "user" else self.hidden_replies
        return claim.source.id not in hidden

    def title(self, title: str) -> str:
        if not self.privacy.is_named_in(title):
            return title
        return BY_AN_ASSISTANT if title.startswith(BY_AN_ASSISTANT) else ""

    def _without_notes(self, section: Section, private: set[str]) -> str:
        """A note goes whole, and with any private chat the paragraph that sums up the notes."""

        def kept(note: re.Match[str]) -> str:
            is_cited = not private.isdisjoint(MARKER.findall(note["line"]))
            return "" if is_cited or self.privacy.is_named_in(unmask(note[0])) else note[0]

        body = CITED_QUOTE.sub(kept, section.body)
        return NOTES_LEAD.sub("", body) if private else body

    def apply(self, article: Article) -> Article:
        privacy = self.privacy
        labels = {label for label, s in article.sources.items() if s.id in privacy.conversations}
        replies = {label for label, s in article.sources.items() if s.id in self.hidden_replies}
        lists = (SEE_ALSO, MEMBERS) if self.only_pages is not None else ()
        sections = [
            replace(
                section,
                body=privacy.redacted(
                    self._without_notes(section, labels | replies), labels, replies
                ),
            )
            for section in article.sections
            if not privacy.is_named_in(section.heading) and section.heading not in lists
        ]
        before, after = (" ".join(s.body for s in side) for side in (article.sections, sections))
        cited = set(MARKER.findall(after))

        def is_shown(value: str) -> bool:
            """Without its record, a value is known to be public only by a public sentence."""
            words = value.strip("[]").replace("_", " ").casefold()
            is_doubtful = labels and (words in before.casefold() or words in ("true", "false"))
            return not privacy.is_named_in(value) and not (
                is_doubtful and words not in after.casefold()
            )

        infobox = {
            name: values if name in ("type", "kind") else list(filter(is_shown, values))
            for name, values in article.infobox.items()
        }
        return replace(
            article,
            aliases=list(filter(is_shown, article.aliases)),
            infobox={name: values for name, values in infobox.items() if values},
            sections=[s for s in sections if s.body.strip() or not s.heading],
            sources={
                label: source._replace(title=self.title(source.title))
                for label, source in article.sources.items()
                if label in cited
            },
            notes={
                label: note
                for label, note in article.notes.items()
                if label in cited and not privacy.is_named_in(note)
            },
        )


def blinds_for(scope: Scope, index: PageIndex, marked: list[str]) -> Blinds:
    """`index` has the whole vault, and `marked` the conversations that are private."""
    blinds = Blinds()
    if not scope.private:
        conversations = frozenset(marked)
        pages = index.private_pages(conversations)
        titles = [index.spellings(stem) for stem in pages]
        privacy = Privacy(frozenset(name for names in titles for name in names), conversations)
        # A section that was split off has its parent's name in its title.
        split_off = [stem for names in titles for stem in index.titled_from(f"{names[0]} (")]
        hidden = frozenset([*pages, *split_off])
        resting = conversations | index.cited_by(hidden)
        replies = resting | _naming(privacy, index)
        blinds = Blinds(privacy, hidden | _emptied(replies, index), resting, replies)
    if scope.project is None:
        return blinds
    stem = index.named([fold(scope.project)]).get(fold(scope.project))
    if stem is None:
        raise WikiwrightError(
            f"No article is called {scope.project!r}. Give --project a page's title or alias."
        )
    only = frozenset([stem, *index.titled_from(f"{index.spellings(stem)[0]} (")])
    return replace(blinds, only_pages=only, project_keys=frozenset(index.keys_of(stem)))


def _emptied(replies: frozenset[str], index: PageIndex) -> set[str]:
    """Pages of nothing but hidden notes, whose titles would tell what was asked."""
    stems = {stem for source in replies for stem in index.citing(source, limit=-1)}
    return stems - {
        fact.stem
        for fact in index.facts_of(stems)
        if fact.kind != "infobox"
        and (fact.is_statement or replies.isdisjoint(source.id for source in fact.sources))
    }


def _naming(privacy: Privacy, index: PageIndex) -> set[str]:
    """The conversations behind whatever names a private page, on any page."""
    phrases = [Phrase(searchable(name)) for name in privacy.names]
    return {
        source.id
        for fact, _ in index.search(phrases, limit=-1)
        for source in fact.sources
        if privacy.is_named_in(f"{fact.section}: {fact.text}: {source.title}")
    }
