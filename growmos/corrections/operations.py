"""Corrections to the graph. Each is an event of its own, so it can be undone too."""

from collections.abc import Sequence

from growmos.audit.changes import Diff
from growmos.audit.diff import compare
from growmos.audit.stories import LoggedEvent
from growmos.audit.subjects import edge_ever, find_event
from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.events import kinds, writer
from growmos.events.envelope import stated_id
from growmos.events.files import copies, split_lines
from growmos.events.ids import entity_id, short
from growmos.graph import rows
from growmos.graph.names import checked, find_name
from growmos.graph.schema import schema_of, type_name
from growmos.graph.writing.endings import IDS_PER_EVENT, forget_events, unlink_events
from growmos.lessons import holders, reading
from growmos.lessons.editing import revision, status_fields
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot, snapshot

_MOST_SHOWN = 20


class Corrected(Result):
    """A correction's event, what it changed, and the command that undoes it."""

    event: str
    summary: str
    undo: str
    changes: Diff

    def render(self) -> str:
        changes = []
        for section in self.changes.sections():
            if section not in ("health", "sources"):
                changes += [f"  {sign} {text}" for sign, text in self.changes.lines(section)]
        lines = [f"✓ {one_line(self.summary)}", *changes[:_MOST_SHOWN]]
        if len(changes) > _MOST_SHOWN:
            lines.append(f"  … and {counted(len(changes) - _MOST_SHOWN, 'more change')}")
        lines.append(f"To take it back: {self.undo}")
        return "\n".join(lines)


def correct(store: Store, before: Snapshot, events: Sequence[kinds.Data], summary: str) -> Corrected:
    """Write the events, and report how the graph now differs from `before`."""
    limits.enforce("the reason", len(getattr(events[0], "reason", "")), limits.TEXT_CHARS, "characters")
    event, *_ = writer.append(store, events)
    return Corrected(event, summary, f"growmos undo {short(event)}", compare(store, before, snapshot(store)))


def unlink(store: Store, *edge: str, reason: str = "") -> Corrected:
    """Remove an edge, given as its id or as source, predicate and target. A lesson's id archives that lesson."""
    if len(edge) == 1 and reading.LESSON_ID.match(edge[0]):
        store = holders.store_to_change_lesson(store, edge[0])
        graph = snapshot(store)
        key = reading.find_lesson(graph, store.config(), edge[0]).id
        archiving = revision(graph, key, status_fields("archived", reason or "by hand"), reason)
        return correct(store, graph, [archiving], f"archived {key}")
    graph = snapshot(store)
    events = unlink_events(graph, edge_ever(graph, *edge), reason)
    return correct(store, graph, events, f"unlinked {events[0].subject}")


def forget(store: Store, name: str, reason: str = "") -> Corrected:
    """Remove an entity and its edges."""
    graph = snapshot(store)
    entity = find_name(graph, name).entity
    return correct(store, graph, forget_events(graph, entity, reason), f"forgot {entity}")


def merge(store: Store, name: str, into: str, reason: str = "") -> Corrected:
    """Merge the entity `name` into the entity `into`."""
    graph = snapshot(store)
    loser = find_name(graph, name)
    winner = find_name(graph, into)
    if loser.entity == winner.entity:
        raise GrowmosError(f"{name!r} and {into!r} are both {winner.entity} already", "`growmos rename` picks its name")
    event = kinds.Merge(loser.entity, winner.entity, winner.name, reason)
    return correct(store, graph, [event], f"merged {loser.entity} into {winner.entity}")


def split(store: Store, name: str, reason: str = "") -> Corrected:
    """Make a name that was merged into an entity a separate entity again."""
    graph = snapshot(store)
    known = find_name(graph, name)
    if known.written == known.entity:
        others = graph.column(
            "SELECT written FROM aliases WHERE entity = ? AND written <> entity ORDER BY 1", known.entity
        )
        hint = f"name the one to split off: {listed(others, 10)}" if others else "nothing was merged into it"
        raise GrowmosError(f"{name!r} is the entity's own name", hint)
    event = kinds.Split(known.written, known.entity, reason)
    return correct(store, graph, [event], f"split {known.written} from {known.entity}")


def rename(store: Store, name: str, new_name: str, type_: str | None = None, reason: str = "") -> Corrected:
    """Change an entity's name or type. Refuses a name that belongs to another entity."""
    graph = snapshot(store)
    known = find_name(graph, name)
    new_name = checked(new_name)
    new_type = type_name(type_) if type_ else known.type
    if new_type != known.type and new_type not in schema_of(graph).entity_types:
        raise GrowmosError(f"the schema has no type {new_type}", f"run `growmos schema bump --add-type {new_type}`")
    into = entity_id(new_type, new_name)
    owner = graph.value("SELECT entity FROM identity WHERE written = ?", into) or into
    if owner != known.entity and rows.entities(graph, among("id", [owner])):
        raise GrowmosError(
            f"{new_name!r} is a name of {owner}", f"if they are one thing: growmos merge {known.entity} {owner}"
        )
    if (into, new_name) == (known.entity, known.name):
        raise GrowmosError(f"{known.entity} has that name already", "give another")
    return correct(
        store,
        graph,
        [kinds.Rename(known.entity, into, new_name, reason)],
        f"renamed {known.entity} to {new_name} ({into})",
    )


def _ids_in_same_write(graph: Snapshot, event: LoggedEvent) -> list[str]:
    """Return the ids of the events in the same log file.

    Two imports may each hold the event. Then the smaller file is chosen, so that every clone agrees.
    """
    names = [event.file]
    if event.by.startswith("import:"):
        names = [name for name, _, _ in copies(graph.files, {event.id})]
    writes = []
    for content in graph.files.read(names):
        writes.append([stated_id(line) or "" for _, line in split_lines(content)])
    return min(writes, key=lambda ids: (len(ids), ids))


def undo(store: Store, event: str, reason: str = "") -> Corrected:
    """Take back the whole write that the event was part of."""
    store = holders.store_to_change_event(store, event)
    graph = snapshot(store)
    named = find_event(graph, event)
    if named.kind == "redact":
        raise GrowmosError("a redaction cannot be undone", "write the fact again, without the secret")
    if named.undone:
        by = short(graph.value("SELECT ended_by FROM fates WHERE event = ?", named.id))
        raise GrowmosError(f"{short(named.id)} is undone already", f"`growmos undo {by}` brings it back")
    same_write = among("id", _ids_in_same_write(graph, named))
    ids = graph.column(f"SELECT id FROM live_log WHERE {same_write} ORDER BY clock, id")
    events = [kinds.Undo(ids[start : start + IDS_PER_EVENT], reason) for start in range(0, len(ids), IDS_PER_EVENT)]
    if named.kind == "schema":
        store.warn("an extraction now turns the types that this added into ARTIFACT; `growmos schema` lists the rest")
    others = f" and {counted(len(ids) - 1, 'other event')} of that write" if len(ids) > 1 else ""
    return correct(store, graph, events, f"undid {short(named.id)} ({named.summary}){others}")
