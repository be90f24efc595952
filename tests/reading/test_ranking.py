import numpy as np
import pytest

from wikiwright.reading import meaning, ranking
from wikiwright.reading.index.database import drop_index, index_path
from wikiwright.reading.wiki import open_wiki

HERE = "tests.reading.test_ranking"


class Thesaurus:
    def rank(self, question, passages, limit):
        return [
            (place, 0.9 if "brew" in question and "tea" in passage else 0.1)
            for place, passage in enumerate(passages)
        ]


class Broken:
    def rank(self, question, passages, limit):
        raise ValueError(passages[0])


class StandInEncoder:
    size = 2
    encoded = None

    def __init__(self, folder):
        pass

    def encode(self, texts):
        self.encoded.extend(texts)
        rows = [[1, 0] if "tea" in text or "brew" in text else [0, 1] for text in texts]
        return np.array(rows, np.float32)


@pytest.fixture(autouse=True)
def new_process():
    ranking._ranker.cache_clear()


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    (tmp_path / "model.safetensors").touch()
    monkeypatch.setenv("WIKIWRIGHT_EMBEDDER", str(tmp_path))
    monkeypatch.setattr(meaning, "Encoder", StandInEncoder)
    monkeypatch.setattr(StandInEncoder, "encoded", [])
    return StandInEncoder.encoded


class Lukewarm:
    def rank(self, question, passages, limit):
        return [(place, 0.58) for place, passage in enumerate(passages) if "tea" in passage]


def test_a_name_that_no_article_has_takes_a_nearer_match(run, monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_RANKER", f"{HERE}:Lukewarm")

    assert "tea" in run("context", "Which tea suits a samovar?")
    assert run("context", "Which tea suits a Samovarix?") == "Nothing on file about that.\n"


def test_a_ranker_of_the_users_own_finds_what_shares_no_word(run, monkeypatch):
    assert run("context", "What do I brew?") == "Nothing on file about that.\n"
    monkeypatch.setenv("WIKIWRIGHT_RANKER", f"{HERE}:Thesaurus")

    assert "favourite tea is Oolong" in run("context", "What do I brew?")
    assert [hit["stem"] for hit in run("search", "brew", "--json")["articles"]] == ["Oolong"]
    assert run("context", "Who is my dentist?") == "Nothing on file about that.\n"


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("RANKER", f"{HERE}:Broken", "It raised ValueError."),
        ("RANKER", "no.such:thing", "no.such:thing can't be imported."),
        ("EMBEDDER", "nobody/nothing", "`wikiwright index` downloads it."),
    ],
)
def test_without_its_ranker_it_goes_by_words_and_says_so(run, monkeypatch, setting, value, cause):
    monkeypatch.setenv(f"WIKIWRIGHT_{setting}", value)

    for command in ("search", "context"):
        text = run(command, "oil bath")
        assert "every spring" in text
        assert "by words alone" in text
        assert cause in text


def test_only_what_changed_is_embedded(run, wiki, encoded):
    assert run("index", "--json")["sentences"] == len(encoded) > 5
    encoded.clear()
    ranking._ranker.cache_clear()
    wiki.replace("Oolong", "favourite tea", "usual tea")

    assert "usual tea" in run("context", "What do I brew?")
    assert encoded == ["my usual tea is Oolong.", "What do I brew?"]


def test_articles_chats_and_vectors_share_a_file_whose_vectors_outlast_it(
    run, wiki, encoded, chats
):
    chats("We drove to Lodz.")
    run("index")
    assert list(index_path(wiki.root).parent.glob("*.sqlite3")) == [index_path(wiki.root)]
    encoded.clear()
    ranking._ranker.cache_clear()

    drop_index(wiki.root)

    assert b"Oolong" not in (left := index_path(wiki.root).read_bytes()) and b"lodz" not in left
    assert "favourite tea" in run("context", "What do I brew?")
    assert encoded == ["What do I brew?"]


def test_a_ranker_gets_the_same_passages_until_a_page_changes(run, wiki, encoded, chats):
    def passages():
        with open_wiki(wiki.root) as opened:
            return opened.index.passages()[1]

    before = passages()
    chats("We drove to Lodz.")
    run("index")
    assert passages() is before

    wiki.replace("Oolong", "favourite tea", "usual tea")
    assert "The user's usual tea is Oolong." in passages()


def test_forgetting_takes_a_sentences_vector_too(run, wiki, encoded, chats):
    run("index")
    run("forget", "Oolong", "--yes")
    encoded.clear()
    ranking._ranker.cache_clear()
    wiki.path("Oolong").write_text("The user's favourite tea is Oolong.\n")

    run("index")

    assert encoded == ["my favourite tea is Oolong."]


def test_many_vectors_are_read_in_one_piece_until_they_change(run, wiki, encoded, monkeypatch):
    monkeypatch.setattr(meaning, "_WORTH_KEEPING_WHOLE", 1)
    run("index")
    ranking._ranker.cache_clear()
    with monkeypatch.context() as patch:
        patch.delattr(meaning.vectors, "read_vectors")
        assert "favourite tea" in run("context", "What do I brew?")

    wiki.replace("Oolong", "favourite tea", "usual tea")

    assert "usual tea" in run("context", "What do I brew?")
