import json

import pytest
from click.testing import CliRunner

from wikiwright.cli.app import main


@pytest.fixture
def command():
    """Runs a command in this process. With `--json` it returns what that printed."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run
