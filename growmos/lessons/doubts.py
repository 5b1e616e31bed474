"""Says why a lesson is in doubt, and which commands settle that. `show`, `doctor` and the explorer share it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from growmos.base import stamps
from growmos.base.text import counted, listed
from growmos.graph.anchors.watch import Watch
from growmos.graph.disputes import rivals
from growmos.lessons.reading import LessonCode, Record

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# Each of these takes any number of ids.
CONFIRM = "growmos records confirm"
RETIRE = "growmos records archive"
RESTORE = "growmos records restore"
WRITE_TRIGGERS = "growmos records triggers"
# This takes one id, and the fields to set.
CORRECT = "growmos records edit"

# The marks that ask someone to act, the most pressing first. The others only say what became of something.
MARKS_OF_DOUBT = ("drifted", "disputed", "unverified", "stale")


class Doubt(msgspec.Struct):
    """One mark of a lesson, and its cause."""

    mark: str
    why: str
    # Whether confirming the lesson clears the mark.
    can_confirm: bool
    # Other commands that settle it, by what each does.
    commands: dict[str, str] = {}


def is_in_doubt(lesson: Record) -> bool:
    """Whether a lesson, whose anchors have been checked, has a mark that asks someone to act."""
    return lesson.status != "archived" and any(mark in MARKS_OF_DOUBT for mark in lesson.marks())


def correction(lesson: Record) -> str:
    """Return the command that rewords a lesson, with a blank for the new text."""
    command = f"{CORRECT} {shlex.quote(lesson.id)}"
    for name in ("content", "description", "title"):
        if name in lesson.fields:
            return f'{command} --{name} "NEW TEXT"'
    return f'{command} --field "NAME=NEW TEXT"'


def _drifted(watch: Watch, lesson: Record) -> Doubt:
    gone = watch.gone(lesson.id)
    if not gone:
        return Doubt("drifted", f"The code that it is anchored to has changed: {listed(lesson.drifted)}.", True)
    commands = {"Follow code that has moved": "growmos drift --fix"}
    for place in gone:
        commands[f"Untie it from {place}"] = shlex.join(["growmos", "anchor", lesson.id, place, "--remove"])
    return Doubt("drifted", f"The code that it is anchored to has moved or is gone: {listed(gone)}.", False, commands)


def _disputed(graph: Snapshot, lesson: Record) -> Doubt:
    others = [side.id for side in rivals(graph, lesson.id) if side.id != lesson.id]
    if not others:
        return Doubt("disputed", "Two branches have worded it differently.", True)
    commands = {f"Keep it, and retire {other}": f"{RETIRE} {shlex.quote(other)}" for other in others}
    return Doubt("disputed", f"It cannot hold together with {listed(others)}.", False, commands)


def _stale(code: LessonCode, shelf_life: float, lesson: Record) -> Doubt:
    written = code.worded(lesson)
    day = max(written.at, lesson.recorded or "")[:10] or "an unknown day"
    why = f"It was last worded or confirmed on {day}. {lesson.tier.capitalize()} lessons are trusted for "
    why += f"{counted(int(shelf_life), 'day')}, and then only while their code stands."
    changed = code.changed_paths(lesson)
    gone = [path for path in changed if not stamps.exists(code.graph.store.root, path)]
    edited = [path for path in changed if path not in gone]
    if edited:
        why += f" Changed since: {listed(edited)}."
    if gone:
        why += f" Gone: {listed(gone)}."
    if not changed:
        why += " It names no code."
    edit = f"{CORRECT} {shlex.quote(lesson.id)}"
    commands = {"Keep it for good": f"{edit} --tier foundational"}
    return Doubt("stale", why, True, commands)


def doubts_of(graph: Snapshot, watch: Watch, lessons: Sequence[Record]) -> dict[str, list[Doubt]]:
    """Return the doubts of each lesson that has any, by id. The lessons have been through `standing.watched`."""
    doubted = list(filter(is_in_doubt, lessons))
    code = LessonCode(graph, doubted)
    shelf_life = graph.store.config().shelf_life
    found = {}
    for lesson in doubted:
        doubts = []
        if lesson.drifted:
            doubts.append(_drifted(watch, lesson))
        if lesson.disputed:
            doubts.append(_disputed(graph, lesson))
        if lesson.stale:
            doubts.append(_stale(code, shelf_life[lesson.tier], lesson))
        found[lesson.id] = doubts
    return found
