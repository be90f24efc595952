import pytest

from tests.workers.rig import Rig, undisturbed_claims


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def four_chats_claims(tmp_path_factory):
    claims = undisturbed_claims(tmp_path_factory.mktemp("undisturbed"), range(4))
    assert len(claims) >= 12
    return claims
