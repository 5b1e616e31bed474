"""What the importers of lessons share: finding the store, and following a lesson that changed at its source."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from growmos.base import dates, inputs, limits
from growmos.base.errors import GrowmosError
from growmos.events import kinds
from growmos.exchange.importing import Importer, is_date


def find_file(tool: str, start: Path, usual: str) -> Path:
    """Find the file that is usually at `usual`. `start` may be the repository, a folder on the way, or the file."""
    parts = Path(usual).parts
    for skipped in range(len(parts) + 1):
        path = start.joinpath(*parts[skipped:])
        if path.is_file() and path.suffix == Path(usual).suffix:
            return path
    raise GrowmosError(f"no {tool} store in {start}", f"name the folder that holds {parts[-1]}")


def first_instant(date: str | None) -> int:
    """Return the clock value at which a date begins, or 0 if there is no date."""
    moments = dates.span(date or "")
    return max(0, dates.to_clock(moments[0])) if moments else 0


class Version(NamedTuple):
    """One earlier import of a lesson."""

    event: str
    clock: int
    at: str | None
    fields: dict[str, Any]


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}


def _merge_patch(old: Any, new: Any) -> Any:
    """Return the JSON merge patch that turns `old` into `new`."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return dict.fromkeys(old) | {key: _merge_patch(old.get(key), value) for key, value in new.items()}


class LessonWriter:
    """Imports lessons, and updates those that have changed since the same importer last saw them."""

    def __init__(self, importer: Importer) -> None:
        self.importer = importer
        self.versions: dict[str, list[Version]] = {}
        query = """SELECT data ->> 'record', id, clock, written_at, data ->> 'fields' FROM log
            WHERE kind = 'record' AND author = ? ORDER BY clock, id"""
        for key, event, clock, at, fields in importer.graph.rows(query, importer.by):
            self.versions.setdefault(key, []).append(Version(event, clock, at, msgspec.json.decode(fields)))

    def latest(self, key: str, *given: object) -> str | None:
        """Return the latest of a lesson's dates.

        An unclear date only gives a note, since importing the corrected lesson replaces this version.
        """
        texts = [str(each) for each in given if each]
        for text in texts:
            if not is_date(text):
                self.importer.notes.append(f"{key}: the date {text!r} is not used; write it as 2025-08-19")
        return max(filter(is_date, texts), key=first_instant, default=None)

    def add(self, key: str, fields: dict[str, Any], date: str | None) -> None:
        """Import a lesson, unless it is unchanged or older than its last import.

        A changed lesson is ordered after its last import even on the same date, since neither tool dates an edit.
        """
        if inputs.nests_too_deep(msgspec.json.encode([[fields]])):
            raise GrowmosError(f"the lesson nests deeper than the limit of {limits.JSON_DEPTH} levels", "flatten it")
        fields = _without_nulls(fields)
        date = self.latest(key, date)
        if key not in self.versions:
            self.importer.add(kinds.Record(key, fields), date)
            return
        earlier = self.versions[key]
        last = earlier[-1]
        clock = first_instant(date)
        unchanged = _without_nulls(last.fields) == fields
        if unchanged or (last.at and dates.stamp(clock) < last.at):
            self.importer.lines[last.event] = (last.clock, b"")  # Counts as already there.
            if not unchanged:
                self.importer.notes.append(f"{key} stays as it is: a newer version was imported before")
            return
        changed = kinds.Record(key, _merge_patch(last.fields, fields), [each.event for each in earlier])
        self.importer.add(changed, date, order=max(0, last.clock + 1 - clock))
