"""File names under the settings that git gives a repository on a Mac."""

from unicodedata import normalize

import pytest

from tests.vault.builders import Wiki, add, edit
from wikiwright.vault.record.edits import Retitle


@pytest.fixture
def mac(tmp_path):
    wiki = Wiki(tmp_path / "wiki")
    wiki.git("config", "core.ignorecase", "true")
    wiki.git("config", "core.precomposeunicode", "true")
    wiki.land(edit("Osk kettle", add("a", "The Osk kettle is red."), entity="osk"))
    return wiki


def tracked(wiki):
    listed = [
        wiki.git(*command, "-z", "articles")
        for command in (["ls-files"], ["ls-tree", "-r", "--name-only", "HEAD"])
    ]
    assert listed[0] == listed[1]
    return listed[0].rstrip("\0").split("\0")


@pytest.mark.parametrize("by_owner", [True, False])
def test_a_rename_by_letter_case_alone_lands(mac, by_owner):
    if by_owner:
        mac.path("Osk_kettle").rename(mac.path("Osk_Kettle"))
        mac.look()
    else:
        mac.land(edit("Osk kettle", Retitle(title="Osk Kettle"), entity="osk"))
    mac.land(edit("Osk Kettle", add("b", "The Osk Kettle hums."), entity="osk"))

    assert tracked(mac) == ["articles/Osk_Kettle.md"]
    assert "hums" in mac.git("show", "HEAD:articles/Osk_Kettle.md")
    assert mac.git("status", "--porcelain") == ""


def test_a_decomposed_name_is_committed_as_git_there_reads_it(mac):
    composed, decomposed = (normalize(form, "Théière") for form in ("NFC", "NFD"))
    mac.path("Osk_kettle").rename(mac.path(decomposed))
    mac.look()
    assert tracked(mac) == [f"articles/{composed}.md"]

    # As a checkout would write it.
    mac.path(decomposed).rename(mac.path(composed))
    mac.look()
    mac.land(edit(composed, add("b", "It hums."), entity="osk"))

    assert tracked(mac) == [f"articles/{composed}.md"]
    assert "is red" in mac.page(composed) and "hums" in mac.page(composed)
