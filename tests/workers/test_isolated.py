"""Tests that need their own network or disk. Each runs itself again in new Linux namespaces."""

import errno
import functools
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.workers.rig import ROOT, Rig, undisturbed_claims, wait_for
from wikiwright.servers.admission import read_invitation
from wikiwright.servers.programs import install_programs
from wikiwright.settings import load_settings

pytestmark = pytest.mark.slow


_AS_USER = [] if os.geteuid() == 0 else ["--user", "--map-current-user", "--keep-caps"]
_UNSHARE = ["unshare", *_AS_USER, "--mount", "--net"]
_PROBE = """
import sys
from pathlib import Path
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import connect
from wikiwright.servers.broker import connect_broker
from wikiwright.servers.invitation import Invitation
urls = Invitation.decode(sys.stdin.read()).urls(Path(sys.argv[1]))
for door, url in ((connect, urls["database_url"]), (connect_broker, urls["redis_url"])):
    try:
        door(url)
        print("admitted")
    except WikiwrightError as error:
        print(error)
"""


def shell(*command):
    subprocess.run(list(map(str, command)), check=True)


def isolated(test):
    @functools.wraps(test)
    def outer(**fixtures):
        if os.environ.get("FLEET_ISOLATED"):
            shell("ip", "link", "set", "lo", "up")
            return test(**fixtures)
        tools = shutil.which("unshare") and shutil.which("ip")
        if not tools or subprocess.run([*_UNSHARE, "ip", "link", "set", "lo", "up"]).returncode:
            pytest.skip("This machine doesn't let a test make namespaces.")
        install_programs(load_settings().programs)
        again = [sys.executable, "-m", "pytest", "-q", f"{__file__}::{test.__name__}"]
        again += [f"--basetemp={fixtures['tmp_path'] / 'inner'}", "-p", "no:cacheprovider"]
        # By default pytest would leave out a slow test, even one that it is given by name.
        again += ["-m", "slow", "-n", "0"]
        environment = {**os.environ, "FLEET_ISOLATED": "1"}
        assert subprocess.run([*_UNSHARE, *again], env=environment, cwd=ROOT).returncode == 0

    return outer


@pytest.fixture
def other_network():
    """Returns a function that makes one, and gives the prefix that runs a command there."""
    holders = []

    def make():
        command = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
        holders.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        holders[-1].stdout.readline()
        pid = holders[-1].pid
        shell("ip", "link", "add", "near", "type", "veth", "peer", "name", "far", "netns", pid)
        there = ["nsenter", f"--net=/proc/{pid}/ns/net"]
        shell("ip", "link", "set", "near", "up")
        shell(*there, "ip", "link", "set", "far", "up")
        shell(*there, "ip", "address", "add", "192.0.2.100/24", "dev", "far")
        return there

    yield make
    for holder in holders:
        holder.communicate()


@isolated
def test_a_worker_on_another_network_needs_the_secret_and_follows_the_hubs_name(
    tmp_path, other_network
):
    there = other_network()
    hosts = tmp_path / "hosts"
    hosts.touch()
    shell("mount", "--bind", hosts, "/etc/hosts")

    def give_hub(address):
        shell("ip", "address", "flush", "dev", "near")
        shell("ip", "address", "add", f"{address}/24", "dev", "near")
        hosts.write_text(f"127.0.0.1 localhost\n{address} hub.test\n")

    def knock(invitation):
        probe = [*there, sys.executable, "-c", _PROBE, tmp_path / "probe"]
        return subprocess.check_output(probe, input=invitation.encode(), text=True).splitlines()

    give_hub("192.0.2.1")
    with Rig(tmp_path / "rig") as rig:
        rig.start_hub("--listen", "--host-name", "hub.test")
        invitation = read_invitation(rig.home)
        assert knock(invitation) == ["admitted", "admitted"]
        postgres, redis = knock(invitation.model_copy(update={"password": "wrong"}))
        assert "password authentication failed" in postgres
        assert "invalid username-password" in redis

        elsewhere = {"home": tmp_path / "other mac", "vault": None, "join": invitation.encode()}
        rig.start("worker", prefix=there, **elsewhere)
        rig.enqueue([0])
        rig.wait_until_idle()
        before = rig.claims()
        give_hub("192.0.2.2")
        rig.enqueue([1])
        rig.wait_until_idle()

        assert len(rig.claims()) == 2 * len(before) > 0
        rig.audit()


@isolated
def test_a_disk_that_fills_under_the_vault_and_the_ledger_loses_nothing(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    shell("mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", disk)
    with Rig(tmp_path / "rig") as rig:
        rig.home = rig.settings["home"] = disk / "home"
        rig.vault = rig.settings["vault"] = disk / "wiki"
        rig.start_hub()
        worker = rig.start("worker")
        rig.enqueue([0])
        rig.wait_until_idle()
        rig.switch("hold", "on")
        rig.enqueue(range(1, 4))

        with pytest.raises(OSError) as full, (disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(65536)):
                pass
        assert full.value.errno == errno.ENOSPC
        rig.switch("hold", None)
        stuck = "SELECT EXISTS (SELECT FROM edits WHERE state = 'pending')"
        with suppress(TimeoutError):
            wait_for(lambda: "DiskFull" in worker.log.read_text() or rig.value(stuck), 20)
        with suppress(TimeoutError):
            rig.wait_until_idle(3)
            pytest.fail("The full disk stopped nothing.")
        (disk / "filler").unlink()

        rig.wait_until_idle()
        rig.audit()
        assert rig.claims() == undisturbed_claims(tmp_path / "undisturbed", range(4))
