"""`log`: the events, newest first."""

from collections.abc import Sequence

from growmos.audit.stories import LoggedEvent, logged_events
from growmos.audit.subjects import entity_ever, events_about, events_of_record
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
    events: list[LoggedEvent]
    oneline: bool
    more: bool

    def payload(self) -> object:
        return self.events

    def render(self) -> str:
        entries = [event.line() if self.oneline else _entry(event) for event in self.events]
        entries += ["… and earlier ones: raise --limit"] * (self.more and not self.oneline)
        return ("\n" if self.oneline else "\n\n").join(entries) or "No events match."


def _entry(event: LoggedEvent) -> str:
    return (
        f"event {event.id} ({event.kind}{', undone' * event.undone})\n"
        f"Author: {one_line(event.by)}\nDate:   {one_line(event.at or 'undated')}\n\n    {event.summary}"
    )


def _clock(when: str, end: int) -> int:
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
    graph, limit = snapshot(store), LOG_LIMIT.fit(limit, store.warn)
    tests = ["contains(lower(author), lower(?))"]
    if unknown := [name for name in kind if name.lower() not in KINDS]:
        raise GrowmosError(f"no kind of event is called {unknown[0]!r}", f"choose from {', '.join(KINDS)}")
    if kind:
        tests.append(among("kind", map(str.lower, kind)))
    if since and (commit := git.find_commit(store.root, since)):
        tests.append(among("file", set(graph.names).difference(CommittedFiles(store.root, commit).names())))
    elif since:
        tests.append(f"clock >= {_clock(since, 0)}")
    if until:
        tests.append(f"clock <= {_clock(until, 1)}")
    if entity:
        tests.append(among("id", events_of_record(graph, entity) or events_about(graph, entity_ever(graph, entity))))
    events = logged_events(graph, " AND ".join(tests), by or "", limit=limit + 1)
    return Log(events[:limit], oneline, more=len(events) > limit)
