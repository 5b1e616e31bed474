"""What every importer shares: deterministic events, and an account of what was and was not brought over."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from growmos.base import dates, inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.paths import slashed
from growmos.base.result import Result
from growmos.base.secrets import masked
from growmos.base.store import FOLDER, Store
from growmos.base.text import counted, one_line
from growmos.events.files import Problem
from growmos.events.kinds import Data
from growmos.events.notes import NOTES_PATH
from growmos.events.writer import Import
from growmos.projections.snapshots import Snapshot, snapshot

_MAX_PROBLEMS_SHOWN = 30


def is_date(text: str) -> bool:
    """Whether the text is a fixed date. "yesterday" is not: it would give a different event each day."""
    return bool(re.search(r"\d{4}", text) and dates.span(text))


def files_in(folder: Path, pattern: str, suffix: str) -> list[Path]:
    """The files that match, whatever the letter case of their suffix."""
    return sorted(path for path in folder.glob(pattern) if path.suffix.lower() == suffix)


def from_windows(path: str) -> str:
    """Convert a path written on Windows to the log's form. Other paths stay as they are, since ids rest on them."""
    return slashed(path) if "\\" in path else path


class Imported(Result):
    """What an import added, what was already there, and what it could not use."""

    imported: int
    skipped: int
    problems: list[Problem]
    # What was understood but has no place here.
    notes: list[str]
    dry_run: bool
    event: str | None
    # What it wrote or changed, apart from the log.
    files: list[str] = []

    def failed(self) -> bool:
        return bool(self.problems)

    def render(self) -> str:
        verb = "would import" if self.dry_run else "imported"
        sign = "!" if self.problems else "✓"
        lines = [f"{sign} {verb} {counted(self.imported, 'event')}; {self.skipped:,} already there"]
        lines += [f"  wrote {one_line(file)}" for file in self.files]
        lines += [f"  note: {one_line(note)}" for note in self.notes]
        lines += [f"✗ {one_line(str(problem))}" for problem in self.problems[:_MAX_PROBLEMS_SHOWN]]
        if self.problems:
            lines.append(
                f"{counted(len(self.problems), 'item')} left out: correct those and import again; nothing will double"
            )
        return "\n".join(lines)


class Importer(Import):
    """Collects an import's events, problems and notes. `finish` writes the events that the log lacks."""

    def __init__(self, store: Store, name: str, *, dry_run: bool) -> None:
        super().__init__(store, name)
        self.dry_run = dry_run
        self.graph: Snapshot = snapshot(store)
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.files: list[str] = []
        self.store = store.replace(on_save=self._note_file)

    def _note_file(self, path: Path) -> None:
        name = path.relative_to(self.store.root).as_posix()
        if not name.startswith((f"{FOLDER}/cache/", f"{FOLDER}/events/", NOTES_PATH)) and name not in self.files:
            self.files.append(name)

    def add(self, data: Data, date: str | None = None, order: int = 0) -> str:
        """Queue an event, dated by its item, and return its id. `order` separates events of the same date."""
        # The date is part of the event's id. If the item were imported undated, correcting it would add a duplicate.
        if date and not is_date(date):
            raise GrowmosError(f"the date {date!r} is unclear", "write it as 2025-08-19 or 2025-08-19T10:00:00Z")
        return super().add(data, date, order)

    @contextmanager
    def item(self, file: str | Path, line: int = 0) -> Iterator[None]:
        """Catch an error in one item, add it to `problems`, and go on with the rest."""
        try:
            yield
        except GrowmosError as error:
            message = error.message
            place = re.match(rf"{re.escape(str(file))}(?::(\d+))?:? ", message)
            if place:
                message = message[place.end() :]
                line = int(place[1] or line)
            self.problems.append(Problem(str(file), line, masked(f"{message} ({error.hint})")))

    def json_lines(self, path: str | Path, shape: Any, text: str | None = None) -> Iterator[tuple[int, Any]]:
        """Yield each line's number and its value as `shape`. A bad line is added to `problems`."""
        label = inputs.label_of(path)
        if text is None:
            text = inputs.read_text(path, limits.IMPORT_BYTES)
        if text.lstrip().partition("\n")[0].strip() in ("[", "{"):
            raise GrowmosError(f"{label} is indented JSON, not JSON Lines", "put each object on one line")
        for number, line in inputs.numbered_lines(text):
            if line.startswith("#"):
                continue
            parsed = []
            with self.item(label, number):
                parsed.append(inputs.shaped(inputs.parse_json(line, label, number), shape, label))
            if parsed:
                yield number, parsed[0]

    def finish(self) -> Imported:
        """Write the new events and return the result. It also lists files saved through `store` afterwards."""
        present = {*self.graph.column("SELECT id FROM log"), *self.graph.manifest.redacted}
        written = self.write(present, dry_run=self.dry_run)
        undone = self.graph.rows("SELECT event, ended_by FROM fates WHERE undone")
        undos = [undo for event, undo in undone if event in self.lines]
        if undos:
            self.notes.append(
                f"{counted(len(undos), 'event')} stay undone; `growmos undo {undos[0][:12]}` brings them back"
            )
        event = None
        if written and not self.dry_run:
            event = written[0]
        return Imported(
            imported=len(written),
            skipped=len(self.lines) - len(written),
            problems=sorted(self.problems),
            notes=self.notes,
            dry_run=self.dry_run,
            event=event,
            files=self.files,
        )
