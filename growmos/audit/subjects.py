"""Finds the edge, entity or event that a command names, whether or not it is still in the graph."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import product

from growmos.audit.stories import LoggedEvent, logged_events
from growmos.base.errors import GrowmosError
from growmos.base.secrets import masked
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
    """The id of the one entity that has or had this name."""
    first, *others = _entities_ever(graph, name)
    if others:
        raise GrowmosError(f"{name!r} fits several entities: {listed([first, *others])}", "name it by its id")
    return first


def edge_ever(graph: Snapshot, *words: str) -> str:
    """The id of a present or past edge, from an id or from two names with a predicate between them."""
    if len(words) == 1:
        return find_edge_id(graph, words[0])
    a, predicate, b = words
    pairs = product(_entities_ever(graph, a), _entities_ever(graph, b))
    possible = [edge_id(tail, predicate, head) for tail, head in pairs]
    found: list[str] = graph.column(
        f"SELECT DISTINCT edge FROM claim_history WHERE {among('edge', possible)} ORDER BY 1"
    )
    if len(found) > 1:
        raise GrowmosError(f"those names fit several edges: {listed(found)}", "name one by its id")
    if not found:
        raise GrowmosError(f"there is no edge {a!r} {predicate!r} {b!r}", "`growmos show NAME` lists an entity's edges")
    return found[0]


def find_event(graph: Snapshot, prefix: str) -> LoggedEvent:
    """The one event whose id starts with `prefix`."""
    prefix = masked(prefix).strip().lower()
    found = []
    if re.fullmatch("[0-9a-f]{4,40}", prefix):
        found = logged_events(graph, "starts_with(id, ?)", prefix, limit=2)
    if len(found) > 1:
        raise GrowmosError(f"{prefix} is the start of several event ids", "give more of it")
    if not found:
        raise GrowmosError(f"no event has the id {prefix[:60]!r}", "list events with `growmos log`")
    return found[0]


def _events_naming(
    ids: Collection[str], fields: Callable[[type[kinds.Data]], kinds.Names], family: type = kinds.Data
) -> str:
    """A query for the events that hold one of the ids in one of their kind's fields."""
    kinds_with_field = defaultdict(list)
    for name in kinds.names_of(family):
        for field in fields(kinds.KINDS[name]):
            kinds_with_field[field].append(name)
    conditions = []
    for field, names in sorted(kinds_with_field.items()):
        conditions.append(among("kind", names) + " AND " + among(f"(data ->> '{field}')", ids))
    all_kinds = sorted(set().union(*kinds_with_field.values()))
    return f"SELECT id FROM log WHERE {among('kind', all_kinds)} AND ({' OR '.join(conditions)})"


def regroupings(graph: Snapshot, written: Iterable[str]) -> list[str]:
    """The merges, renames and splits that name one of these ids."""
    return graph.column(_events_naming(set(written), lambda kind: kind.ENTITIES, kinds.Regrouping))


def with_later_changes(graph: Snapshot, events: Iterable[str]) -> set[str]:
    """The events, and those that moved, retired, restored or undid them."""
    found = set(events)
    fields = {name: kind.EVENTS for name, kind in kinds.KINDS.items() if kind.EVENTS}
    lists = " || ".join(f"(data ->> '$.{field}[*]')" for field in sorted(set().union(*fields.values())))
    for event, named in graph.rows(f"SELECT id, {lists} FROM log WHERE {among('kind', fields)} ORDER BY clock, id"):
        if not found.isdisjoint(named):
            found.add(event)
    return found


def events_about(graph: Snapshot, entity: str) -> set[str]:
    """The ids of the events in an entity's history."""
    written = {entity, *graph.column("SELECT written FROM identity WHERE entity = ?", entity)}
    query = f"""SELECT unnest([event, ended_by]) FROM mention_history WHERE entity = $1
        UNION SELECT id FROM anchors WHERE subject = $1
        UNION SELECT event FROM records WHERE list_contains(about, $1)
        UNION SELECT ended_by FROM claim_history WHERE $1 IN (source, target)
        UNION {_events_naming(written, lambda kind: kind.ENTITIES)}"""
    return with_later_changes(graph, filter(None, graph.column(query, entity)))


def events_of_lesson(graph: Snapshot, cited: str) -> set[str]:
    """The ids of the events in a lesson's history. Empty if `cited` is no lesson's id."""
    if not reading.LESSON_ID.match(cited):
        return set()
    lesson = reading.record_id(graph, cited, deleted_too=True)
    if not lesson:
        return set()
    return with_later_changes(graph, graph.column(_events_naming([lesson], lambda kind: kind.RECORDS)))
