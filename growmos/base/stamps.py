"""Tells that a file of the repository, or growmos's own code, has changed."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from blake3 import blake3

from growmos.base import tracking

# A file system's clock may tick as seldom as this, and a second edit within one tick would not show.
_TICK_NS = 2 * 10**9
_LARGEST_HASHED = 20_000_000
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def stamp(status: os.stat_result) -> str:
    """Return a text that changes when the file does. It is empty if the file changed too recently to tell."""
    # On Windows `st_ctime` is the time of creation, which a file that replaces another may even inherit.
    changed = status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
    now = time.time_ns()
    if abs(now - status.st_mtime_ns) < _TICK_NS or abs(now - changed) < _TICK_NS:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {changed}"


@tracking.tracked
def _file_stamp(root: Path, path: str) -> str:
    try:
        status = os.stat(f"{root}/{path}")
    except (OSError, ValueError):
        return "missing"
    if stat.S_ISREG(status.st_mode):
        return stamp(status)
    return f"type {stat.S_IFMT(status.st_mode)}"


@tracking.tracked
def _file_hash(root: Path, path: str) -> str:
    file = root / path
    try:
        if file.is_file() and file.stat().st_size <= _LARGEST_HASHED:
            return blake3(file.read_bytes()).hexdigest(16)
    except (OSError, ValueError):
        pass
    return ""


def note_file(root: Path, path: str) -> None:
    """Make a file an input of the computation in progress. Call it before reading the file."""
    with tracking.ignored():
        settled = _file_stamp(root, path)
    if settled:
        tracking.add(tracking.answered(_file_stamp, (root, path), settled))
    elif not _file_hash(root, path):
        tracking.distrust()


@tracking.tracked
def exists(root: Path, path: str) -> bool:
    return os.path.lexists(f"{root}/{path}")


def _source_files(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        if name.endswith((".py", ".sql")):
            yield f"{folder}/{name}"
        elif "." not in name and not name.startswith("_") and os.path.isdir(f"{folder}/{name}"):
            yield from _source_files(f"{folder}/{name}")


@cache
def code_version() -> str:
    """A hash of growmos's source. No cache is read by other code than wrote it."""
    digest = blake3()
    for path in _source_files(_PACKAGE):
        with open(path, "rb", buffering=0) as file:
            digest.update(file.readall())
    return digest.hexdigest(8)
