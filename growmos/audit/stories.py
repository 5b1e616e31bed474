"""Events as people read them."""

import msgspec

from growmos.base.text import one_line, quoted
from growmos.events import kinds
from growmos.events.envelope import decoder
from growmos.events.ids import short
from growmos.projections.snapshots import Snapshot


class LoggedEvent(msgspec.Struct):
    """An event, with whether it is undone and a `summary` in words."""

    id: str
    clock: int
    at: str | None
    by: str
    kind: str
    data: kinds.Data
    undone: bool
    file: str
    summary: str

    def line(self) -> str:
        undone = " (undone)" if self.undone else ""
        return one_line(f"{short(self.id)} {(self.at or 'undated')[:10]} {self.by}: {self.summary}{undone}")


def logged_events(graph: Snapshot, where: str, *parameters: object, limit: int | None = None) -> list[LoggedEvent]:
    """The events that meet an SQL condition on `log`, newest first."""
    query = f"""SELECT id, clock, written_at, author, kind, data, id IN (SELECT event FROM fates WHERE undone), file
        FROM log WHERE {where} ORDER BY clock DESC, id DESC"""
    if limit:
        query += f" LIMIT {int(limit)}"
    events = []
    for event_id, clock, at, by, kind, raw, undone, file in graph.rows(query, *parameters):
        data = decoder(kind).decode(raw)
        summary = data.story()
        if getattr(data, "reason", ""):
            summary += f", because {quoted(data.reason, 200)}"
        events.append(LoggedEvent(event_id, clock, at, by, kind, data, undone, file, one_line(summary)))
    return events
