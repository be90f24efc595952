import os
from types import SimpleNamespace

import psutil

from tests.workers.rig import Rig, wait_for
from wikiwright.servers.daemon import is_running
from wikiwright.workers.processes.power import KeepAwake, on_battery


def test_caffeinate_runs_only_while_it_is_wanted(tmp_path, monkeypatch):
    record = tmp_path / "record"
    program = tmp_path / "caffeinate"
    program.write_text(f'#!/bin/sh\necho $$ "$@" >> "{record}"\nexec sleep 600\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    keep_awake = KeepAwake()

    keep_awake.set(True)
    keep_awake.set(True)
    pid, *arguments = wait_for(lambda: record.exists() and record.read_text().split())
    holder = psutil.Process(int(pid))
    keep_awake.set(False)

    assert arguments == ["-i", "-w", str(os.getpid())]
    assert not is_running(holder)


def test_only_an_unplugged_battery_counts(monkeypatch):
    batteries = [None, *(SimpleNamespace(power_plugged=state) for state in (True, None, False))]
    monkeypatch.setattr(psutil, "sensors_battery", iter(batteries).__next__)
    assert [on_battery() for _ in batteries] == [False, False, False, True]


def test_a_hub_stays_awake_while_work_waits(tmp_path, database_url, redis_url):
    with Rig(tmp_path, database_url=database_url, redis_url=redis_url) as rig:
        program = rig.control / "bin" / "caffeinate"
        program.write_text("#!/bin/sh\nexec sleep 600\n")
        program.chmod(0o755)
        hub = psutil.Process(rig.start_hub().pid)

        def is_awake():
            return any(child.name() == "sleep" for child in hub.children())

        rig.enqueue([1])
        wait_for(is_awake)
        rig.command("pause")
        wait_for(lambda: not is_awake())
