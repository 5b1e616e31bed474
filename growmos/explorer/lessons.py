"""Turns lessons into the page's rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from growmos.base import globs
from growmos.base.paths import covers, folders_of
from growmos.base.text import squeezed
from growmos.events.kinds import is_wording
from growmos.explorer.content import Lesson
from growmos.explorer.details import anchors_of, day_of, details_of, said_against
from growmos.graph import standing
from growmos.graph.anchors.watch import Watch
from growmos.lessons.doubts import correction, doubts_of
from growmos.lessons.reading import Record
from growmos.lessons.revisions import histories
from growmos.projections.snapshots import Snapshot

# A lesson's card has a place of its own for each of these.
_PLACED_FIELDS = {"domain", "type", "tier", "status", "files", "directories", "about", "evidence"}


def _text_and_other_fields(lesson: Record) -> tuple[str, dict[str, Any]]:
    """Return the summary with the line breaks that were written, and the fields that it does not already give."""
    text = lesson.summary
    triggers = lesson.triggers()
    others = {}
    for name, value in lesson.fields.items():
        if name in _PLACED_FIELDS or name in triggers or value in ([], ""):
            continue
        if is_wording(name) and isinstance(value, str) and squeezed(value) in lesson.summary:
            text = text.replace(squeezed(value), value.strip(), 1)
        else:
            others[name] = value
    return text, others


def lesson_rows(graph: Snapshot, lessons: Sequence[Record]) -> list[Lesson]:
    """Return a row for each of these lessons of one graph, with what `show` says of it."""
    watch = Watch(graph.store, graph)
    lessons = standing.watched(watch, lessons)
    doubts = doubts_of(graph, watch, lessons)
    history_of = histories(graph, graph.store.config(), [lesson.id for lesson in lessons])
    rows = []
    for lesson in lessons:
        text, fields = _text_and_other_fields(lesson)
        history = history_of.get(lesson.id)
        details = details_of(
            fields=fields,
            evidence=lesson.fields.get("evidence"),
            triggers=lesson.triggers(),
            outcomes=lesson.outcomes,
            anchors=anchors_of(graph, watch, lesson.id),
            against=said_against(graph, lesson.id),
            superseded_by=lesson.superseded_by,
            doubts=doubts.get(lesson.id),
            history=history,
        )
        row = Lesson(
            id=lesson.id,
            marks=lesson.marks(),
            type=lesson.type,
            text=text,
            author=lesson.author,
            date=history[0].date if history else day_of(lesson.recorded),
            files=lesson.files + [f"{folder.rstrip('/')}/" for folder in lesson.directories],
            domain=lesson.domain,
            tier=lesson.tier,
            about=lesson.about,
            repo=lesson.repo or "",
            correction=correction(lesson),
            details=details,
        )
        rows.append(row)
    return rows


def paths_stood_for(root: Path, lessons: Iterable[Lesson]) -> dict[str, list[str]]:
    """Map each glob or shortened path to the other paths of the folder tree for which `records list --file` takes it.

    The page works out the rest, which only takes comparing the starts of paths.
    """
    named = {path for lesson in lessons for path in lesson.files}
    tree = set()
    for path in named:
        tree.add(path.rstrip("/"))
        tree.update(folders_of(path))
    by_last_part = defaultdict(list)
    for path in tree:
        by_last_part[path.rpartition("/")[2]].append(path)
    found = {}
    for file in sorted(named):
        candidates: Iterable[str]
        if globs.is_glob(file):
            candidates = tree
        else:
            namesakes = by_last_part.get(file.rpartition("/")[2], ())
            candidates = [path for path in namesakes if path.endswith(f"/{file}") or file.endswith(f"/{path}")]
        paths = sorted(path for path in candidates if path != file and covers([file], [], path, root))
        if paths:
            found[file] = paths
    return found
