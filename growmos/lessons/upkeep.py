"""`records prune`, `records audit` and `sync`."""

import re
from collections.abc import Callable

import msgspec

from growmos.base import git
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.paths import absent
from growmos.base.result import Result
from growmos.base.store import FOLDER, Store
from growmos.base.text import counted, listed, one_line
from growmos.commits.file_history import Tree
from growmos.events import kinds, writer
from growmos.events.files import uncommitted_events, uncommitted_problems
from growmos.lessons import lesson_types, reading
from growmos.lessons.domains import Domain, domain_summaries
from growmos.lessons.editing import Revised, revision, status_fields
from growmos.lessons.reading import Record
from growmos.projections.snapshots import Snapshot, snapshot

_LEAST_CONFIDENCE = 0.3
_IMPORTED = "starts_with(author, 'import:')"
_GIVES_A_REASON = re.compile(
    r"\b(because|must|do not|don['’]t|avoid|always|never|prefer|so that|otherwise|required)\b", re.I
)


def _reason_to_prune(config: Config, lesson: Record, gone: set[str]) -> str | None:
    """Return why a lesson should be pruned, or None. `gone` has the paths that no longer exist."""
    anchors = lesson.files + lesson.directories
    if lesson.superseded_by:
        return "superseded"
    if lesson.is_about_a_kind_of_code():
        return None
    if anchors and gone.issuperset(anchors):
        return "its files are gone"
    if lesson.stale:
        return "stale"
    # Confidence fades by the day, which is no reason to lose a decision or a lesson on code that stands.
    confidence = lesson.confidence
    if anchors or lesson_types.is_decision(config, lesson.type):
        confidence = max(confidence, reading.stated_confidence(lesson.fields))
    if confidence < _LEAST_CONFIDENCE and lesson.tier != "foundational":
        return "low confidence"
    return None


def prune(store: Store, *, dry_run: bool = False, hard: bool = False) -> Revised:
    """Archive, or with `hard` delete, the lessons that are superseded, stale, doubtful or without their files."""
    graph = snapshot(store)
    config = store.config()
    lessons = reading.records(graph, config, "status <> 'archived'")
    named = {path for lesson in lessons for path in lesson.files + lesson.directories}
    gone = absent(store.root, named).union(filter(Tree(store).was_deleted, named))
    status = "deleted" if hard else "archived"
    prefix = "would be" if dry_run else "✓"
    ids = []
    events = []
    lines = []
    for lesson in lessons:
        reason = _reason_to_prune(config, lesson, gone)
        if not reason:
            continue
        ids.append(lesson.id)
        lines.append(f"{prefix} {status} ({reason}): {lesson.line(chars=100)}")
        if not dry_run:
            events.append(revision(graph, lesson.id, status_fields(status, reason), reason))
    written = writer.append(store, events)
    return Revised(next(iter(written), None), ids, lines or ["✓ nothing to prune"])


class Measure(msgspec.Struct):
    """One check of `audit`: the share of lessons that pass it, and "ok", "warn" or "fail"."""

    measure: str
    share: float
    status: str
    # The ids of the lessons that do not pass.
    short: list[str]


class Audit(Result):
    measures: list[Measure]
    domains: list[Domain]
    strict: bool

    def failed(self) -> bool:
        return self.strict and any(each.status == "fail" for each in self.measures)

    def render(self) -> str:
        marks = {"ok": "✓", "warn": "!", "fail": "✗"}
        lines = []
        for each in self.measures:
            line = f"{marks[each.status]} {each.share:.0%} {each.measure}"
            if each.status != "ok":
                line += f"; not {listed(each.short)}"
            lines.append(line)
        return "\n".join([*lines, *map(str, self.domains)]) or "No lessons yet."


def audit(store: Store, *, strict: bool = False) -> Audit:
    """Measure how many lessons cite evidence, are tied to something, give a reason and are fresh."""
    graph = snapshot(store)
    config = store.config()
    lessons = reading.records(graph, config, "status <> 'archived'")
    conventions = [lesson for lesson in lessons if lesson.type == "convention"]
    ties = ("evidence", "relates_to", "files", "directories", "about", *kinds.TRIGGER_FIELDS)
    # Each has a label, the lessons that it judges, the test, and the shares needed for "ok" and for "warn".
    tests: list[tuple[str, list[Record], Callable[[Record], object], float, float]] = [
        ("of lessons cite a commit or an issue", lessons, lambda each: each.fields.get("evidence"), 0.5, 0.3),
        ("of lessons are tied to something", lessons, lambda each: any(map(each.fields.get, ties)), 0.8, 0.6),
        (
            "of conventions state a rule or a reason, with a word such as must, never or because",
            conventions,
            lambda each: _GIVES_A_REASON.search(each.summary),
            0.25,
            0.15,
        ),
        ("of lessons are within their shelf life", lessons, lambda each: not each.stale, 0.8, 0.5),
    ]
    measures = []
    for label, judged, passes, good, tolerable in tests:
        if judged:
            short = [each.id for each in judged if not passes(each)]
            share = 1 - len(short) / len(judged)
            if share >= good:
                status = "ok"
            elif share >= tolerable:
                status = "warn"
            else:
                status = "fail"
            measures.append(Measure(label, round(share, 3), status, short))
    return Audit(measures, domain_summaries(graph, config), strict)


def invalid_lessons(store: Store, graph: Snapshot, where: str = "true") -> list[str]:
    """Return a message for each rule of the settings that a lesson breaks."""
    config = store.config()
    lessons = reading.as_written(graph, config, f"status <> 'archived' AND {where}")
    messages = []
    for lesson in lessons:
        for fault in lesson_types.faults(config, lesson.fields):
            messages.append(one_line(f"{lesson.id}: {fault}"))
    return messages


class Synced(Result):
    """How many new events were staged, or the problems that stopped that."""

    staged: int
    problems: list[str]

    def failed(self) -> bool:
        return bool(self.problems)

    def render(self) -> str:
        if self.problems:
            return "\n".join(
                [
                    *(f"✗ {each}" for each in self.problems[:30]),
                    f"{counted(len(self.problems), 'problem')}: nothing was staged",
                ]
            )
        return f"✓ staged {FOLDER}/ with {counted(self.staged, 'new event')}; commit it with your work"


def sync(store: Store, *, validate: bool = True) -> Synced:
    """Stage `.growmos/` in git, unless the log is damaged or a lesson breaks the settings' rules."""
    graph = snapshot(store)
    if validate:
        # An import keeps such lessons on purpose, so they must not hold back the commit that brings them in.
        kept = invalid_lessons(store, graph, _IMPORTED)
        if kept:
            store.warn(
                f"imported lessons break the settings' rules: {listed(kept, 30)} "
                "(correct each with `growmos records edit ID`, or put it away with `growmos records archive ID`)"
            )
        unread = {*graph.manifest.problems, *uncommitted_problems(store, graph.manifest.redacted)}
        damage = sorted(problem for problem in unread if not problem.needs_upgrade)
        problems = [*map(str, damage), *invalid_lessons(store, graph, f"NOT {_IMPORTED}")]
        if problems:
            return Synced(0, problems)
    if git.run(store.root, "add", "--", FOLDER) is None:
        raise GrowmosError(
            f"git could not stage {FOLDER}; what was recorded is saved there all the same",
            f"run `git add {FOLDER}` to see why; where a sandbox keeps .git read-only, have it run outside the sandbox",
        )
    return Synced(uncommitted_events(store), [])
