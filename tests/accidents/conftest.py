import pytest

from tests.accidents.site import Sites

KETTLE = "The user owns a Brannock Kettle."


@pytest.fixture
def sites(shared_servers, template_database, tmp_path):
    with Sites(shared_servers, template_database, tmp_path) as made:
        yield made


@pytest.fixture
def site(sites):
    site = sites.new()
    site.chat("a", "I own a Brannock Kettle.")
    assert site.facts() == [KETTLE]
    return site
