"""Holds a shell command against the lessons. This runs before every command, so it imports little."""

from growmos.base.store import Store
from growmos.triggers.firing import CommandSearch
from growmos.triggers.patterns import Pattern
from growmos.triggers.waivers import suggested_form

_MOST_LESSONS = 3


def _rules(store: Store) -> list[tuple[str, str, list[Pattern]]]:
    """The id, line and patterns of each lesson that forbids commands."""
    from growmos.graph.passages import Knowledge
    from growmos.index.database import mending
    from growmos.lessons.passages import Lesson, lesson_shard, lessons_in_force

    @mending
    def read(store: Store) -> list[Lesson]:
        with lesson_shard(Knowledge(store)) as shard:
            return lessons_in_force(shard)

    forbidding = [each for each in read(store) if each.triggers.forbid_command and "disputed" not in each.marks]
    return [(each.id, each.line(store), each.triggers.forbid_command) for each in forbidding]


def denial(store: Store, script: str) -> str:
    """Why this command may not run, or "" if it may."""
    search = CommandSearch(script, store.warn)
    broken = [(key, line) for key, line, patterns in _rules(store) if search.is_forbidden(key, patterns)]
    if not broken:
        return ""
    lines = [f"- {line}" for _, line in broken[:_MOST_LESSONS]]
    advice = f"Do it another way. If this must be an exception, end the line with `# {suggested_form(broken[0][0])}`."
    return "\n".join(["A lesson of this repository forbids this command:", *lines, advice])
