"""A Mac has no compiler by default, so every locked package needs a wheel there."""

import tomllib
from pathlib import Path

import pytest
from packaging.markers import Marker
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

PACKAGES = tomllib.loads((Path(__file__).parents[1] / "uv.lock").read_text())["package"]


def installed(python):
    """What `uv run` installs on Apple Silicon, the tools for development included."""
    environment = {
        "sys_platform": "darwin",
        "platform_system": "Darwin",
        "platform_machine": "arm64",
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    found, seen, waiting = {}, set(), [{"name": "wikiwright"}]
    while waiting:
        need = waiting.pop()
        if str(need) in seen or not Marker(need.get("marker", "os_name != ''")).evaluate(
            environment
        ):
            continue
        seen.add(str(need))
        [package] = [
            each
            for each in PACKAGES
            if each["name"] == need["name"]
            and each["version"] == need.get("version", each["version"])
        ]
        found[package["name"]] = package
        waiting += package.get("dependencies", []) + package.get("dev-dependencies", {}).get(
            "dev", []
        )
        for extra in need.get("extra", []):
            waiting += package.get("optional-dependencies", {}).get(extra, [])
    del found["wikiwright"]
    return found


@pytest.mark.parametrize("macos", [14, 15, 26])
@pytest.mark.parametrize("minor", [11, 12, 13, 14])
def test_every_package_has_a_wheel(macos, minor):
    platforms, version = list(mac_platforms((macos, 0), "arm64")), (3, minor)
    usable = {
        *cpython_tags(version, [f"cp3{minor}"], platforms),
        *compatible_tags(version, None, platforms),
    }
    packages = installed(f"3.{minor}")

    def tags(package):
        names = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", []))
        return {tag for name in names for tag in parse_wheel_filename(name)[3]}

    assert "mlx" in packages
    assert [name for name, package in packages.items() if not usable & tags(package)] == []
