import pytest

from wikiwright.home import indexes_folder
from wikiwright.transcripts import vendors_patterns as module
from wikiwright.transcripts.vendors_patterns import vendors_patterns


@pytest.fixture
def copy():
    indexes_folder().mkdir()
    return indexes_folder() / "patterns.json"


def test_a_home_without_indexes_is_left_alone(home):
    assert vendors_patterns() and not list(home.iterdir())


def test_the_copy_serves_until_something_is_installed_anew(copy, monkeypatch):
    first, newer = vendors_patterns(), ({"NewDetector": ["new_.+"]}, [])
    monkeypatch.setattr(module, "_imported", lambda: newer)
    assert vendors_patterns() == first

    monkeypatch.setattr(module, "_installation", lambda: "another")
    assert vendors_patterns() == newer


@pytest.mark.parametrize(
    "damage", [lambda text: text[:99], lambda text: "7", lambda text: text.replace("AKIA", "AKIB")]
)
def test_a_damaged_copy_is_made_again(copy, damage):
    first, whole = vendors_patterns(), copy.read_text()
    copy.write_text(damage(whole))

    assert vendors_patterns() == first and copy.read_text() == whole
