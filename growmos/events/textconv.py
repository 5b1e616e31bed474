"""A log file as text for people, which `git diff` and `git log -p` show in place of its JSON."""

import msgspec

from growmos.base.text import one_line
from growmos.events import envelope, kinds
from growmos.events.envelope import Event
from growmos.events.files import split_lines
from growmos.events.ids import short
from growmos.events.lesson_changes import field_lines


def _event_lines(event: Event) -> list[str]:
    lines = [one_line(f"{short(event.id)} {event.at or 'undated'} {event.by}: {event.data.story()}")]
    fields = msgspec.to_builtins(event.data)
    if isinstance(event.data, kinds.Revise):
        for name, value in fields.pop("fields").items():
            lines += field_lines(name, value)
        del fields["record"]
    for name, value in fields.items():
        lines += field_lines(name, value)
    return lines


def as_text(content: bytes) -> str:
    """Each event with all its data. A line that is no usable event is shown as it is, with the reason."""
    lines = []
    for _, line in split_lines(content):
        try:
            lines += _event_lines(envelope.decode(line))
        except envelope.BadLine as reason:
            if not envelope.is_tombstone(line):
                lines.append(one_line(f"! {reason}"))
            lines.append(one_line(line.decode(errors="replace")))
    return "\n".join(lines)
