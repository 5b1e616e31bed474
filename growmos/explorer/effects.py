"""What only the working tree has: the handbooks' lessons, and what each lesson does to agents and to today's code."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from growmos.base.secrets import masked_line
from growmos.base.text import one_line
from growmos.explorer.content import CodeLine, Effect, Lesson, Lines
from growmos.explorer.lessons import lesson_rows
from growmos.lessons import passages, reading, scoped
from growmos.lessons.reach import ways_to_agents
from growmos.projections.snapshots import Snapshot
from growmos.scopes.others import other_scopes
from growmos.triggers.breaches import breaches_today
from growmos.triggers.firing import Firing

MOST_LINES = 50
_LINE_CHARS = 200


class Today(NamedTuple):
    """The rows of the handbooks' lessons that hold here, and the effect of every lesson in force. Both are by id."""

    handbook_rows: dict[str, Lesson]
    effects: dict[str, Effect] | None


def _lines(firings: Sequence[Firing]) -> Lines:
    first = []
    for firing in firings[:MOST_LINES]:
        line = firing.line
        text = one_line(masked_line(line.text.strip()), _LINE_CHARS)
        first.append(CodeLine(f"{line.path}:{line.number}", text, one_line(masked_line(firing.waiver), _LINE_CHARS)))
    return Lines(len(firings), first)


def today_of(graph: Snapshot, lessons_read: Sequence[reading.Record] | None = None) -> Today:
    """Look at the handbooks and the working tree. A past state has neither. Personal lessons are never read."""
    store = graph.store
    if store.at is not None:
        return Today({}, None)
    if lessons_read is None:
        lessons_read = reading.records(graph, store.config(), reading.IN_FORCE)
    own = [copy(lesson) for lesson in lessons_read if lesson.is_in_force()]
    sourced = scoped.joined(graph, own, other_scopes(store, personal=False))
    lessons = passages.best_first(passages.as_lessons(sourced))

    effects = {key: Effect(ways) for key, ways in ways_to_agents(store, lessons).items()}
    for key, breaches in breaches_today(store, {lesson.id: lesson.triggers for lesson in lessons}).items():
        effects[key].broken = _lines([firing for firing in breaches.firings if not firing.waiver])
        effects[key].waived = _lines([firing for firing in breaches.firings if firing.waiver])
        effects[key].files_unread = breaches.files - breaches.files_read

    by_handbook: dict[Snapshot, list[reading.Record]] = {}
    for record, source in sourced:
        effects[record.id].disagrees_with = record.against
        if source is not graph:
            by_handbook.setdefault(source, []).append(record)
    rows: dict[str, Lesson] = {}
    for source, records in by_handbook.items():
        rows |= {row.id: row for row in lesson_rows(source, records)}
    return Today(rows, effects)
