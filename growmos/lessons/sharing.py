"""`records share`: moves personal lessons to the team."""

from collections.abc import Sequence
from typing import Any

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.events import writer
from growmos.graph.anchors.watch import by_subject
from growmos.lessons import reading
from growmos.lessons.editing import revision
from growmos.lessons.reading import Record
from growmos.lessons.recording import Recorded, record
from growmos.lessons.retired import SHARED
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.scopes.personal import personal_stores

_ABOUT_STANDING = ("status", "archive_reason")


def find_personal(store: Store, cited: str) -> tuple[Record, Snapshot]:
    """A personal lesson of any status, and the graph that holds it."""
    for personal in personal_stores(store):
        graph = snapshot(personal)
        if reading.record_id(graph, cited):
            return reading.find_lesson(graph, personal.config(), cited), graph
    raise GrowmosError(f"no personal lesson has the id {cited!r}", "list them with `growmos records list --personal`")


def _for_the_team(lesson: Record, graph: Snapshot, team: Snapshot) -> dict[str, Any]:
    """The lesson's fields as `record` takes them, without what only its owner could follow."""
    fields = {key: value for key, value in lesson.fields.items() if key not in _ABOUT_STANDING}
    anchored = [anchor.place() for anchor in by_subject(graph).get(lesson.id, ()) if anchor.symbol]
    fields["files"] = [*lesson.files, *anchored]
    fields["about"] = [graph.value("SELECT name FROM entities WHERE id = ?", key) or key for key in lesson.about]
    for name in ("relates_to", "supersedes"):
        fields[name] = [key for key in fields.get(name, ()) if reading.record_id(team, key)]
    return {key: value for key, value in fields.items() if value != []}


def share(store: Store, cited: Sequence[str], *, force: bool = False) -> Recorded:
    """Record personal lessons for the team, in force whatever their status was, and take them out of the user's own."""
    team = snapshot(store)
    found = {lesson.id: (lesson, graph) for lesson, graph in (find_personal(store, each) for each in cited)}
    items = [_for_the_team(lesson, graph, team) for lesson, graph in found.values()]
    # The team's copy is written first: after a crash the lesson is in both scopes, and sharing it again finishes.
    recorded = record(store, items, force=force, allow_new_concept=True, from_git=False)
    for home in dict.fromkeys(graph.store.home for _, graph in found.values()):
        held = [(lesson, its_graph) for lesson, its_graph in found.values() if its_graph.store.home == home]
        removals = [revision(its_graph, lesson.id, {"status": "deleted"}, SHARED) for lesson, its_graph in held]
        writer.append(held[0][1].store, removals)
    return recorded
