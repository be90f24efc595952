"""What the owner hid stays hidden, whatever they do next."""

import json

import pytest

from tests.tasks.chats import chat
from tests.transcripts.samples import chatgpt
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.reading.conversation import read_conversation
from wikiwright.reading.scope import Scope
from wikiwright.reading.wiki import open_wiki
from wikiwright.workers.committer.correcting import SetPages, Undo

BRACE = chat("Knee", 3, "I own a Knee Brace. The Knee Brace is blue.")
LAMP = chat("Lamp", 4, "I own a Copper Lamp. The Copper Lamp is tall.")


@pytest.fixture
def brace(desk):
    """A private page and a public one. Returns the id of the private one's chat."""
    desk.read(BRACE, LAMP)
    desk.replace("Knee_Brace", "---\ntype", "---\nprivate: true\ntype")
    desk.committer.look_around(0)
    return desk.page("Knee_Brace").partition("`conv:")[2].partition("`")[0]


def is_served(desk, conversation):
    with open_wiki(desk.root, Scope()) as wiki:
        try:
            return bool(read_conversation(wiki, None, f"conv:{conversation}"))
        except WikiwrightError:
            return False


def test_a_merge_asks_before_it_hides_a_page_and_unmerge_keeps_the_facts_hidden(
    desk, brace, run, exported
):
    assert "would become private" in run("merge", "Knee Brace", "Copper Lamp", status=1)
    assert "is tall" in exported() and "Knee_Brace" in desk.stems()

    assert "now private" in run("merge", "Knee Brace", "Copper Lamp", "--yes")
    run("unmerge", "Copper Lamp", "Knee Brace")

    assert "is blue" in desk.page("Knee_Brace") and "Knee" not in exported()
    assert "blue" not in run("context", "Knee Brace")


def test_a_sentence_that_leaves_a_private_page_for_a_new_one_stays_hidden(
    desk, brace, run, exported
):
    run("move", "Knee Brace", "is blue", "--to", "Colours")

    assert "is blue" in desk.page("Colours") and "Colours" not in exported()


def test_a_deleted_private_pages_chat_stays_private_until_it_is_made_public(desk, run, exported):
    desk.read(
        chat("Both", 3, BRACE["messages"][0]["content"], "Good.", LAMP["messages"][0]["content"])
    )
    id = desk.page("Knee_Brace").partition("`conv:")[2].partition("`")[0]
    assert is_served(desk, id)
    desk.replace("Knee_Brace", "---\ntype", "---\nprivate: true\ntype")
    desk.committer.look_around(0)

    desk.path("Knee_Brace").unlink()

    assert not is_served(desk, id) and "Knee" not in exported()
    desk.committer.look_around(0)
    assert not is_served(desk, id)
    run("mark", "Both", "--public")
    assert is_served(desk, id)


def test_undoing_the_deletion_lifts_the_mark_that_it_set(desk, brace, run, exported):
    entity, before = desk.writer.index.named("Knee Brace").entity, desk.writer.head
    desk.ask(SetPages(command="delete", entities=[entity]))

    desk.ask(Undo(before=before, after=desk.writer.head))

    assert "Knee" not in exported()
    desk.ask(SetPages(command="public", entities=[entity]))
    assert "is blue" in exported()


def test_undoing_the_deletion_keeps_a_mark_that_the_owner_has_set_since(desk, brace, run, exported):
    entity, before = desk.writer.index.named("Knee Brace").entity, desk.writer.head
    desk.ask(SetPages(command="delete", entities=[entity]))
    deletion = Undo(before=before, after=desk.writer.head)
    run("mark", "Knee", "--private")

    desk.ask(deletion)
    desk.ask(SetPages(command="public", entities=[entity]))

    assert "is blue" not in exported() and not is_served(desk, brace)


@pytest.mark.parametrize("going_back", ["checkout --detach", "reset --hard"])
def test_a_mark_holds_on_an_older_commit(desk, run, exported, going_back):
    desk.read(BRACE, LAMP)
    run("mark", "Knee", "--private")

    desk.git(*going_back.split(), "HEAD^")

    assert "Knee" not in exported() and "blue" not in run("context", "Knee Brace")
    run("mark", "Lamp", "--public")
    assert "Knee" not in exported()
    run("mark", "Knee", "--public")
    assert "is blue" in exported()


@pytest.fixture
def branch(desk, exported):
    """The source page of a branch, whose opening is stored with another chat."""
    opening = [
        (f"shared-message-{n:020}", text)
        for n, text in enumerate([BRACE["messages"][0]["content"], "Good."])
    ]
    desk.read(chatgpt("Trunk", *opening))
    desk.read(chatgpt("Branch", *opening, LAMP["messages"][0]["content"]))
    assert "is blue" in exported()
    [path] = desk.root.glob("sources/*Branch*")
    return path


def test_a_private_branch_hides_the_opening_that_it_shares(branch, run, exported):
    assert "opening that a branch shares" in run("mark", "Branch", "--private")

    assert "Knee" not in exported() and "blue" not in run("context", "Knee Brace")


def test_a_mark_typed_on_a_branchs_source_page_hides_its_opening_at_once(
    desk, branch, run, exported, tmp_path
):
    text = branch.read_text()

    branch.write_text(text.replace("---\n", "---\nprivate: true\n", 1))

    assert "blue" not in run("context", "Knee Brace") and "Knee" not in exported()
    desk.git("commit", "-qam", "Hide it")
    desk.git("clone", "-q", ".", str(clone := tmp_path / "clone"))
    with open_wiki(clone, Scope()) as wiki:
        assert not wiki.find("Knee Brace")
    branch.write_text(text)
    assert "is blue" in exported()


@pytest.mark.parametrize("title", ["Trunk", "Branch"])
def test_the_record_of_branches_keeps_no_forgotten_chats_id(desk, branch, run, title):
    [forgotten] = find_conversations(desk.conn, [title])

    run("forget", title, "--yes")

    assert forgotten.id not in desk.everything()


def test_a_private_page_goes_with_its_only_chat(desk, brace, run):
    run("forget", "Knee", "--conversation", "--yes")

    assert desk.stems() == ["Copper_Lamp"] and "Knee" not in run("search", "knee")
    assert "Knee" not in desk.everything() + desk.git("log", "--all", "--patch")
    assert brace not in desk.everything()


def test_an_emptied_private_page_stays_while_it_hides_another_pages_sentence(
    desk, brace, run, exported
):
    desk.replace("Copper_Lamp", "## References", "It stands by my [[Knee_Brace]].\n\n## References")

    preview = json.loads(run("forget", "Knee", "--conversation", "--yes", "--json"))

    assert preview["removed"] == [] and "Knee" not in exported()
