"""launchd agents and systemd user units."""

import json
import os
import plistlib
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from wikiwright.home import private_folder, write_private

_RESTART_SECONDS = 30
# Long enough for the committer to finish and Postgres to shut down.
_STOP_SECONDS = 60


@dataclass(frozen=True)
class _Program:
    role: str
    command: list[str]
    environment: dict[str, str]
    log: Path


@dataclass(frozen=True)
class Service:
    role: str
    path: Path
    # The shell commands that start and stop it.
    start: str
    stop: str
    render: Callable[[_Program], str]

    def write(self, arguments: Sequence[str], home: Path, environment: Mapping[str, str]) -> None:
        """A service inherits nothing from the shell, so today's settings are written into it."""
        kept = {
            name: value
            for name, value in environment.items()
            if name in ("PATH", "HF_HOME")
            or (name.startswith("WIKIWRIGHT_") and name != "WIKIWRIGHT_JOIN")
        }
        program = _Program(
            role=self.role,
            command=[sys.executable, "-P", "-m", "wikiwright", *arguments],
            environment={**kept, "WIKIWRIGHT_HOME": str(home)},
            log=private_folder(private_folder(home) / "logs") / f"{self.role}-service.log",
        )
        write_private(self.path, self.render(program))


def for_platform(platform: str, role: str) -> Service:
    if platform == "darwin":
        path = Path.home() / "Library" / "LaunchAgents" / f"{_label(role)}.plist"
        start = f"launchctl bootstrap gui/{os.getuid()} {shlex.quote(str(path))}"
        stop = f"launchctl bootout gui/{os.getuid()}/{_label(role)}"
        return Service(role, path, start, stop, _launchd_agent)
    unit = f"wikiwright-{role}.service"
    path = platformdirs.user_config_path("systemd") / "user" / unit
    start = f"systemctl --user daemon-reload && systemctl --user enable --now {unit}"
    return Service(role, path, start, f"systemctl --user stop {unit}", _systemd_unit)


def _label(role: str) -> str:
    return f"local.wikiwright.{role}"


def _launchd_agent(program: _Program) -> str:
    agent = {
        "Label": _label(program.role),
        "ProgramArguments": program.command,
        "EnvironmentVariables": program.environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _RESTART_SECONDS,
        "ExitTimeOut": _STOP_SECONDS,
        # launchd otherwise throttles an agent's CPU and disk.
        "ProcessType": "Interactive",
        "StandardOutPath": str(program.log),
        "StandardErrorPath": str(program.log),
    }
    return plistlib.dumps(agent).decode()


def _systemd_unit(program: _Program) -> str:
    command = " ".join(_quoted(word).replace("$", "$$") for word in program.command)
    lines = [
        "[Unit]",
        f"Description=wikiwright {program.role}",
        "",
        "[Service]",
        f"ExecStart={command}",
        *(f"Environment={_quoted(f'{name}={text}')}" for name, text in program.environment.items()),
        "Restart=on-failure",
        f"RestartSec={_RESTART_SECONDS}",
        "KillMode=mixed",
        f"TimeoutStopSec={_STOP_SECONDS}",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"


def _quoted(word: str) -> str:
    # systemd reads the same escapes as JSON writes, and expands what follows a percent sign.
    return json.dumps(word, ensure_ascii=False).replace("%", "%%")
