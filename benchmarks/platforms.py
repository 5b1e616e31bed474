"""Whether the dependencies resolve to wheels on each platform. Needs `uv` on PATH.

python -m benchmarks.platforms
"""

import os
import subprocess
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
# uv's name for the platform, `sys_platform`, `platform_machine`, and the version of macOS.
PLATFORMS = [
    ("x86_64-manylinux_2_28", "linux", "x86_64", 0),
    ("aarch64-manylinux_2_28", "linux", "aarch64", 0),
    ("x86_64-pc-windows-msvc", "win32", "AMD64", 0),
    ("aarch64-pc-windows-msvc", "win32", "ARM64", 0),
    *[("aarch64-apple-darwin", "darwin", "arm64", macos) for macos in (11, 13, 14)],
    *[("x86_64-apple-darwin", "darwin", "x86_64", macos) for macos in (11, 13, 15)],
]


def required(python, system, machine, macos):
    """The project's requirements there. Their markers are applied here, since uv leaves `platform_version` empty."""
    environment = {
        "python_version": python,
        "sys_platform": system,
        "platform_machine": machine,
        "platform_version": f"Darwin Kernel Version {macos + 9}.0.0" if macos else "",
    }
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
    for requirement in map(Requirement, project["dependencies"]):
        if not requirement.marker or requirement.marker.evaluate(environment):
            yield f"{requirement.name}{requirement.specifier}"


def outcome(python, target, system, machine, macos):
    command = ["uv", "pip", "compile", "-", "--only-binary", ":all:", "--python-version", python]
    done = subprocess.run(
        [*command, "--python-platform", target],
        input="\n".join(required(python, system, machine, macos)),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        return f"fails: {' '.join(done.stderr.split())[:300]}"
    return "all" if "onnxruntime==" in done.stdout else "words only"


if __name__ == "__main__":
    for platform in PLATFORMS:
        print(platform[0], platform[3] or "", {python: outcome(python, *platform) for python in PYTHONS}, flush=True)
