import json

import pytest
from click.testing import CliRunner

from tests.reading.sample import sample_wiki
from wikiwright.cli.app import main


@pytest.fixture
def wiki(tmp_path):
    return sample_wiki(tmp_path / "my wiki")


@pytest.fixture
def run(wiki):
    def run(*arguments, status=0):
        # Without color=True, click would hide terminal escapes from the test.
        result = CliRunner().invoke(
            main, [*arguments, "--vault", str(wiki.root)], color=True, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run
