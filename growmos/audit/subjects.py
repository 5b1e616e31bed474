"""Finds the edge, entity or event that a command names, whether or not it is still in the graph."""

import re
from collections.abc import Callable, Collection, Iterable

from growmos.audit.stories import LoggedEvent, logged_events
from growmos.base.errors import GrowmosError
from growmos.base.text import listed
from growmos.events import kinds
from growmos.events.ids import edge_id, slug
from growmos.graph.edges import find_edge_id
from growmos.graph.names import Directory, checked, suggestion
from growmos.lessons import reading
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot


def _entities_ever(graph: Snapshot, name: str) -> list[str]:
    found = [known.entity for known in Directory(graph, [checked(name)]).matches(name)]
    query = (
        "SELECT DISTINCT entity FROM mention_history WHERE $1 IN (written, entity) OR ends_with(written, $2) ORDER BY 1"
    )
    found = found or graph.column(query, name, f"/{slug(name)}")
    if not found:
        raise GrowmosError(f"no entity is or was called {name!r}", suggestion(graph, name))
    return found


def entity_ever(graph: Snapshot, name: str) -> str:
    first, *others = _entities_ever(graph, name)
    if others:
        raise GrowmosError(f"{name!r} fits several entities: {listed([first, *others])}", "name it by its id")
    return first


def edge_ever(graph: Snapshot, *words: str) -> str:
    """The edge with an id, or with two names and a predicate between them."""
    if len(words) == 1:
        return find_edge_id(graph, words[0])
    a, predicate, b = words
    possible = [
        edge_id(tail, predicate, head) for tail in _entities_ever(graph, a) for head in _entities_ever(graph, b)
    ]
    found: list[str] = graph.column(
        f"SELECT DISTINCT edge FROM claim_history WHERE {among('edge', possible)} ORDER BY 1"
    )
    if len(found) > 1:
        raise GrowmosError(f"those names fit several edges: {listed(found)}", "name one by its id")
    if not found:
        raise GrowmosError(f"there is no edge {a!r} {predicate!r} {b!r}", "`growmos show NAME` lists an entity's edges")
    return found[0]


def find_event(graph: Snapshot, prefix: str) -> LoggedEvent:
    prefix = prefix.strip().lower()
    found = (
        logged_events(graph, "starts_with(id, ?)", prefix, limit=2) if re.fullmatch("[0-9a-f]{4,40}", prefix) else []
    )
    if len(found) > 1:
        raise GrowmosError(f"{prefix} is the start of several event ids", "give more of it")
    if not found:
        raise GrowmosError(f"no event has the id {prefix[:60]!r}", "list events with `growmos log`")
    return found[0]


def _naming(ids: Collection[str], fields: Callable[[type[kinds.Data]], kinds.Names], family: type = kinds.Data) -> str:
    """A query for the events that hold one of the ids in one of their kind's fields."""
    every = {name: fields(kinds.KINDS[name]) for name in kinds.names_of(family)}
    named = " OR ".join(
        among("kind", (name for name in every if field in every[name])) + " AND " + among(f"(data ->> '{field}')", ids)
        for field in sorted(set().union(*every.values()))
    )
    return f"SELECT id FROM log WHERE {among('kind', filter(every.get, every))} AND ({named})"


def regroupings(graph: Snapshot, written: Iterable[str]) -> list[str]:
    """The merges, renames and splits that name one of these ids."""
    return graph.column(_naming(set(written), lambda kind: kind.ENTITIES, kinds.Regrouping))


def with_their_fates(graph: Snapshot, events: Iterable[str]) -> set[str]:
    """The events, and those that moved, retired, restored or undid them."""
    found = set(events)
    fields = {name: kind.EVENTS for name, kind in kinds.KINDS.items() if kind.EVENTS}
    lists = " || ".join(f"(data ->> '$.{field}[*]')" for field in sorted(set().union(*fields.values())))
    for event, named in graph.rows(f"SELECT id, {lists} FROM log WHERE {among('kind', fields)} ORDER BY clock, id"):
        if not found.isdisjoint(named):
            found.add(event)
    return found


def events_about(graph: Snapshot, entity: str) -> set[str]:
    written = {entity, *graph.column("SELECT written FROM identity WHERE entity = ?", entity)}
    query = f"""SELECT unnest([event, ended_by]) FROM mention_history WHERE entity = $1
        UNION SELECT id FROM anchors WHERE subject = $1
        UNION SELECT event FROM records WHERE list_contains(about, $1)
        UNION SELECT ended_by FROM claim_history WHERE $1 IN (source, target)
        UNION {_naming(written, lambda kind: kind.ENTITIES)}"""
    return with_their_fates(graph, filter(None, graph.column(query, entity)))


def events_of_record(graph: Snapshot, cited: str) -> set[str]:
    """Empty where this is no record's id."""
    record = reading.record_id(graph, cited, deleted_too=True) if reading.LESSON_ID.match(cited) else None
    return with_their_fates(graph, graph.column(_naming([record], lambda kind: kind.RECORDS))) if record else set()
