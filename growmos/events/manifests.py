"""What each cached snapshot holds, kept beside it so that it can be read without DuckDB."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from blake3 import blake3

from growmos.base import tracking
from growmos.base.cache import cached
from growmos.base.store import Store
from growmos.events.clocks import Clocks
from growmos.events.files import EVENTS_PATH, LogFiles, Problem, Reader, WorkingFiles

SUFFIX = ".manifest"
_REDACT = re.compile(rb'"redact"|\\u00[67]')


class Manifest(msgspec.Struct):
    """The log files that one snapshot was built from, and what was found in them."""

    key: str
    version: str
    files: list[str]
    # Set where only the events up to this clock were folded in.
    cutoff: int | None
    clocks: Clocks
    # The ids that these files redact, and those that were left out, which a later redaction adds to.
    redacted: list[str]
    suppressed: list[str]
    problems: list[Problem]
    # Files with problems are read again each time, since mending one keeps its name.
    damage: str
    # Of the snapshot's file. DuckDB checks only the blocks that a query reads, and not every byte of those.
    checksum: str = ""

    def still_holds(self, files: LogFiles) -> bool:
        """False if a file that had a problem has changed since."""
        return not self.problems or self.damage == damage_digest(files, self.problems)


def checksum_of(path: Path) -> str | None:
    """The hash of a file, or None if it cannot be read."""
    digest = blake3()
    try:
        with open(path, "rb", buffering=0) as file:
            while piece := file.read(2**20):
                digest.update(piece)
    except OSError:
        return None
    return digest.hexdigest(16)


def damage_digest(files: LogFiles, problems: Sequence[Problem]) -> str:
    """A hash of the files that have problems."""
    names = sorted({problem.file.removeprefix(f"{EVENTS_PATH}/") for problem in problems})
    return blake3(b"\0".join(files.read(names))).hexdigest(16)


def newest_first(folder: Path, pattern: str) -> list[Path]:
    """The files in a folder that match a pattern, the last modified first."""
    dated = []
    for path in folder.glob(pattern):
        with suppress(OSError):  # another process swept it
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def within(store: Store, files: LogFiles, names: Sequence[str]) -> Iterator[Manifest]:
    """The manifests that hold nothing but files from `names`, the fullest first."""
    present = set(names)
    usable = []
    for path in newest_first(store.cache, f"*{SUFFIX}"):
        manifest = store.recall(path.name, Manifest)
        if manifest and manifest.cutoff is None and present.issuperset(manifest.files):
            usable.append(manifest)
    usable.sort(key=lambda manifest: -len(manifest.files))
    return (manifest for manifest in usable if manifest.still_holds(files))


def _split_log(store: Store, files: LogFiles) -> tuple[Manifest | None, list[str]]:
    """The fullest manifest that fits the log, and the names of the files that it lacks."""
    names = files.names()
    known = next(within(store, files, names), None)
    if known is None:
        return None, names
    return known, sorted(set(names).difference(known.files))


def survey(store: Store) -> tuple[Clocks, set[str]]:
    """The working tree's highest clocks and redacted ids. Reads only the files that no snapshot holds."""
    files = WorkingFiles(store.home)
    known, unread = _split_log(store, files)
    reader = Reader(files)
    reader.check(unread)
    if known is None:
        return reader.clocks, reader.redacted
    return reader.clocks.joined(known.clocks), reader.redacted.union(known.redacted)


@tracking.tracked
def redacted(store: Store) -> set[str]:
    """The ids that the working tree's log redacts. They are left out when a past commit is read, too."""
    return cached(store, "redacted", set[str], lambda: _find_redacted(store))


def _find_redacted(store: Store) -> set[str]:
    files = WorkingFiles(store.home)
    known, unread = _split_log(store, files)
    # Only a file with the word, perhaps spelled with escapes, is worth validating.
    likely = [name for name, text in zip(unread, files.read(unread), strict=True) if _REDACT.search(text)]
    reader = Reader(files)
    reader.check(likely)
    if known is None:
        return reader.redacted
    return reader.redacted.union(known.redacted)
