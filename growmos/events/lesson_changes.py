"""Says in words what one write does to the lessons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from growmos.base.text import one_line, plain_value
from growmos.events import kinds
from growmos.events.envelope import Event

Fields = dict[str, Any]

# The heading gives these.
_IN_HEADING = ("domain", "type", "status", "archive_reason")


class Entry(NamedTuple):
    """What happened to one lesson: a word such as "retired", and the lines that show it."""

    action: str
    lines: list[str]


def patched(value: Any, patch: Any) -> Any:
    """Apply a JSON merge patch, as the `records` table does."""
    if not isinstance(patch, dict):
        return patch
    result = dict(value) if isinstance(value, dict) else {}
    for key, inner in patch.items():
        if inner is None:
            result.pop(key, None)
        else:
            result[key] = patched(result.get(key), inner)
    return result


class _Lessons:
    """The lessons as some events leave them."""

    def __init__(self, events: Sequence[Event]) -> None:
        ordered = sorted(events, key=lambda event: (event.clock, event.id))
        self.undone = kinds.undone_by([(event.id, event.data) for event in ordered])
        self.events: dict[str, list[Event]] = defaultdict(list)
        for event in ordered:
            if isinstance(event.data, kinds.Revise):
                self.events[event.data.record].append(event)

    def _live(self, lesson: str) -> list[Event]:
        return [event for event in self.events.get(lesson, ()) if event.id not in self.undone]

    def fields(self, lesson: str) -> Fields:
        fields: Fields = {}
        for event in self._live(lesson):
            fields = patched(fields, event.data.fields)
        return fields

    def status(self, lesson: str) -> str:
        """One of "absent", "active", "archived" and "deleted"."""
        if not any(event.kind == "record" for event in self._live(lesson)):
            return "absent"
        return str(self.fields(lesson).get("status", "active"))

    def replaced_by(self, lesson: str) -> set[str]:
        """The lessons that this one supersedes."""
        named = self.fields(lesson).get("supersedes")
        return set(map(str, named)) if isinstance(named, list) else set()


def field_lines(name: str, value: object, label: str = "") -> list[str]:
    """A field as indented lines. Each item of a list has its own, since a pattern may hold a comma."""
    items = value if isinstance(value, list) and value else [value]
    return [one_line(f"    {label}{name}: {plain_value(item) or 'nothing'}") for item in items]


def _all_field_lines(fields: Fields) -> list[str]:
    """A lesson's fields, with its wording first."""
    lines = []
    for name in sorted(fields, key=lambda name: not kinds.is_wording(name)):
        if name not in _IN_HEADING:
            lines += field_lines(name, fields[name])
    return lines


def _changed_field_lines(old: Fields, new: Fields) -> list[str]:
    """Each changed field as it was and is now, among the wording that stays."""
    lines = []
    for name in sorted(old | new, key=lambda name: not kinds.is_wording(name)):
        if old.get(name) != new.get(name):
            lines += field_lines(name, old.get(name), "was ")
            lines += field_lines(name, new.get(name), "now ")
        elif kinds.is_wording(name):
            lines += field_lines(name, new[name])
    return lines


def _title(lesson: str, fields: Fields) -> str:
    return f"the {fields.get('type', 'lesson')} {lesson} in {fields.get('domain', 'no known domain')}"


def _entry(action: str, heading: str, reason: str, body: list[str]) -> Entry:
    lines = [one_line(f"{action.capitalize()} {heading}")]
    if reason or action == "retired":
        lines.append(one_line(f"  Why: {reason or 'no reason was given'}"))
    return Entry(action, lines + body)


class WriteEffect:
    """The difference that the events of one write make to the lessons of the `earlier` events."""

    def __init__(self, written: Sequence[Event], earlier: Sequence[Event]) -> None:
        self.written = written
        self.all_events = [*earlier, *written]
        self.before = _Lessons(earlier)
        self.after = _Lessons(self.all_events)
        self.reasons = self._reasons()
        self.quoted = set(self.reasons)
        self.entries = [*self._changes(), *self._verdicts()]

    def _reasons(self) -> dict[str, str]:
        """Each lesson that the write sets a field of, or undoes or redoes an event of, with the reason given."""
        reasons: dict[str, str] = {}
        undo_reason = ""
        for event in self.written:
            if isinstance(event.data, kinds.Revise):
                reasons[event.data.record] = event.data.reason or reasons.get(event.data.record, "")
            elif isinstance(event.data, kinds.Undo):
                undo_reason = f"{event.data.reason or 'no reason was given'} (an earlier write was undone)"
        flipped = self.before.undone.keys() ^ self.after.undone.keys()
        for lesson, events in self.after.events.items():
            if any(event.id in flipped for event in events):
                reasons.setdefault(lesson, undo_reason)
        return reasons

    def _changes(self) -> Iterator[Entry]:
        for lesson, reason in self.reasons.items():
            entry = self._change(lesson, reason)
            if entry:
                yield entry
                yield from self._replacements(lesson, reason)

    def _change(self, lesson: str, reason: str) -> Entry | None:
        old, new = self.before.fields(lesson), self.after.fields(lesson)
        was, now = self.before.status(lesson), self.after.status(lesson)
        if was == now:
            changed = [name for name in old | new if old.get(name) != new.get(name)]
            if not changed:
                return None
            action = "reworded" if any(map(kinds.is_wording, changed)) else "changed"
            return _entry(action, _title(lesson, new or old), reason, _changed_field_lines(old, new))
        if now == "active":
            action = "restored" if lesson in self.before.events else "added"
            return _entry(action, _title(lesson, new), reason, _all_field_lines(new))
        if now == "absent":
            return _entry("retired", _title(lesson, old), reason, _all_field_lines(old))
        reason = reason or str(new.get("archive_reason", ""))
        return _entry("retired", f"{_title(lesson, new)} ({now})", reason, _all_field_lines(new))

    def _replacements(self, lesson: str, reason: str) -> Iterator[Entry]:
        """The other lessons that this one starts or stops superseding."""
        was, now = self.before.replaced_by(lesson), self.after.replaced_by(lesson)
        for other in sorted((was ^ now) - self.reasons.keys()):
            self.quoted.add(other)
            fields = self.after.fields(other)
            if other in now:
                action, why = "retired", f"{lesson} replaces it"
            else:
                action, why = "changed", f"{lesson} no longer replaces it"
            if reason:
                why += f": {reason}"
            yield _entry(action, _title(other, fields), why, _all_field_lines(fields))

    def _verdicts(self) -> Iterator[Entry]:
        for event in self.written:
            verdict = event.data
            # A verdict on two edges has no `wording`.
            if not isinstance(verdict, kinds.Verdict) or not verdict.wording:
                continue
            body = []
            for lesson in (verdict.first, verdict.second):
                self.quoted.add(lesson)
                body += field_lines(lesson, "; ".join(kinds.own_words(self.after.fields(lesson))))
            yield _entry("judged", verdict.story().removeprefix("judged "), verdict.reason, body)

    def sources(self) -> set[str]:
        """The ids of the events that the entries are made from. Those alone give the same entries again."""
        found = {event.id for event in self.written}
        for lesson in self.quoted:
            found.update(event.id for event in self.after.events.get(lesson, ()))
        for event in sorted(self.all_events, key=lambda event: (event.clock, event.id)):
            if isinstance(event.data, kinds.Undo) and not found.isdisjoint(event.data.events):
                found.add(event.id)
        return found
