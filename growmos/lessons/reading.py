"""Reads lessons from a snapshot. Confidence, freshness and rank depend on the date, so they are computed here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from growmos.base import dates, globs
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.paths import covers
from growmos.base.text import listed, one_line, quoted
from growmos.commits.file_history import Tree, Written
from growmos.events import kinds
from growmos.events.files import WorkingFiles
from growmos.graph import standing
from growmos.graph.anchors.watch import PAST_IS_UNCHECKED, Anchor, by_subject
from growmos.lessons import lesson_types
from growmos.projections.literals import among

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot

# Ours, and those kept from mulch and Navigator.
LESSON_ID = re.compile(r"(m_|mx-|mem-)\w")
BASE_CONFIDENCE = {"explicit": 0.9, "correction": 0.8, "research": 0.7}
_UNKNOWN_ORIGIN = 0.5
_WEEKLY_DECAY = 0.01
_GAIN_PER_USE = 0.05
_MOST_GAIN = 0.25
_TIER_RANK = {"foundational": 50, "tactical": 20, "observational": 10}
# What an agent should be told: no draft, and nothing deprecated or archived.
IN_FORCE = "status = 'active'"


def lesson_line(type_: str, summary: str, notes: Iterable[str], chars: int) -> str:
    return one_line(f"{type_} {quoted(summary, chars)}  [{'; '.join(notes)}]")


class Record(msgspec.Struct, gc=False):
    """A lesson in full: its row of the table `records`, and what is computed from that."""

    id: str
    domain: str
    type: str
    tier: str
    status: str
    tags: list[str]
    files: list[str]
    directories: list[str]
    about: list[str]
    confirmations: float
    author: str
    recorded: str | None
    fields: dict[str, Any]
    outcomes: list[dict[str, Any]]
    summary: str
    confidence: float
    stale: bool
    superseded_by: list[str]
    rank: float
    # Its anchors whose code has changed or gone.
    drifted: list[str] = []
    disputed: bool = False
    # The path today of each file that it names and git has renamed.
    renamed: dict[str, str] = {}
    when: list[str] = []
    forbid: list[str] = []
    forbid_command: list[str] = []
    scope: list[str] = []
    # Whether it is the user's own, or else the linked repository that it is from.
    personal: bool = False
    repo: str | None = None
    # The lessons of other scopes that it plainly denies.
    against: list[str] = []

    def is_in_force(self) -> bool:
        return self.status == "active" and not self.superseded_by

    def labels(self) -> list[str]:
        """What a reader is told of its scope. Unlike a mark, a label casts no doubt."""
        labels = []
        if self.personal:
            labels.append("personal")
        if self.repo:
            labels.append(f"from {self.repo}")
        if self.against:
            labels.append(f"disagrees with {listed(self.against, 2)}")
        return labels

    def triggers(self) -> dict[str, list[str]]:
        """The triggers that it has, by name."""
        return {name: getattr(self, name) for name in kinds.TRIGGER_FIELDS if getattr(self, name)}

    def is_about_a_kind_of_code(self) -> bool:
        """Whether it has triggers or globs. Then neither its age nor the fate of one file tells against it."""
        return bool(self.triggers()) or any(map(globs.is_glob, self.files))

    def marks(self) -> list[str]:
        return standing.of_lesson(self)

    def line(self, *notes: str, chars: int = 600) -> str:
        return lesson_line(self.type, self.summary, [self.id, *notes, *self.labels(), *self.marks()], chars)

    def covers(self, path: str, root: Path | None = None) -> bool:
        return covers(self.files, self.directories, path, root)


def merged_triggers(lessons: Sequence[Record]) -> dict[str, list[str]]:
    """The triggers of one lesson that takes the place of these, so that it fires wherever any of them did."""
    merged: dict[str, list[str]] = {}
    for lesson in lessons:
        for name, items in lesson.triggers().items():
            merged[name] = list(dict.fromkeys([*merged.get(name, ()), *items]))
    if "scope" in merged and any(not each.scope and (each.when or each.forbid) for each in lessons):
        merged["scope"] = []
    return merged


def tree_of(graph: Snapshot) -> Tree | None:
    """Return the working tree that goes with the snapshot, or None for a past state or a joined graph."""
    if graph.cutoff is not None or not isinstance(graph.files, WorkingFiles) or graph.store.is_joined:
        return None
    return Tree(graph.store)


def is_past_shelf_life(config: Config, type_: str, tier: str, written: str | None, day: str) -> bool:
    """Whether a lesson is older than its tier allows. A decision never is: it holds until another replaces it."""
    is_old = config.is_stale(tier, dates.days_since(written, date.fromisoformat(day)))
    return is_old and not lesson_types.is_decision(config, type_)


class LessonCode:
    """Compares some lessons with the current state of the code that they name."""

    def __init__(self, graph: Snapshot, lessons: Sequence[Record]) -> None:
        self.graph = graph
        self.records = lessons
        self.tree = tree_of(graph)
        self.anchors = by_subject(graph)

    @cached_property
    def _written(self) -> dict[str, list[Written]]:
        """For each lesson, the last event that set its text, and the last that set its files."""
        query = f"""SELECT json_array(record, coalesce(max(event) FILTER (worded), min(event)),
                coalesce(max(event) FILTER (placed), min(event)))
            FROM (
                SELECT data ->> 'record' AS record, json_keys(data, '$.fields') AS keys, 'files' IN keys AS placed,
                    NOT list_has_all(?, keys) AS worded,
                    [lpad(clock::VARCHAR, 20, '0'), file, coalesce(written_at, ''), author,
                        coalesce(data ->> '$.fields.evidence.commit', '')] AS event
                FROM live_log
                WHERE kind IN ('record', 'revise') AND {among("record", (each.id for each in self.records))}
            ) GROUP BY record"""
        rows = self.graph.column(query, list(kinds.NOT_WORDING))
        found = {}
        for key, *events in msgspec.json.decode(f"[{','.join(rows)}]"):
            found[key] = [Written(file, at, by.startswith("import:"), commit) for _, file, at, by, commit in events]
        return found

    def worded(self, lesson: Record) -> Written:
        return self._written[lesson.id][0]

    def place(self, lesson: Record) -> None:
        """Update the lesson's files and folders to their current paths, and add those of its anchors."""
        tree = self.tree
        anchors = self.anchors.get(lesson.id, ())
        if tree and lesson.files:
            now = {}
            for path in lesson.files:
                if globs.is_glob(path):
                    now[path] = path
                else:
                    now[path] = tree.file_now(path, lambda: self._written[lesson.id][1])
            lesson.renamed = {old: new for old, new in now.items() if tree.is_rename(old, new)}
            lesson.files = list(dict.fromkeys(now.values()))
        if tree and lesson.directories:
            lesson.directories = list(dict.fromkeys(map(tree.folder_now, lesson.directories)))
        for anchor in anchors:
            paths = lesson.directories if anchor.body == "directory" else lesson.files
            path = lesson.renamed.get(anchor.path) or self._anchored_path(anchor)
            if path not in paths:
                paths.append(path)

    def _anchored_path(self, anchor: Anchor) -> str:
        if not self.tree:
            return anchor.path
        return self.tree.folder_now(anchor.path) if anchor.body == "directory" else self.tree.file_now(anchor.path)

    def is_stale(self, config: Config, lesson: Record, day: str) -> bool:
        """Whether a lesson is past its shelf life, and either names no code or its code has changed since."""
        if lesson.is_about_a_kind_of_code():
            return False
        if not is_past_shelf_life(config, lesson.type, lesson.tier, lesson.recorded, day):
            return False  # Most are spared the look at the log.
        worded = max(self.worded(lesson).at, lesson.recorded or "")
        if not is_past_shelf_life(config, lesson.type, lesson.tier, worded, day):
            return False
        if not lesson.files and not lesson.directories:
            return True
        return bool(self.changed_paths(lesson))

    def changed_paths(self, lesson: Record) -> list[str]:
        """Return its paths that changed since it was last worded. Anchored ones are left to the drift check."""
        if not self.tree:
            if self.graph.store.at is not None:
                self.graph.store.warn(PAST_IS_UNCHECKED)
            return []
        anchored = set(map(self._anchored_path, self.anchors.get(lesson.id, ())))
        paths = (path for path in lesson.files + lesson.directories if path not in anchored)
        return [path for path in paths if self.tree.has_changed(path, self.worded(lesson))]


def stated_confidence(fields: dict[str, Any]) -> float:
    """Return the confidence that a lesson started with: the one given, or that of its origin."""
    given = fields.get("confidence")
    origin = str(fields.get("origin", "explicit"))
    return given if isinstance(given, int | float) else BASE_CONFIDENCE.get(origin, _UNKNOWN_ORIGIN)


def _superseders(graph: Snapshot) -> dict[str, list[str]]:
    """Map each superseded lesson's id to the ids of the active lessons that replace it."""
    pairs = set(graph.rows(f"SELECT unnest(supersedes), id FROM records WHERE {IN_FORCE}"))
    found: dict[str, list[str]] = {}
    for old, new in sorted(pairs):
        if (new, old) not in pairs:  # Two branches may each have replaced the other's.
            found.setdefault(old, []).append(new)
    return found


def as_written(graph: Snapshot, config: Config, where: str) -> list[Record]:
    """Return the lessons, highest rank first, without updating their paths or marks. Cheaper than `records`."""
    query = f"""SELECT json_array(
        id, domain, type, tier, status, tags, files, directories, about, confirmations, author, recorded,
        fields, outcomes, last_used) FROM records WHERE {where}"""
    rows = msgspec.json.decode(f"[{','.join(graph.column(query))}]")
    superseders = {}
    if rows:
        superseders = graph.remembered("superseders", lambda: _superseders(graph))
    day = date.fromisoformat(graph.day())
    definitions = {name: lesson_types.definition(config, name) for name in {row[2] for row in rows}}
    scope: dict[str, Any] = {"personal": bool(graph.store.personal), "repo": graph.store.linked or None}
    found = []
    for *stored, last_used in rows:
        key, _, type_, tier, *_, confirmations, _, recorded, fields, _ = stored
        base = stated_confidence(fields)
        decay = _WEEKLY_DECAY * dates.days_since(max(recorded or "", last_used or ""), day) / 7
        confidence = round(min(1, max(0, base - decay + min(_GAIN_PER_USE * confirmations, _MOST_GAIN))), 2)
        rank = round(100 * confirmations + _TIER_RANK.get(tier, 0) + 10 * confidence, 1)
        summary = lesson_types.summary(definitions[type_], fields)
        stored += [summary, confidence, False, superseders.get(key, []), rank]
        triggers: dict[str, Any] = lesson_types.triggers_in(definitions[type_], fields)
        found.append(Record(*stored, **triggers | scope))
    if graph.store.is_joined:
        for lesson in found:
            lesson.repo = lesson.fields.get("repo")
    found.sort(key=lambda lesson: lesson.id)
    found.sort(key=lambda lesson: (lesson.rank, lesson.recorded or ""), reverse=True)
    return found


def records(graph: Snapshot, config: Config, where: str = "true") -> list[Record]:
    """Return the lessons that an SQL condition selects, highest rank first, with their current paths and marks."""
    found = as_written(graph, config, where)
    if not found:
        return found
    code = LessonCode(graph, found)
    today = graph.day()
    disputed = standing.disputed(graph)
    for lesson in found:
        code.place(lesson)
        lesson.stale = code.is_stale(config, lesson, today)
        lesson.disputed = lesson.id in disputed
    return found


def lessons_for_paths(graph: Snapshot, config: Config, paths: Sequence[str]) -> list[Record]:
    """The lessons in force that name one of the paths or a folder of one, or are anchored there. Best first."""
    where = f"{IN_FORCE} AND ({naming(graph, paths)} OR {among('id', by_subject(graph))})"
    return [each for each in records(graph, config, where) if not each.superseded_by and any(map(each.covers, paths))]


def _lists_any_of(column: str, named: Iterable[str]) -> str:
    """Return an SQL condition for the lessons whose list `column` has one of these paths."""
    return f"id IN (SELECT id FROM (SELECT id, unnest({column}) AS path FROM records) WHERE {among('path', named)})"


def names_renamed_file(graph: Snapshot) -> str:
    """Return an SQL condition for the lessons that name a file by a path which has been renamed."""
    tree = tree_of(graph)
    named = graph.column("SELECT DISTINCT unnest(files) FROM records")
    return _lists_any_of("files", filter(tree.was_renamed, named) if tree else ())


def naming(graph: Snapshot, paths: Sequence[str], root: Path | None = None) -> str:
    """Return an SQL condition for the lessons that name one of the paths, or its folder. `root`: see `covers`."""
    tree = tree_of(graph)
    tests = []
    unsure = []
    for column in ("files", "directories"):
        fitting = []
        moved = []
        for each in graph.column(f"SELECT DISTINCT unnest({column}) FROM records"):
            files = []
            directories = []
            if column == "files":
                files.append(tree.file_now(each) if tree else each)
            else:
                directories.append(tree.folder_now(each) if tree else each)
            if tree and tree.was_renamed(each):  # Where it leads depends on when the record named it.
                moved.append(each)
            elif any(covers(files, directories, path, root) for path in paths):
                fitting.append(each)
        tests.append(_lists_any_of(column, fitting))
        if moved:
            unsure += records(graph, graph.store.config(), _lists_any_of(column, moved))
    ids = []
    for lesson in unsure:
        if any(lesson.covers(path, root) for path in paths):
            ids.append(lesson.id)
    tests.append(among("id", ids))
    return f"({' OR '.join(tests)})"


def lessons_by_id(graph: Snapshot, config: Config, ids: Iterable[str]) -> dict[str, Record]:
    """Return those of the lessons that exist, by id."""
    wanted = list(ids)
    if not wanted:
        return {}
    return {lesson.id: lesson for lesson in records(graph, config, among("id", wanted))}


def record_id(graph: Snapshot, cited: str, *, deleted_too: bool = False) -> str | None:
    """Return the id of the one lesson that has this id or prefix, or None. Raises if it is ambiguous."""
    ids = "SELECT id FROM records"
    if deleted_too:
        ids = "SELECT DISTINCT data ->> 'record' AS id FROM log WHERE kind = 'record'"
    query = f"FROM ({ids}) WHERE id = $1 OR (length($1) >= 6 AND starts_with(id, $1)) ORDER BY length(id), id LIMIT 5"
    found: list[str] = graph.column(query, cited)
    if len(found) > 1 and found[0] != cited:
        raise GrowmosError(f"{cited} is the start of several lesson ids: {listed(found)}", "give more of it")
    return found[0] if found else None


def find_lesson(graph: Snapshot, config: Config, cited: str) -> Record:
    """Return the lesson with this id or prefix. Raises if there is none."""
    key = record_id(graph, cited)
    if key is None:
        raise GrowmosError(f"no lesson has the id {cited!r}", "list them with `growmos records list`")
    return lessons_by_id(graph, config, [key])[key]
