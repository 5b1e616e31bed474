"""Change notes: a text file beside each write that changes lessons, so that a diff shows it without growmos.

No answer rests on a note. It lists the events that it was made from, so that it can be checked and redacted.
"""

import os
import re
import textwrap
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from blake3 import blake3

from growmos.base.errors import GrowmosError
from growmos.base.store import FOLDER, Store
from growmos.base.text import one_line
from growmos.events import envelope, kinds
from growmos.events.envelope import Event
from growmos.events.files import WorkingFiles, split_lines
from growmos.events.ids import short
from growmos.events.lesson_changes import WriteEffect

NOTES_PATH = f"{FOLDER}/lesson-changes"

# The events that can change a lesson or hide such a change. Other lines are not decoded.
_RELEVANT = re.compile(rb'"kind":\s*"(?:record|revise|undo|verdict|redact)"')
_FOOTER = re.compile(r"^Log file: events/(\S+)\nMade from the events:\n([0-9a-f \n]*)\Z", re.MULTILINE)


class Note(NamedTuple):
    """A note's path from the store's root, its text, and the log file and short event ids in its footer."""

    path: str
    text: str
    log_file: str
    sources: frozenset[str]


def _relevant_events(content: bytes) -> list[Event]:
    events = []
    if _RELEVANT.search(content):
        for _, line in split_lines(content):
            if _RELEVANT.search(line):
                with suppress(envelope.BadLine):  # Every read of the log reports it.
                    events.append(envelope.decode(line))
    return events


def _needs_earlier_events(data: kinds.Data) -> bool:
    """False for a new lesson that replaces none, which is the common write."""
    if isinstance(data, kinds.Record):
        return bool(data.replaces) or "type" not in data.fields or "supersedes" in data.fields
    if isinstance(data, kinds.Verdict):
        return bool(data.wording)
    return isinstance(data, kinds.Revise | kinds.Undo)


class Notes:
    """Makes and reads the notes of the working tree's log."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.files = WorkingFiles(store.home)

    @cached_property
    def _log(self) -> dict[str, Event]:
        """By id, the log's events that bear on lessons and are not redacted."""
        events = {}
        for content in self.files.read(self.files.names()):
            events.update({event.id: event for event in _relevant_events(content)})
        for event in list(events.values()):
            if isinstance(event.data, kinds.Redact):
                events.pop(event.data.event, None)
        return events

    def make(self, log_file: str, written: Sequence[Event], sources: Collection[str] | None = None) -> Note | None:
        """The note for a write, or None if it changes no lesson. `sources` limits the earlier events that count."""
        earlier = []
        if any(_needs_earlier_events(event.data) for event in written):
            own = {event.id for event in written}
            earlier = [event for event in self._log.values() if event.id not in own]
        if sources is not None:
            earlier = [event for event in earlier if short(event.id) in sources]
        effect = WriteEffect(written, earlier)
        if not effect.entries:
            return None
        ids = sorted(map(short, effect.sources()))
        footer = [
            one_line(f"By {written[-1].by}, {written[-1].at or 'undated'}. Editing this note changes no lesson."),
            f"Log file: events/{log_file}",
            "Made from the events:",
            *textwrap.wrap(" ".join(ids), 104),
        ]
        paragraphs = [*(entry.lines for entry in effect.entries), footer]
        text = "\n\n".join("\n".join(lines) for lines in paragraphs) + "\n"
        actions = "-".join(sorted({entry.action for entry in effect.entries}))
        # With the text's hash in the name, two branches never add different notes at one path.
        path = f"{NOTES_PATH}/{_moment(log_file)}-{actions}-{blake3(text.encode()).hexdigest(6)}.txt"
        return Note(path, text, log_file, frozenset(ids))

    def _written_in(self, log_file: str) -> list[Event]:
        (content,) = self.files.read([log_file])
        return _relevant_events(content)

    def _save(self, note: Note | None) -> None:
        if note:
            self.store.save(self.store.home / note.path, note.text.encode())

    def write(self, log_file: str, content: bytes) -> None:
        """Write the note for a new log file. The events are safe already, so a failure is only a warning."""
        try:
            self._save(self.make(log_file, _relevant_events(content)))
        except (OSError, GrowmosError) as error:
            self.store.warn(f"the change was recorded, but its note in {NOTES_PATH} was not written: {error}")

    def _read(self, pattern: str = "*/*.txt") -> Iterator[Note]:
        root = Path(os.path.realpath(self.store.home))
        for file in sorted((root / NOTES_PATH).glob(pattern)):
            if Path(os.path.realpath(file)) != file or not file.is_file():  # A link could lead anywhere.
                continue
            text = file.read_text("utf-8-sig", "replace")
            footer = _FOOTER.search(text)
            if footer:
                yield Note(file.relative_to(root).as_posix(), text, footer[1], frozenset(footer[2].split()))

    def quoting(self, event_ids: Collection[str]) -> Iterator[tuple[Note, str]]:
        """Each note that was made from one of these events, with that event's short id."""
        wanted = set(map(short, event_ids))
        if not wanted:
            return
        for note in self._read():
            for event in sorted(note.sources & wanted):
                yield note, event

    def redact(self, event_id: str) -> list[str]:
        """Make again, without a redacted event, the notes that were made from it. Returns their old paths."""
        stale = [note for note, _ in self.quoting([event_id])]
        names = set(self.files.names())
        for note in stale:
            if note.log_file in names:
                written = [event for event in self._written_in(note.log_file) if event.id in self._log]
                self._save(self.make(note.log_file, written, note.sources))
            (self.store.home / note.path).unlink()
        return [note.path for note in stale]

    def is_missing_or_wrong(self, log_file: str) -> bool:
        """Whether a log file changes lessons, and no note says what its events say."""
        written = self._written_in(log_file)
        if not written:
            return False
        notes = [note for note in self._read(f"{_moment(log_file)}-*.txt") if note.log_file == log_file]
        if not notes:
            return self.make(log_file, written) is not None
        # A note cannot hide an undo by leaving out its targets.
        undone = {short(target) for event in written if event.kind == "undo" for target in event.data.events}
        for note in notes:
            expected = self.make(log_file, written, note.sources | undone)
            if expected is None or expected.text != note.text:
                return True
        return False


def _moment(log_file: str) -> str:
    """The `DATE/TIME` that opens a log file's name."""
    found = re.match(r"[\d-]+/\d+", log_file)
    return found[0] if found else "undated/0"
