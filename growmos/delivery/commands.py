"""Holds a shell command against the lessons. This runs before every command, so it imports little."""

from growmos.base.cache import cached
from growmos.base.store import Store
from growmos.scopes.others import other_scopes
from growmos.triggers.firing import CommandSearch
from growmos.triggers.patterns import Pattern, Triggers
from growmos.triggers.waivers import suggested_form

_MOST_LESSONS = 3

# The patterns of each lesson that forbids commands, by its id, highest rank first.
_Rules = dict[str, list[Pattern]]


def _rules(store: Store) -> _Rules:
    return cached(store, "command-rules", _Rules, lambda: _read_rules(store))


def _read_rules(store: Store) -> _Rules:
    """This reads nothing of the working tree, so that finding the result again starts no git."""
    from growmos.graph.standing import disputed
    from growmos.lessons import reading
    from growmos.projections.snapshots import snapshot

    graph = snapshot(store)
    where = f"{reading.IN_FORCE} AND json_exists(fields, '$.forbid_command')"
    return {
        lesson.id: Triggers.of({"forbid_command": lesson.forbid_command}).prepare().forbid_command
        for lesson in reading.as_written(graph, store.config(), where)
        if lesson.forbid_command and not lesson.superseded_by and lesson.id not in disputed(graph)
    }


def _lines(store: Store, ids: list[str]) -> dict[str, str]:
    """Those of these lessons that hold here, by id, as an agent is shown them and with the marks that they have now."""
    from growmos.base.index_files import mending
    from growmos.lessons.passages import lessons_in_force
    from growmos.lessons.scoped import open_lessons

    @mending
    def read() -> dict[str, str]:
        with open_lessons(store) as shard:
            lessons = [lesson for lesson in lessons_in_force(shard) if lesson.id in ids]
        return {lesson.id: f"- {lesson.line(store)}" for lesson in lessons[:_MOST_LESSONS]}

    return read()


def denial(store: Store, script: str) -> str:
    """Why this command may not run, or "" if it may."""
    search = CommandSearch(script, store.warn)
    broken = []
    for each in (store, *(scope.store for scope in other_scopes(store))):
        broken += [key for key, patterns in _rules(each).items() if search.is_forbidden(key, patterns)]
    lines = _lines(store, broken) if broken else {}
    if not lines:
        return ""
    waiver = suggested_form(next(iter(lines)))
    advice = f"Do it another way. If this must be an exception, end the line with `# {waiver}`."
    return "\n".join(["A lesson of this repository forbids this command:", *lines.values(), advice])
