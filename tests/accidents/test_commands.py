"""What `run`, `status`, `backup` and `restore` do, as real processes."""

import json
import resource
import subprocess
import sys

import pytest

from tests.workers.rig import Rig, wait_for, write_chats

pytestmark = pytest.mark.slow


@pytest.fixture
def rig(tmp_path, database_url, redis_url):
    with Rig(tmp_path, database_url=database_url, redis_url=redis_url, lease_seconds=30) as rig:
        rig.command("run", write_chats(rig.control / "chats.jsonl", range(2)))
        yield rig


def test_a_run_with_nothing_new_takes_in_an_edit(rig):
    page = rig.vault / "articles" / "Brannock_Kettle.md"
    page.write_text(
        page.read_text().replace("\n## References", "\nIt was a gift.\n\n## References")
    )

    assert rig.report("run", wikify_minutes=0)["changed"] == ["Brannock Kettle"]
    rig.audit()


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's files.")
def test_what_blocks_a_run_is_named_until_it_is_gone(rig):
    merge = rig.vault / ".git" / "MERGE_HEAD"
    merge.write_text("0" * 40)
    run = rig.start("run", write_chats(rig.control / "chats.jsonl", [2]))
    wait_for(lambda: "A merge is under way" in run.log.read_text())
    assert "wikiwright mend" in rig.report("status")["blocked"]
    committer = rig.child(run, "committer")
    usual = committer.rlimit(resource.RLIMIT_FSIZE)

    committer.rlimit(resource.RLIMIT_FSIZE, (64, usual[1]))
    merge.unlink()
    wait_for(lambda: "File too large" in run.log.read_text())
    assert "File too large" in " ".join(rig.command("status").stdout.split())
    committer.rlimit(resource.RLIMIT_FSIZE, usual)

    assert run.wait(120) == 0
    assert rig.report("status")["blocked"] is None
    assert len(rig.claims()) == 9


def test_a_backup_taken_in_mid_import_ends_with_the_same_articles(tmp_path):
    archive = tmp_path / "wiki.tar.gz"
    with Rig(tmp_path / "old", lease_seconds=30, wikify_minutes=0) as old:
        old.start_hub()
        (old.home / "config.toml").write_text('version = 1\nme = ["Kim"]\n')
        old.start("worker")
        old.switch("latency", 0.05)
        old.enqueue(range(8))
        wait_for(lambda: old.value("SELECT count(*) FROM edits WHERE state = 'landed'"))
        old.command("backup", archive)
        old.switch("latency", 0)
        old.wait_until_idle()
        assert "new file" in old.command("backup", archive, status=1).stderr
    with Rig(tmp_path / "new", lease_seconds=30, wikify_minutes=0) as new:
        new.command("restore", archive, "--vault", new.vault)
        assert 0 < len(new.claims()) < len(old.claims())
        new.command("run")

        assert new.claims() == old.claims()
        assert "Kim" in (new.home / "config.toml").read_text()
        assert archive.stat().st_mode & 0o077 == 0
        assert "not empty" in new.command("restore", archive, "--vault", new.vault, status=1).stderr
        archive.write_bytes(archive.read_bytes()[:-2000])
        cut = new.command("restore", archive, "--vault", tmp_path / "cut", status=1)
        assert "not a whole" in cut.stderr and not (tmp_path / "cut").exists()
        new.audit()


@pytest.mark.skipif(sys.platform != "linux", reason="macOS doesn't enforce the limit.")
@pytest.mark.parametrize("filling", ["😀" * 10**6, "😀" + "a" * 10**6], ids=["full", "sparse"])
def test_a_huge_record_with_emoji_is_refused_in_little_memory(tmp_path, filling):
    path = tmp_path / "chats.jsonl"
    with path.open("w") as file:
        file.writelines(['{"messages": [{"role": "user", "content": "', *[filling] * 66, '"}]}\n'])
        file.write(json.dumps({"messages": [{"role": "user", "content": "Hello."}]}))

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (512 * 2**20,) * 2)

    command = [sys.executable, "-m", "wikiwright", "inspect", path, "--json"]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    path.unlink()

    assert "record over the limit" in done.stderr
    assert json.loads(done.stdout)["title"] == "Hello."
