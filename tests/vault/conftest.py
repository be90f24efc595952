import pytest

from tests.vault.builders import Wiki


@pytest.fixture
def wiki(tmp_path):
    return Wiki(tmp_path / "my wiki")


@pytest.fixture
def conn(pool):
    with pool.connection() as connection:
        yield connection
