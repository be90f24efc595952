"""Whatever is done to a vault, in any order: no fact is lost or doubled, and none comes back.

For a long search, outside CI:

    SEQUENCES=2000 SEED=2 uv run pytest -n 0 --timeout 0 tests/accidents/test_any_sequence.py
"""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.accidents.site import Sites
from tests.workers.rig import made_up_name
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.git.unjoined_merges import finish_merge
from wikiwright.vault.record.finding import read_records
from wikiwright.workers.committer.curation import ForgetConversation, ForgetThing
from wikiwright.workers.intake import import_paths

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
        return next(
            r for r in read_records(self.site.root) if r.has_page and word in self.site.page(r.stem)
        )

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
        [written] = [w.markdown for w in record.view.sentences.values() if word in w.markdown]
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
        self.struck, self.notes = set(), set()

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
        shown = [w for w in self.kept if any(w in fact for fact in self.site.facts())]
        if not shown:
            return
        record = self.record_of(word := self.pick(shown, number))
        self.forgotten_things.add(thing := self.kept[word])
        self.notes = {note for note in self.notes if note not in self.site.page(record.stem)}
        self.site.ask(ForgetThing(entity=record.entity, names=(*record.names, thing)))
        self.forgotten |= {word: thing for word in self.kept if self.kept[word] == thing}
        self.kept = {word: each for word, each in self.kept.items() if each != thing}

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
        pages = "\n".join(
            path.read_text().partition("## References")[0]
            for path in (site.root / "articles").iterdir()
        )
        assert {word: pages.count(f"is {word}.") for word in self.kept} == dict.fromkeys(
            self.kept, 1
        )
        assert all(pages.count(f"is {word}.") <= 1 for word in self.unsure)
        assert [word for word in self.struck if f"is {word}." in pages] == []
        assert [note for note in self.notes if pages.count(note) != 1] == []
        everything = site.everything()
        assert [
            gone for gone in (*self.forgotten, *self.forgotten_things) if gone in everything
        ] == []
        self.points.append(site.head().strip())


def test_any_sequence(shared_servers, template_database):
    limits = settings(
        max_examples=int(os.environ.get("SEQUENCES", 8)),
        stateful_step_count=int(os.environ.get("STEPS", 6)),
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    machine = seed(int(os.environ.get("SEED", 1)))(
        lambda: Accidents(shared_servers, template_database)
    )
    run_state_machine_as_test(machine, settings=limits)
