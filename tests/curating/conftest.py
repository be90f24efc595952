import pytest
from click.testing import CliRunner

from tests.desk import open_desk
from tests.web.serving import serving
from wikiwright.cli.app import main
from wikiwright.servers.state import free_port
from wikiwright.settings import Settings


@pytest.fixture
def desk(tmp_path, database_url, pool, monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)
    with open_desk(tmp_path / "vault", database_url, pool) as opened:
        yield opened


@pytest.fixture
def run(desk):
    """A command on the desk's vault. Returns what it printed."""

    def run(*arguments, status=0, vault=desk.root):
        words = [*map(str, arguments), "--vault", str(vault)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        desk.committer.catch_up()
        return result.output

    return run


@pytest.fixture
def client(desk, database_url):
    """The web page of the desk's vault."""
    settings = Settings(vault=desk.root, database_url=database_url, web_port=free_port())
    with serving(settings) as client:
        client.headers["Origin"] = str(client.base_url).rstrip("/")
        yield client


@pytest.fixture
def exported(run, tmp_path):
    """All that an export holds, with its files' names."""

    def exported():
        run("export", "okf", bundle := tmp_path / "bundle")
        files = (path for path in bundle.rglob("*") if path.is_file())
        return "\n".join(f"{path.relative_to(bundle)}\n{path.read_text()}" for path in files)

    return exported
