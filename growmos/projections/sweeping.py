"""Clears the cache of what is old, or of everything."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from growmos.base import cache_folders, dates, tracking
from growmos.base.store import Store
from growmos.events import manifests

KEPT_SNAPSHOTS = 6
# A comparison holds two, and a write grows a third. More are kept only while they are small.
_FEWEST_SNAPSHOTS = 3
_SNAPSHOT_BYTES = 40_000_000
_SWEPT = "swept.json"
# The redacted events of which no file in the cache holds anything.
_CLEARED = "redactions"


def _surplus(store: Store, keep: int) -> Iterator[Path]:
    held = 0
    published = (path for path in manifests.newest_first(store.cache, "*.duckdb") if not path.name.startswith("tmp-"))
    for count, path in enumerate(published, 1):
        with suppress(OSError):
            held += path.stat().st_size
        if count > keep or (count > _FEWEST_SNAPSHOTS and held > _SNAPSHOT_BYTES):
            yield from (path.with_suffix(manifests.SUFFIX), path)


def sweep(store: Store, keep: int = KEPT_SNAPSHOTS) -> int:
    """Remove old snapshots, what crashed processes left behind, and what lies unused. Returns the bytes freed."""
    doomed = [*_surplus(store, keep), *cache_folders.unused(store.cache.glob("tmp-*"), 3600)]
    with tracking.ignored():  # No result depends on the day of the last sweep.
        today = dates.today()
    if keep < KEPT_SNAPSHOTS or store.recall(_SWEPT, str) != today:  # These may be thousands.
        store.keep(_SWEPT, today)
        doomed += cache_folders.unused(store.cache.glob("*.json"))
        kept = [*store.cache.glob("*/*"), *store.cache.glob("results/*/*")]
        doomed += cache_folders.unused(path for path in kept if path.parent.name != "index" and not path.is_dir())
    return cache_folders.remove(doomed)


def empty_cache(store: Store, spared: str | None = None) -> bool:
    """Remove all but other writers' drafts and the snapshot with the key `spared`. False if something would not go."""
    for key in [key for key in store.opened if key != spared]:
        store.opened.pop(key).close()
    staying = ("tmp-", ".gitignore", spared) if spared else ("tmp-", ".gitignore")
    doomed = [path for path in store.cache.glob("*") if not path.name.startswith(staying)]
    cache_folders.remove(doomed)
    return not any(path.exists() for path in doomed)


def clear_redacted(store: Store, redacted: list[str], spared: str) -> None:
    """Empty the cache when the log has a redaction that is new to it. `spared` is a snapshot that honours them all."""
    cleared = store.recall(_CLEARED, list[str])
    if redacted == cleared or store.cache.is_symlink():
        return
    # The log's text enters the cache through a snapshot, so the first one of a fresh clone has nothing to clear.
    is_fresh = cleared is None and all(path.stem == spared for path in store.cache.glob(f"*{manifests.SUFFIX}"))
    if is_fresh or set(redacted) <= set(cleared or ()) or empty_cache(store, spared):
        store.keep(_CLEARED, redacted)
