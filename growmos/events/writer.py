"""The one path by which events reach the log."""

import os
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from growmos.base import dates, limits
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.events import envelope, manifests
from growmos.events.files import file_name
from growmos.events.kinds import Data
from growmos.events.notes import Notes


def append(store: Store, drafts: Sequence[Data]) -> list[str]:
    """Write one command's events as one new file, and return their ids."""
    if not drafts:
        return []
    now = dates.now_clock()
    clocks, _ = manifests.survey(store)
    clock = max(now, clocks.before(drafts) + 1)
    if clock + len(drafts) > envelope.MAX_CLOCK:
        raise GrowmosError("an event in the log has used up the clock", "find it with `growmos log --limit 1`")
    at = dates.stamp(now)
    by = store.actor()
    lines = [envelope.encode(data, clock + offset, at, by) for offset, data in enumerate(drafts)]
    store.refuse_secrets(b"\n".join(lines).decode())
    return _publish(store, clock, lines)


class Import:
    """Events that depend on their items alone, so that importing again gives the very same ones."""

    def __init__(self, store: Store, importer: str) -> None:
        self.store = store
        self.by = f"import:{importer}"
        self.lines: dict[str, tuple[int, bytes]] = {}

    def add(self, data: Data, date: str | None = None, order: int = 0) -> str:
        """Queue one event, and return its id. `order` keeps items of one date in sequence."""
        moments = dates.span(date) if date else None
        clock = dates.to_clock(moments[0]) if moments else 0
        if not 0 <= clock < envelope.MAX_CLOCK // 2:
            clock = 0  # An absurd date would use up the clock.
        line = envelope.encode(data, clock + order, dates.stamp(clock) if clock else None, self.by)
        event_id = envelope.id_of(line)
        self.lines[event_id] = (clock + order, line)
        return event_id

    def write(self, present: Container[str], *, dry_run: bool = False) -> list[str]:
        """Write the events that the log lacks, and return their ids."""
        missing = sorted(entry for event_id, entry in self.lines.items() if event_id not in present)
        files = list(_packed(missing))
        for _, lines in files:
            self.store.refuse_secrets(b"\n".join(lines).decode())
        if dry_run:
            return [envelope.id_of(line) for _, line in missing]
        written = []
        for clock, lines in files:
            written += _publish(self.store, clock, lines)
        return written


def _packed(entries: list[tuple[int, bytes]]) -> Iterable[tuple[int, list[bytes]]]:
    """Group (clock, line) entries into files below the size limit. Yields each file's first clock and its lines."""
    start = size = 0
    for index, (_, line) in enumerate(entries):
        size += len(line) + 1
        if index + 1 == len(entries) or size + len(entries[index + 1][1]) >= limits.LOG_FILE_BYTES:
            yield entries[start][0], [line for _, line in entries[start : index + 1]]
            start, size = index + 1, 0


def _publish(store: Store, first_clock: int, lines: list[bytes]) -> list[str]:
    """Write one log file durably, then its change note. Returns the events' ids."""
    if store.at is not None:
        raise GrowmosError("the past cannot be written to", "leave out --at")
    ids = [envelope.id_of(line) for line in lines]
    name = file_name(first_clock, ids)
    path = store.events / name
    content = b"\n".join(lines) + b"\n"
    try:
        store.save(path, content)
        _sync_folders(path.parent, store.events)
    except OSError as error:
        raise GrowmosError(
            f"cannot write to {store.events}: {error.strerror}", "check the disk's space and permissions"
        ) from None
    if not store.personal:
        Notes(store).write(name, content)
    return ids


def _sync_folders(*folders: Path) -> None:
    """A rename outlives a power cut only once its folder is synced. Windows cannot open folders."""
    if os.name == "nt":
        return
    for folder in folders:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
