"""The lessons of every scope as one list, each labelled. Readers use this; a writer sees only its own store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

from growmos.base import globs, stamps, tracking
from growmos.base.cache import cached
from growmos.base.store import Store
from growmos.events.files import log_names
from growmos.graph.anchors.watch import by_subject
from growmos.graph.passages import Knowledge
from growmos.index.shards import Shard, Sources
from growmos.lessons import passages, reading
from growmos.lessons.passages import Lesson
from growmos.lessons.reading import Record
from growmos.scopes.others import Scope, other_scopes

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# A lesson, and the graph of the scope that it is from.
Sourced = tuple[Record, "Snapshot"]


def _in_force(graph: Snapshot) -> list[Record]:
    return [each for each in reading.records(graph, graph.store.config(), reading.IN_FORCE) if each.is_in_force()]


def _names_own_files(lesson: Record, graph: Snapshot) -> bool:
    """A glob, or a path that its repository lacks, is about a kind of file."""
    paths = (path for path in (*lesson.files, *lesson.directories) if not globs.is_glob(path))
    return lesson.id in by_subject(graph) or any(stamps.exists(graph.store.root, path) for path in paths)


def lessons_from(scope: Scope, read: Callable[[Snapshot], list[Record]] = _in_force) -> list[Sourced]:
    """Those of the lessons that `read` finds in another scope which hold here."""
    from growmos.projections.snapshots import snapshot

    graph = snapshot(scope.store)
    lessons = [each for each in read(graph) if each.id not in scope.skipped]
    if scope.store.linked:
        lessons = [each for each in lessons if not _names_own_files(each, graph)]
    return [(each, graph) for each in lessons]


def _note_disagreements(lessons: dict[str, Sourced]) -> None:
    """Tell each lesson of those in another scope that plainly deny it. Both keep their force."""
    from growmos.graph.opposites import opposite_pairs

    stated = {key: lesson.fields for key, (lesson, _) in lessons.items() if lesson.is_in_force()}
    for first, second in sorted(set(opposite_pairs(stated))):
        (one, its_graph), (other, other_graph) = lessons[first], lessons[second]
        if its_graph is not other_graph:
            one.against = [*one.against, second]
            other.against = [*other.against, first]


def joined(
    graph: Snapshot,
    own: Sequence[Record],
    scopes: Sequence[Scope],
    read: Callable[[Snapshot], list[Record]] = _in_force,
) -> list[Sourced]:
    """The team's lessons, `own`, then those of the other scopes. One that several scopes hold counts once."""
    found = {lesson.id: (lesson, graph) for lesson in own}
    with tracking.ignored():  # A result that is kept is `given` the scopes' state instead.
        for scope in scopes:
            for lesson, its_graph in lessons_from(scope, read):
                if lesson.id not in found or not found[lesson.id][0].is_in_force():
                    found[lesson.id] = lesson, its_graph
    if scopes:
        _note_disagreements(found)
    return list(found.values())


def _digest(store: Store) -> str:
    from growmos.projections.snapshots import snapshot

    graph = snapshot(store)
    lessons = passages.as_lessons((each, graph) for each in _in_force(graph))
    return tracking.fingerprint([log_names(store.home), lessons])


def state_of(scopes: Sequence[Scope]) -> str:
    """A text that changes when anything that these scopes give does. Each is checked in its own cache."""
    states = []
    for store, skipped in scopes:
        digest = cached(store, "scope-digest", str, partial(_digest, store))
        states.append([store.linked, digest, sorted(skipped)])
    return tracking.fingerprint(states) if states else ""


def lessons_in_scopes(graph: Snapshot, scopes: Sequence[Scope]) -> list[Lesson]:
    """The lessons in force, best first, for a caller that has the team's snapshot open and needs no index."""
    lessons = joined(graph, _in_force(graph), scopes)
    with tracking.ignored():  # This reads each store again, the others among them.
        return passages.best_first(passages.as_lessons(lessons))


def shard_of_all_scopes(knowledge: Knowledge, *, personal: bool = True) -> AbstractContextManager[Shard]:
    """Open one shard with the lessons of every scope. With no other scope, that is the team's own shard."""
    scopes = other_scopes(knowledge.store, personal=personal)
    if not scopes:
        return passages.lesson_shard(knowledge)

    def sources(store: Store, graph: Snapshot) -> Sources:
        lessons = joined(graph, passages.indexed(store, graph), scopes)
        with tracking.ignored():  # This reads each store again, the others among them.
            return passages.sources_of(lessons)

    is_private = any(scope.store.personal for scope in scopes)
    return knowledge.shard("lessons_all" if is_private else "lessons_shared", sources, state_of(scopes))


def open_lessons(store: Store, *, personal: bool = True) -> AbstractContextManager[Shard]:
    """As `shard_of_all_scopes`, for a caller that opens no other shard."""
    return shard_of_all_scopes(Knowledge(store), personal=personal)
