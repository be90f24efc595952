import pytest

from tests.desk import open_desk


@pytest.fixture
def desk(tmp_path, database_url, pool):
    with open_desk(tmp_path / "wiki", database_url, pool) as desk:
        yield desk
