"""A vault in which every statement stands on each page whose name it holds."""

import pytest

from tests.vault.builders import add, column, edit, month
from wikiwright.names import stable_id
from wikiwright.vault.record.edits import Describe, SetField, Supersede
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.workers.committer.refiling import Fold, PlanSurvey, Reshape

SAID = {
    "own": ("The user owns a Brannock.", ["Brannock", "Kitchen"]),
    "takes": ("The Brannock takes a Voltix battery.", ["Brannock", "Voltix"]),
    "leak": ("The Brannock leaks in Graz.", ["Brannock", "Graz", "Otherwise"]),
    "vesna": ("The user admires Vesna.", ["Vesna", "Kitchen"]),
    "odile": ("The user admires Odile.", ["Odile"]),
    "sleep": ("The user sleeps badly.", ["Otherwise"]),
}


@pytest.fixture
def heap(desk):
    for position, (id, (text, titles)) in enumerate(SAID.items()):
        for title in titles:
            about = {"statement": id, "chat": id, "subject": title, "position": position}
            desk.land(edit(title, add(f"{id}-{title}", text, **about)))
    battery = SetField(field="battery", value="Voltix", claim="takes-Brannock")
    desk.land(edit("Brannock", Describe(type="tool"), battery))
    desk.land(edit("Odile", Supersede(claim="odile-Odile", by="x", until=month(5))))
    listed = desk.model.rules["subjects"]
    desk.model.rules["subjects"] = lambda q: (
        listed(q).replace("Personal life", "Music") if "admires" in q else listed(q)
    )
    return desk


def surveyed(desk, request, entities=None):
    desk.ask(PlanSurvey(entities=entities))
    desk.work()
    return desk.ask(request)


def homes(desk):
    found = {}
    for record in (record for record in read_records(desk.root) if record.has_page):
        for sentence in (s for s in sentences_of(record) if s.state != "deleted"):
            for claim in sentence.claims:
                found.setdefault(claim.statement, set()).add(record.title)
    return found


def test_each_statement_gets_one_home_in_a_commit_that_can_be_reverted(heap):
    before, head = {stem: heap.page(stem) for stem in heap.stems()}, heap.head()
    preview = surveyed(heap, Reshape(dry_run=True))
    assert preview["removed"] == ["Graz", "Kitchen", "Odile", "Otherwise", "Vesna"]
    assert heap.head() == head and not heap.git("status", "--porcelain")

    heap.ask(Reshape())

    assert homes(heap) == {
        "own": {"Brannock"}, "leak": {"Brannock"}, "takes": {"Brannock", "Voltix"},
        "vesna": {"Music"}, "odile": {"Music"}, "sleep": {"About me"},
    }  # fmt: skip
    assert 'battery: "[[Voltix]]"' in heap.page("Brannock")
    assert "- Until 2025-05: The user admires Odile.[^" in heap.page("Music")
    assert heap.git("rev-parse", "HEAD~") == head and heap.ask(Reshape())["statements"] == 0

    heap.git("revert", "--no-edit", "HEAD")
    heap.committer.catch_up()
    assert {stem: heap.page(stem) for stem in heap.stems()} == before
    assert column(heap.conn, "SELECT entity_id FROM claims WHERE id = 'odile-Odile'") == ["Odile"]


def test_the_owners_edits_and_links_stay(heap):
    heap.replace("Vesna", "admires", "truly admires")
    heap.replace("Graz", "**Graz**.[^1]", "**Graz**.[^1] That was in May.")
    heap.replace("Brannock", "The user owns a **Brannock**.[^1] ", "")
    heap.path("Mine").write_text("See [[Odile]] and [[Otherwise]].\n")

    surveyed(heap, Reshape())

    assert "truly admires" in heap.page("Vesna") and homes(heap)["vesna"] == {"Vesna"}
    assert "Graz.[^1] That was in May." in heap.text("Graz")
    assert "owns" not in heap.page("Brannock") and homes(heap)["own"] == {"About me"}
    assert heap.page("Mine") == "See [[Music|Odile]] and [[About_me|Otherwise]].\n"
    assert homes(heap).keys() == SAID.keys()


def test_a_link_to_a_page_of_second_copies_leads_on(heap):
    heap.path("Mine").write_text("See [[Graz]].\n")

    surveyed(heap, Reshape())

    assert heap.page("Mine") == "See [[Brannock|Graz]].\n"


def test_folding_an_old_page_keeps_one_copy_of_each_fact(heap):
    surveyed(heap, Fold(entities=["Otherwise"]), ["Otherwise"])

    assert "Otherwise" not in heap.stems() and "Otherwise" not in heap.page("About_me")
    assert homes(heap)["sleep"] == {"About me"} and "Brannock" in homes(heap)["leak"]
    assert homes(heap)["vesna"] == {"Vesna", "Kitchen"}


def test_the_librarian_moves_nothing_until_it_is_asked_to(heap):
    before = homes(heap)
    heap.wikify()
    assert homes(heap) == before and not (heap.root / "Main_Page.md").exists()


def test_a_statement_that_was_deleted_from_its_areas_page_goes_to_about_me(heap):
    said = add("again", "The user admires Vesna.", statement="vesna", chat="vesna")
    heap.land(
        edit(
            "Music",
            said,
            add("hums", "The user admires Orla.", chat="hums"),
            entity=stable_id("entity", "music"),
        )
    )
    heap.replace("Music", "The user admires [[Vesna]].[^1] ", "")

    surveyed(heap, Reshape())

    assert homes(heap)["vesna"] == {"About me"}
