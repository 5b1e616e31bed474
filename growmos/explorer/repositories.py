"""The page's content for `--repo`: the joined graph, with each lesson as its own repository has it."""

from collections.abc import Sequence

from growmos.across.joining import Part, joined_graph
from growmos.base.store import Store
from growmos.explorer.content import Content, Lesson, Moment, Step
from growmos.explorer.effects import today_of
from growmos.explorer.lessons import lesson_rows
from growmos.explorer.state import state_of
from growmos.graph.names import find_name
from growmos.lessons import reading
from growmos.projections.snapshots import snapshot
from growmos.scopes.links import HERE


def _lessons_of(part: Part) -> list[Lesson]:
    """Return all of this repository's lessons, or those of another that are in force, with its name on their paths."""
    graph = snapshot(part.store)
    lessons = reading.records(graph, part.store.config())
    if part.name == HERE:
        return lesson_rows(graph, lessons)
    rows = lesson_rows(graph, [lesson for lesson in lessons if lesson.is_in_force()])
    for row in rows:
        row.files = [f"{part.name}:/{path}" for path in row.files]
    return rows


def across_repositories(store: Store, repos: Sequence[str], focus: str | None) -> Content:
    """Return the content for this repository and the named ones. It has one moment."""
    joined = joined_graph(store, repos)
    graph = snapshot(joined.store)
    state = state_of(joined.store, graph)
    today = today_of(snapshot(store))
    lessons: dict[str, Lesson] = {}
    for part in reversed(joined.parts):  # Of a lesson that several hold, the first one's stays.
        if not part.store.personal:  # Such a part is only a harvest.
            lessons |= {row.id: row for row in _lessons_of(part)}
    lessons |= today.handbook_rows
    for key, lesson in lessons.items():
        as_joined = state.rows.get(key)
        if isinstance(as_joined, Lesson):
            lesson.about = as_joined.about
    rows = state.rows | lessons
    moment = Moment("working tree", graph.day(), "", Step(state.health))
    content = Content(joined.store.root.name, list(rows.values()), [moment], effects=today.effects)
    if focus is not None:
        content.focus = find_name(graph, focus).entity
    return content
