"""`log`: the events, newest first."""

from collections.abc import Sequence

from growmos.audit.stories import LoggedEvent, logged_events
from growmos.audit.subjects import entity_ever, events_about, events_of_lesson
from growmos.base import dates, git
from growmos.base.errors import GrowmosError
from growmos.base.parameters import LOG_LIMIT
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.events.files import CommittedFiles
from growmos.events.kinds import KINDS
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot


class Log(Result):
    """Events, newest first. `more` says that the limit left some out."""

    events: list[LoggedEvent]
    oneline: bool
    more: bool

    def payload(self) -> object:
        return self.events

    def render(self) -> str:
        if not self.events:
            return "No events match."
        if self.oneline:
            return "\n".join(event.line() for event in self.events)
        entries = [_entry(event) for event in self.events]
        if self.more:
            entries.append("… and earlier ones: raise --limit")
        return "\n\n".join(entries)


def _entry(event: LoggedEvent) -> str:
    kind = f"{event.kind}, undone" if event.undone else event.kind
    return (
        f"event {event.id} ({kind})\n"
        f"Author: {one_line(event.by)}\nDate:   {one_line(event.at or 'undated')}\n\n    {event.summary}"
    )


def _clock(when: str, end: int) -> int:
    """The clock at the start (`end` 0) or the end (1) of a date."""
    moments = dates.span(when)
    if moments is None:
        raise GrowmosError(f"{when!r} is not a date", 'write it as 2025-08-19, 2025-08 or "3 days ago"')
    return dates.to_clock(moments[end])


def log(
    store: Store,
    *,
    limit: int = LOG_LIMIT.default,
    kind: Sequence[str] = (),
    by: str | None = None,
    since: str | None = None,
    until: str | None = None,
    entity: str | None = None,
    oneline: bool = False,
) -> Log:
    """The events that pass every filter given. `since` is a date, or a git ref whose events are left out."""
    graph = snapshot(store)
    limit = LOG_LIMIT.fit(limit, store.warn)
    conditions = ["contains(lower(author), lower(?))"]
    unknown = [name for name in kind if name.lower() not in KINDS]
    if unknown:
        raise GrowmosError(f"no kind of event is called {unknown[0]!r}", f"choose from {', '.join(KINDS)}")
    if kind:
        conditions.append(among("kind", map(str.lower, kind)))
    commit = git.find_commit(store.root, since) if since else None
    if commit:
        conditions.append(among("file", set(graph.names).difference(CommittedFiles(store.root, commit).names())))
    elif since:
        conditions.append(f"clock >= {_clock(since, 0)}")
    if until:
        conditions.append(f"clock <= {_clock(until, 1)}")
    if entity:
        conditions.append(
            among("id", events_of_lesson(graph, entity) or events_about(graph, entity_ever(graph, entity)))
        )
    events = logged_events(graph, " AND ".join(conditions), by or "", limit=limit + 1)
    return Log(events[:limit], oneline, more=len(events) > limit)
