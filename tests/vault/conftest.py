import pytest

from tests.vault.builders import Wiki


@pytest.fixture
def wiki(tmp_path):
    return Wiki(tmp_path / "my wiki")
