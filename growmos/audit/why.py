"""`why`: the evidence for an edge, an entity or a lesson, who gave it, and what became of it."""

from collections.abc import Iterable

import msgspec

from growmos.audit.stories import LoggedEvent, logged_events
from growmos.audit.subjects import (
    edge_ever,
    entity_ever,
    events_about,
    events_of_lesson,
    regroupings,
    with_later_changes,
)
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import arrow, one_line, plain_value, quoted
from growmos.commits.history import History
from growmos.commits.log_files import first_added
from growmos.documents.library import Library
from growmos.events import kinds
from growmos.events.files import EVENTS_PATH
from growmos.events.ids import short
from growmos.graph import standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.citations import Citation, cited_edges, placed
from growmos.graph.edges import EDGE_ID
from growmos.lessons import reading
from growmos.lessons.holders import store_with_lesson
from growmos.lessons.reading import LESSON_ID
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot

_MOST_SHOWN = 40
_MOST_PATHSPECS = 200
_REASONS = {"stale": ": the text has changed", "unverified": ": it gave no quote that the text holds"}


class Evidence(msgspec.Struct):
    """One claim of an edge, or one mention of an entity."""

    event: str
    kind: str
    ref: str
    line: int | None
    # A claim's quote, or a mention's description.
    quote: str | None
    by: str
    at: str | None
    ended_by: str | None
    as_written: str
    stale: bool = False
    commit: str | None = None
    page: int | None = None
    marks: list[str] = []


def _origin(evidence: Evidence) -> str:
    """Where a piece of evidence came from, with the doubts about it."""
    place = evidence.ref
    if evidence.page:
        place += f" p. {evidence.page}"
    elif evidence.line:
        place += f":{evidence.line}"
    place = one_line(place)
    if evidence.kind == "record":
        origin = f"recorded on the evidence of {place}" if place else "recorded, with no evidence"
    elif evidence.kind in ("link", "remember"):
        origin = f"stated by hand, naming {place}"
    else:
        origin = f"extracted from {place}"
    for mark in evidence.marks:
        origin += f" ({mark}{_REASONS.get(mark, '')})"
    return origin


class Story(Result):
    """The evidence for one subject, and the other events that touched it. Both are oldest first."""

    id: str
    title: str
    live: bool
    evidence: list[Evidence]
    history: list[LoggedEvent]

    def render(self) -> str:
        endings = {event.id: event for event in self.history}
        lines = [self.title if self.live else f"{self.title}  [{one_line(self.id)}; no longer in the graph]"]
        for each in self.evidence[-_MOST_SHOWN:]:
            sign = "-" if each.ended_by else "+"
            lines += ["", f"{sign} {_origin(each)}"]
            if each.quote:
                lines.append(f"    {quoted(each.quote, 300)}")
            if not self.title.startswith(each.as_written):
                lines.append(f"    written as {each.as_written}")
            commit = each.commit or "not committed"
            lines.append(one_line(f"    by {each.by}, {each.at or 'undated'}, event {short(each.event)}, {commit}"))
            if each.ended_by in endings:
                lines.append(f"    ended: {endings[each.ended_by].line()}")
        if len(self.evidence) > _MOST_SHOWN:
            lines.append(f"\n… and {len(self.evidence) - _MOST_SHOWN:,} earlier: --json has them all")
        if self.history:
            lines += ["", "History", *(f"  {event.line()}" for event in self.history[-_MOST_SHOWN:])]
        return "\n".join(lines)


def commits_of(library: Library, files: Iterable[str]) -> dict[str, str]:
    """For each log file, the commit that added it."""
    paths = [f"{EVENTS_PATH}/{file}" for file in files]
    wanted = paths if 0 < len(paths) <= _MOST_PATHSPECS else [EVENTS_PATH]
    history = History(library.store, library.shelf.commit)
    commits = {}
    for name, commit in first_added(history, wanted).items():
        doubt = " or earlier (a shallow clone)" if commit.id in history.boundary else ""
        commits[name] = f"commit {commit.id[:7]}{doubt}"
    return commits


def why(store: Store, *subject: str) -> Story:
    """The story of an edge (its id, or A PREDICATE B), a lesson or an entity."""
    if len(subject) == 1 and LESSON_ID.match(subject[0]):
        store = store_with_lesson(store, subject[0])
    library = Library(store, snapshot(store))
    if len(subject) > 1 or EDGE_ID.fullmatch(subject[0]):
        story = _of_edge(library, *subject)
    else:
        story = _of_lesson(library, subject[0]) or _of_entity(library, subject[0])
    events = [each.event for each in story.evidence]
    files = dict(library.graph.rows(f"SELECT id, file FROM log WHERE {among('id', events)}"))
    commits = commits_of(library, set(files.values()))
    for each in story.evidence:
        each.commit = commits.get(files[each.event])
    return story


def _history(library: Library, events: Iterable[str], evidence: list[Evidence]) -> list[LoggedEvent]:
    """The events that are not themselves evidence, and those that ended evidence, oldest first."""
    endings = {each.ended_by for each in evidence if each.ended_by}
    others = set(events).difference(each.event for each in evidence) | endings
    return logged_events(library.graph, among("id", others))[::-1]


def _of_edge(library: Library, *words: str) -> Story:
    graph = library.graph
    edge = edge_ever(graph, *words)
    found = graph.rows(
        """WITH claim AS MATERIALIZED (FROM claim_history WHERE edge = ?),
        named AS (
            SELECT event, written, min(name) AS name FROM stated_mentions
            WHERE event IN (SELECT event FROM claim) GROUP BY ALL
        )
        SELECT claim.event, kind, ref, line, quote, author, written_at, ended_by,
            tail.name, predicate, head.name, written_source, written_target, source, target
        FROM claim JOIN named AS tail ON tail.event = claim.event AND tail.written = written_source
        JOIN named AS head ON head.event = claim.event AND head.written = written_target ORDER BY clock, claim.event""",
        edge,
    )
    evidence = []
    entity_ids = []
    for event, kind, ref, line, quote, by, at, ended_by, tail, predicate, head, *ends in found:
        entity_ids += ends
        each = Evidence(event, kind, ref, line, quote, by, at, ended_by, arrow(tail, predicate, head))
        if each.ended_by is None:
            today = placed(library, Citation(each.ref, each.line, each.quote, each.event, each.kind != "link"))
            each.line, each.page, each.stale = today.line, today.page, today.stale
            each.marks = standing.of_citation(today)
        evidence.append(each)
    touched = regroupings(graph, entity_ids)
    # An unlink that was undone ends nothing, and still belongs to the story.
    touched += graph.column(
        f"""SELECT id FROM (SELECT id, unnest(data ->> '$.claims[*]') AS claim FROM log
            WHERE {among("kind", kinds.names_of(kinds.Ending))})
        WHERE claim IN (SELECT id FROM claim_history WHERE edge = ?)""",
        edge,
    )
    related = with_later_changes(graph, [*touched, *(each.event for each in evidence)])
    live = cited_edges(library, [edge])
    title = str(live[0]) if live else evidence[-1].as_written
    return Story(edge, title, bool(live), evidence, _history(library, related, evidence))


def _of_entity(library: Library, name: str) -> Story:
    graph = library.graph
    entity = entity_ever(graph, name)
    evidence = graph.structs(
        Evidence,
        """SELECT event, kind, ref, NULL, nullif(description, ''), author, written_at, ended_by, name
        FROM mention_history WHERE entity = ? ORDER BY clock, event, position""",
        entity,
    )
    for each in evidence:
        each.as_written = one_line(each.as_written)
        if each.ended_by is None:
            source = Citation(each.ref, None, None, each.event, each.kind in ("extraction", "harvest"))
            each.marks = standing.of_citation(placed(library, source, of_claim=False))
            each.stale = source.stale
    live = graph.value("SELECT name FROM entities WHERE id = ?", entity)
    notes = [entity, *Marker(library).descriptions([entity])[entity]]
    title = one_line(f"{live}{standing.noted(notes)}") if live else evidence[-1].as_written
    return Story(entity, title, bool(live), evidence, _history(library, events_about(graph, entity), evidence))


def _of_lesson(library: Library, cited: str) -> Story | None:
    events = logged_events(library.graph, among("id", events_of_lesson(library.graph, cited)))[::-1]
    recordings = []
    evidence = []
    key = ""
    for event in events:
        if not isinstance(event.data, kinds.Record):
            continue
        recordings.append(event)
        key = event.data.record
        cited_evidence = plain_value(event.data.fields.get("evidence", ""))
        evidence.append(Evidence(event.id, "record", cited_evidence, None, None, event.by, event.at, None, ""))
    if not evidence:
        return None
    live = reading.lessons_by_id(library.graph, library.store.config(), [key]).get(key)
    if live is None:
        return Story(key, recordings[0].summary, False, evidence, events)
    standing.watched(Watch(library.store, library.graph), [live])
    return Story(key, live.line(live.domain), True, evidence, events)
