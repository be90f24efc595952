"""Whatever is done to a vault, in any order: no fact is lost or doubled, and none comes back.

Nothing private turns public, and a decision that is undone at once leaves every page as it was.

For a long search, outside CI:

    SEQUENCES=2000 SEED=2 uv run pytest -m slow -n 0 --timeout 0 -k test_any_sequence
"""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.accidents.site import Sites
from tests.workers.rig import made_up_name
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.ledger.queue.receipts import latest_receipts
from wikiwright.reading.conversation import read_conversation
from wikiwright.reading.scope import Scope
from wikiwright.reading.wiki import open_wiki
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.git.unjoined_merges import finish_merge
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.workers.committer.correcting import Correct, SetPages
from wikiwright.workers.committer.curation import (
    ForgetConversation,
    ForgetThing,
    Merge,
    TakeBack,
    Unmerge,
)
from wikiwright.workers.committer.refiling import Fold, Hide, Mark, MoveSentence
from wikiwright.workers.committer.upkeep import SplitSection
from wikiwright.workers.intake import import_paths

pytestmark = pytest.mark.slow

THINGS = ("Brannock Kettle", "Fenwick Toaster")
things, picks = st.sampled_from(THINGS), st.integers(0, 5)


class KilledError(BaseException):
    pass


class Accidents(RuleBasedStateMachine):
    """Each fact is one chat, with a word of its own."""

    def __init__(self, servers, template):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.sites = Sites(servers, template, Path(self.folder.name))
        self.site = self.sites.new()
        # Word -> its thing. A reset may undo a hand edit, so what was struck by one may return.
        self.kept, self.forgotten, self.struck, self.unsure = {}, {}, set(), set()
        self.forgotten_things, self.notes, self.made = set(), set(), 0
        self.points = [self.site.head().strip()]
        # By receipt: the words that it took out, and those that it hid by their page or their chat.
        self.taken_out, self.on_private_pages, self.in_private_chats = {}, {}, {}

    def teardown(self):
        self.sites.close()
        self.folder.cleanup()

    def word(self):
        self.made += 1
        return made_up_name(self.made).lower()

    def tell(self, site, thing):
        word = self.word()
        (self.forgotten if thing in self.forgotten_things else self.kept)[word] = thing
        import_paths(site.pool, [site.export(word, f"The {thing} is {word}.")], vault=site.root)
        return word

    def pick(self, words, number):
        return sorted(words)[number % len(words)]

    def record_of(self, word):
        return next(r for r in self.pages() if word in self.claims_on(r))

    def pages(self):
        return sorted((r for r in read_records(self.site.root) if r.has_page), key=lambda r: r.stem)

    def claims_on(self, record, copies=False):
        """By word."""
        shown = (c for s in sentences_of(record) if s.state != "deleted" for c in s.claims)
        return {c.text.split()[-1].rstrip("."): c for c in shown if c.is_copy == copies}

    @rule(thing=things)
    def import_a_chat(self, thing):
        self.tell(self.site, thing)

    @precondition(lambda self: self.forgotten or self.struck)
    @rule()
    def import_again(self):
        for word in self.forgotten:
            path = self.site.export(word, f"The {self.forgotten[word]} is {word}.")
            import_paths(self.site.pool, [path], vault=self.site.root)

    @rule(
        thing=things,
        step=st.sampled_from(["write_commit", "advance", "stage"]),
        after=st.booleans(),
    )
    def kill_the_committer(self, thing, step, after):
        self.tell(self.site, thing)
        self.site.work()
        usual = getattr(Repository, step)

        def dying(*arguments):
            if after:
                usual(*arguments)
            raise KilledError

        with patch.object(Repository, step, dying), suppress(KilledError):
            self.site.settle()
        self.site.restart()

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def write_a_note(self, number):
        self.notes.add(note := f"Note {self.word()}.")
        stem = self.record_of(self.pick(self.kept, number)).stem
        self.site.replace(stem, "\n## References", f"\n{note}\n\n## References")

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def delete_a_sentence(self, number):
        record = self.record_of(word := self.pick(self.kept, number))
        [written] = [
            w.markdown for w in record.view.sentences.values() if f"is {word}." in w.markdown
        ]
        text = re.sub(rf"{re.escape(written)}(\[\^\d+\])+", "", self.site.page(record.stem))
        self.site.path(record.stem).write_text(text)
        del self.kept[word]
        self.struck.add(word)

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def rename_a_page(self, number):
        stem = self.record_of(self.pick(self.kept, number)).stem
        self.site.path(stem).rename(self.site.path(f"Page_{self.word()}"))

    @rule(thing=things)
    def import_and_revert(self, thing):
        before, word = self.site.head().strip(), self.tell(self.site, thing)
        self.site.run()
        if self.site.head().strip() != before:
            self.site.git("revert", "--no-edit", f"{before}..HEAD")
        if self.kept.pop(word, None):
            self.struck.add(word)

    @rule(number=picks)
    def reset(self, number):
        self.site.git("reset", "--hard", self.points[number % len(self.points)])
        self.unsure |= self.struck
        self.struck, self.notes, self.on_private_pages = set(), set(), {}

    @rule(ours=things, theirs=things, forgets=st.booleans())
    def merge_a_clone(self, ours, theirs, forgets):
        clone = self.sites.new(clone_of=self.site)
        self.tell(clone, theirs)
        self.tell(self.site, ours)
        clone.run()
        self.site.run()
        if forgets and self.kept:
            self.forget_a_thing(0)
        self.site.pull(clone)
        finish_merge(self.site.writer.repository)

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def forget_a_chat(self, number):
        word = self.pick(self.kept, number)
        [chat] = find_conversations(self.site.conn, [f"Chat {word}"])
        self.site.ask(ForgetConversation(conversation=chat.id))
        self.forgotten[word] = self.kept.pop(word)

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def forget_a_thing(self, number):
        own = {w: r for r in self.pages() for w in self.claims_on(r) if self.kept.get(w) in r.names}
        if not own:
            return
        record = own[self.pick(own, number)]
        self.forgotten_things |= (gone := {*THINGS} & {*record.names})
        self.notes = {note for note in self.notes if note not in self.site.page(record.stem)}
        self.site.ask(ForgetThing(entity=record.entity, names=tuple(record.names)))
        self.forgotten |= {word: thing for word, thing in self.kept.items() if thing in gone}
        # A sentence that was moved there from another thing may go with the page.
        guests = self.claims_on(record).keys() - self.forgotten.keys()
        self.unsure |= guests
        self.kept = {w: t for w, t in self.kept.items() if t not in gone and w not in guests}

    @rule(thing=things)
    def back_up_midway_and_restore(self, thing):
        self.tell(self.site, thing)
        self.site.work()
        self.site.command("backup", archive := self.sites.folder / self.word())
        self.site = self.sites.restored(archive)

    @invariant()
    def holds(self):
        site = self.site
        site.run()
        site.assert_sound()
        copies = [word for record in self.pages() for word in self.claims_on(record, copies=True)]
        pages = "\n".join(
            path.read_text().partition("## References")[0]
            for path in (site.root / "articles").iterdir()
        )
        times = {w: pages.count(f"is {w}.") - copies.count(w) for w in (*self.kept, *self.unsure)}
        assert {word: times[word] for word in self.kept} == dict.fromkeys(self.kept, 1)
        assert all(times[word] <= 1 for word in self.unsure)
        assert [word for word in self.struck if f"is {word}." in pages] == []
        assert [note for note in self.notes if pages.count(note) != 1] == []
        everything = site.everything()
        assert [
            gone for gone in (*self.forgotten, *self.forgotten_things) if gone in everything
        ] == []
        self.points.append(site.head().strip())


class Curating(Accidents):
    """With the owner's decisions among the accidents. Each may be undone at once, or later."""

    @initialize()
    def begin_with_two_pages(self):
        for thing in (*THINGS, *THINGS):
            self.tell(self.site, thing)

    def decide(self, request, is_undone):
        """Returns its receipt's key if it stands. One that is refused must change nothing."""
        site, known = self.site, {each.key for each in latest_receipts(self.site.conn)}
        before = site.written()
        is_done, summary = site.try_to(request)
        assert is_done or "failed with" not in summary["reason"], summary
        keys = [each.key for each in latest_receipts(site.conn) if each.key not in known]
        if keys and is_undone:
            site.ask(TakeBack(receipt=keys.pop()))
        if not keys:
            assert site.written() == before
        return keys[0] if keys else None

    def sentence(self, number):
        record = self.record_of(word := self.pick(self.kept, number))
        return word, record, self.claims_on(record)[word]

    def page(self, number, other_than=None):
        others = [r for r in self.pages() if not other_than or r.entity != other_than.entity]
        return others[number % len(others)] if others else other_than

    def take_out(self, key, word):
        if key:
            del self.kept[word]
            self.struck.add(word)
            self.taken_out[key] = word

    @precondition(lambda self: self.kept)
    @rule(source=picks, into=picks, may_hide=st.booleans(), is_undone=st.booleans())
    def merge(self, source, into, may_hide, is_undone):
        old = self.page(source)
        request = Merge(source=old.entity, target=self.page(into, old).entity, may_hide=may_hide)
        self.decide(request, is_undone)

    @precondition(lambda self: self.kept)
    @rule(number=picks, is_undone=st.booleans())
    def unmerge(self, number, is_undone):
        word, record, _ = self.sentence(number)
        self.decide(Unmerge(entity=record.entity, name=self.kept[word]), is_undone)

    @precondition(lambda self: self.kept)
    @rule(number=picks, into=st.none() | picks, is_undone=st.booleans())
    def fold(self, number, into, is_undone):
        record = self.page(number)
        target = None if into is None else self.page(into, record).entity
        self.decide(Fold(entities=[record.entity], into=target), is_undone)

    @precondition(lambda self: self.kept)
    @rule(number=picks, to=st.none() | picks, is_undone=st.booleans())
    def move(self, number, to, is_undone):
        word, record, claim = self.sentence(number)
        home = None if to is None else self.page(to, record)
        where = {"to": home and home.entity, "title": f"Page {self.word()}"}
        key = self.decide(MoveSentence(entity=record.entity, claims=[claim.id], **where), is_undone)
        if key and home and not home.is_private:
            for words in self.on_private_pages.values():
                words.discard(word)

    @precondition(lambda self: self.kept)
    @rule(number=picks, is_undone=st.booleans())
    def split(self, number, is_undone):
        _, record, claim = self.sentence(number)
        if not (heading := record.view.sentences[claim.id].heading):
            heading, text = f"Part {self.word()}", self.site.page(record.stem)
            sentence = re.search(
                rf"{re.escape(record.view.sentences[claim.id].markdown)}(\[\^\d+\])+", text
            )[0]
            section = f"\n## {heading}\n\n{sentence}\n\n## References"
            text = text.replace(sentence, "").replace("\n## References", section)
            self.site.path(record.stem).write_text(text)
            self.site.run()
        self.decide(SplitSection(entity=record.entity, heading=heading), is_undone)

    @precondition(lambda self: self.kept)
    @rule(number=picks, verdict=st.sampled_from(["wrong", "outdated"]), is_undone=st.booleans())
    def correct(self, number, verdict, is_undone):
        word, record, claim = self.sentence(number)
        request = Correct(command=verdict, entity=record.entity, claims=[claim.id])
        key = self.decide(request, is_undone)
        if verdict == "wrong":
            self.take_out(key, word)

    @precondition(lambda self: self.kept)
    @rule(number=picks, is_undone=st.booleans())
    def call_a_chat_fiction(self, number, is_undone):
        word, _, claim = self.sentence(number)
        request = Mark(conversations=[claim.source.id], reason="fiction")
        self.take_out(self.decide(request, is_undone), word)

    @precondition(lambda self: self.kept)
    @rule(number=picks, is_undone=st.booleans())
    def hide_a_page(self, number, is_undone):
        record = self.page(number)
        if key := self.decide(SetPages(command="private", entities=[record.entity]), is_undone):
            self.on_private_pages[key] = set(self.claims_on(record))

    @precondition(lambda self: self.kept)
    @rule(number=picks, is_undone=st.booleans())
    def hide_a_chat(self, number, is_undone):
        word, _, claim = self.sentence(number)
        if key := self.decide(Hide(conversations=[claim.source.id], is_private=True), is_undone):
            self.in_private_chats[key] = {word}

    @precondition(lambda self: latest_receipts(self.site.conn))
    @rule(number=picks)
    def undo_later(self, number):
        keys = [each.key for each in latest_receipts(self.site.conn)]
        key, before = keys[number % len(keys)], self.site.written()
        is_done, summary = self.site.try_to(TakeBack(receipt=key))
        if not is_done:
            assert "failed with" not in summary["reason"] and self.site.written() == before
            return
        self.on_private_pages.pop(key, None)
        self.in_private_chats.pop(key, None)
        if (word := self.taken_out.pop(key, None)) in self.struck:
            self.struck.remove(word)
            [self.kept[word]] = [f[4:].partition(" is ")[0] for f in self.site.facts() if word in f]

    @invariant()
    def holds(self):
        super().holds()
        hidden = set().union(*self.on_private_pages.values(), *self.in_private_chats.values())
        with open_wiki(self.site.root, Scope()) as wiki:
            shown = [str(wiki.article(stem)) for stem in wiki.index.listings(list(wiki.places))]
            for chat in find_conversations(self.site.conn, [f"Chat {word}" for word in hidden]):
                with suppress(WikiwrightError):
                    shown.append(str(read_conversation(wiki, None, f"conv:{chat.id}")))
        assert [word for word in hidden if f"is {word}." in "\n".join(shown)] == []


@pytest.mark.parametrize("machine", [Accidents, Curating])
def test_any_sequence(machine, shared_servers, template_database):
    limits = settings(
        max_examples=int(os.environ.get("SEQUENCES", 8)),
        stateful_step_count=int(os.environ.get("STEPS", 6)),
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("SEED", 1)))(
        lambda: machine(shared_servers, template_database)
    )
    run_state_machine_as_test(seeded, settings=limits)
