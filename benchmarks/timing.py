"""Times whole processes."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

import growmos

FLOOR = [sys.executable, "-c", "import click, msgspec, blake3, duckdb; duckdb.connect()"]


# As pip does for a wheel. An editable install would otherwise compile on each run under PYTHONDONTWRITEBYTECODE.
compileall.compile_dir(growmos.__path__[0], quiet=1)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def once(command, cwd, stdin=b""):
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        child.stdin.write(stdin)
        child.stdin.close()
        errors = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed: {errors.decode()}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def side_by_side(rounds, *runs):
    """The median cost of each run. They take turns, so that a busy spell slows all alike."""
    costs = zip(*([run() for run in runs] for _ in range(rounds)), strict=True)
    return [Cost(*map(statistics.median, zip(*each, strict=True))) for each in costs]
