"""Holds a shell command against the lessons. This runs before every command, so it imports little."""

from growmos.base.cache import cached
from growmos.base.store import Store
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


def _lines(store: Store, ids: list[str]) -> list[str]:
    """These lessons as an agent is shown them, with the marks that they have now."""
    from growmos.base.index_files import mending
    from growmos.graph.passages import Knowledge
    from growmos.lessons.passages import lesson_shard, lessons_in_force

    @mending
    def read() -> list[str]:
        with lesson_shard(Knowledge(store)) as shard:
            return [f"- {lesson.line(store)}" for lesson in lessons_in_force(shard) if lesson.id in ids]

    return read()


def denial(store: Store, script: str) -> str:
    """Why this command may not run, or "" if it may."""
    search = CommandSearch(script, store.warn)
    broken = [key for key, patterns in _rules(store).items() if search.is_forbidden(key, patterns)]
    if not broken:
        return ""
    lines = _lines(store, broken[:_MOST_LESSONS])
    advice = f"Do it another way. If this must be an exception, end the line with `# {suggested_form(broken[0])}`."
    return "\n".join(["A lesson of this repository forbids this command:", *lines, advice])
