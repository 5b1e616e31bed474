"""Keeps agents that share a checkout from being handed the same task."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from growmos.base.store import Store
from growmos.formats.blocks import text_hash
from growmos.pipeline.packets import Task

LEASE_SECONDS = 600


def holder(store: Store) -> str:
    """Return the caller's name, or "" if callers cannot be told apart."""
    return os.environ.get("GROWMOS_ACTOR") or (f"{store.client}:{os.getpid()}" if store.client else "")


def _path(store: Store, task: Task) -> Path:
    return store.cache / "leases" / text_hash(task.kind + msgspec.json.encode(task.target).decode())


def release(store: Store, task: Task) -> None:
    """Give the task back, unless someone else has it."""
    with suppress(OSError):
        if _path(store, task).read_text(encoding="utf-8", errors="replace") == holder(store):
            _path(store, task).unlink()


def lease(store: Store, task: Task) -> str | None:
    """Lease the task. Returns None on success, or else the name of its holder."""
    path = _path(store, task)
    me = holder(store)
    try:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - LEASE_SECONDS:
                path.unlink()
        path.parent.mkdir(exist_ok=True)
        try:
            with open(path, "x", encoding="utf-8") as file:
                file.write(me)
        except FileExistsError:
            other = path.read_text(encoding="utf-8", errors="replace")
            return None if me and other == me else other
    except OSError:  # With no cache to write to, the worst that happens is work done twice.
        pass
    return None
