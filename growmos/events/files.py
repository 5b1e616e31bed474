"""Names, lists and reads the log's files, in the working tree or in a commit."""

import io
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import msgspec
from blake3 import blake3

from growmos.base import dates, git, tracking
from growmos.base.store import FOLDER, Store
from growmos.events import envelope
from growmos.events.clocks import Clocks
from growmos.events.envelope import Event

EVENTS_PATH = f"{FOLDER}/events"


class Problem(msgspec.Struct, frozen=True, order=True):
    """A line or file of the log that cannot be used, and why."""

    file: str
    line: int
    message: str

    @property
    def needs_upgrade(self) -> bool:
        """Whether the line is a sound event of a newer format, and so no damage."""
        return self.message.startswith(envelope.NEWER_FORMAT)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class LogFiles(Protocol):
    """The files of a log, wherever they are kept."""

    def names(self) -> list[str]:
        """Each file's path below `events/`, sorted."""

    def read(self, names: Sequence[str]) -> Iterable[bytes]: ...


@tracking.tracked
def log_names(home: Path) -> list[str]:
    """The working tree's log files. A file is named after its events, so the names stand for the content."""
    events = os.path.join(home, EVENTS_PATH)
    found: list[str] = []
    for folder, _, files in os.walk(events):
        day = folder[len(events) + 1 :].replace(os.sep, "/")
        prefix = f"{day}/" if day else ""
        found += [prefix + file for file in files if file.endswith(".jsonl")]
    return sorted(found)


class WorkingFiles:
    """The log in the working tree. A link, or a file that has just gone, reads as empty."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = os.path.join(root, EVENTS_PATH)

    def names(self) -> list[str]:
        return log_names(self.root)

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        for name in names:
            path = os.path.join(self.folder, name)
            try:
                # A link could lead anywhere, to an endless device too.
                if os.path.islink(path):
                    raise FileNotFoundError
                with open(path, "rb") as file:
                    content = file.read()
            except FileNotFoundError:  # git took it away just now
                content = b""
            yield content


class CommittedFiles:
    """The log as a commit has it."""

    def __init__(self, root: Path, commit: str) -> None:
        self.root = root
        entries = git.paths(root, "ls-tree", "-r", "-z", commit, "--", f"{EVENTS_PATH}/") or []
        self.blobs: dict[str, str] = {}
        for entry in entries:
            details, _, path = entry.partition("\t")
            if path.endswith(".jsonl"):
                self.blobs[path[len(EVENTS_PATH) + 1 :]] = details.split()[2]

    def names(self) -> list[str]:
        return sorted(self.blobs)

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        return (blob or b"" for blob in git.blobs(self.root, [self.blobs[name] for name in names]))


def file_name(first_clock: int, ids: Iterable[str]) -> str:
    """The path below `events/` of the file that holds these events."""
    return f"{dates.from_clock(first_clock):%Y-%m-%d/%H%M%S}{_name_ending(ids)}"


def _name_ending(ids: Iterable[str]) -> str:
    return f"-{blake3(''.join(ids).encode()).hexdigest(8)}.jsonl"


def split_lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each line that is not empty, with its number, and without a BOM or line end."""
    for number, line in enumerate(io.BytesIO(content.removeprefix(b"\xef\xbb\xbf")), 1):
        line = line.rstrip(b"\r\n")
        if line:
            yield number, line


class Reader:
    """Yields the usable events of some files, and collects a problem for each line that is not usable."""

    def __init__(self, files: LogFiles) -> None:
        self.files = files
        self.problems: list[Problem] = []
        self.tombstones: dict[str, Problem] = {}
        self.redacted: set[str] = set()
        self.clocks = Clocks()
        self._now = dates.now_clock()

    def events(self, names: Sequence[str]) -> Iterator[Event]:
        for name, content in zip(names, self.files.read(names), strict=True):
            yield from self._parse(name, content)

    def check(self, names: Sequence[str]) -> None:
        """Read the files only for their problems, clocks and redactions."""
        for _ in self.events(names):
            pass

    def all_problems(self, redacted: Iterable[str] = ()) -> list[Problem]:
        """The problems so far, with each tombstone that neither these files nor `redacted` account for."""
        unexplained = self.tombstones.keys() - self.redacted - set(redacted)
        return sorted([*self.problems, *(self.tombstones[event] for event in unexplained)])

    def _parse(self, name: str, content: bytes) -> Iterator[Event]:
        path = f"{EVENTS_PATH}/{name}"
        ids: list[str] = []
        first_clock = None
        known_problems = len(self.problems)
        number = 0
        for number, line in split_lines(content):
            try:
                event = envelope.decode(line)
            except envelope.BadLine as reason:
                ids.append(envelope.stated_id(line) or "")
                if ids[-1] and envelope.is_tombstone(line):
                    self.tombstones[ids[-1]] = Problem(path, number, "a tombstone with no redact event")
                else:
                    self.problems.append(Problem(path, number, str(reason)))
                continue
            ids.append(event.id)
            event.file, event.line = name, number
            if len(ids) == 1:
                first_clock = event.clock
            if event.clock > self.clocks.present:
                self.clocks.note(event, self._now)
            if event.kind == "redact":
                self.redacted.add(event.data.event)
            yield event
        rightly_named = name.endswith(_name_ending(ids))
        if first_clock is not None:  # Without the first event, the time in the name cannot be checked.
            rightly_named = name == file_name(first_clock, ids)
        if not rightly_named and len(self.problems) == known_problems:
            message = "the file's name does not match its events: a line was removed, added or moved"
            self.problems.append(Problem(path, number + 1, message))


def copies(files: LogFiles, ids: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
    """The file, number and text of every line that still holds one of these events."""
    if not ids:
        return
    names = files.names()
    for name, content in zip(names, files.read(names), strict=True):
        for number, line in split_lines(content):
            if envelope.stated_id(line) in ids and not envelope.is_tombstone(line):
                yield name, number, line


def _git_status(store: Store) -> list[tuple[str, str]]:
    """Git's status letters and the name of each file of the log that differs from HEAD."""
    if store.at is not None:
        return []
    options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"]
    changes = git.paths(store.root, "status", *options, "--", EVENTS_PATH)
    return [(change[:2], change.rpartition(f"{EVENTS_PATH}/")[2]) for change in changes or ()]


def uncommitted_files(store: Store) -> list[str]:
    """The log's files that HEAD lacks. `git commit -a` leaves those out."""
    return _uncommitted(store.root) if store.at is None else []


@tracking.tracked
def _uncommitted(root: Path) -> list[str]:
    # `git status` would also read every file whose date leaves it in doubt, as all do in a fresh clone.
    listings = [
        ("ls-files", "--others", "--exclude-standard"),
        ("diff", "--cached", "--name-only", "--no-renames", "--diff-filter=A"),
    ]
    names = set()
    for listing in listings:
        for path in git.paths(root, *listing, "-z", "--", EVENTS_PATH) or ():
            names.add(path.rpartition(f"{EVENTS_PATH}/")[2])
    return sorted(names)


def is_as_committed(store: Store) -> bool:
    """Whether the working tree's log is the same as HEAD's."""
    return not _git_status(store)


def uncommitted_problems(store: Store, redacted: Iterable[str]) -> list[Problem]:
    """The problems in the files that a commit would add or change. A snapshot would not read an edited file again."""
    reader = Reader(WorkingFiles(store.home))
    reader.check([name for letters, name in _git_status(store) if "D" not in letters and name.endswith(".jsonl")])
    return reader.all_problems(redacted)


def uncommitted_events(store: Store, paths: Sequence[str] | None = None) -> int:
    """The number of events in the log files that HEAD lacks, or in those at `paths`."""
    if paths is None:
        paths = uncommitted_files(store)
    names = [path.removeprefix(f"{EVENTS_PATH}/") for path in paths]
    return sum(content.count(b"\n") for content in WorkingFiles(store.home).read(names))
