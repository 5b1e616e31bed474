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


def _why_spent(config: Config, record: Record, gone: set[str]) -> str | None:
    anchors = record.files + record.directories
    if record.superseded_by:
        return "superseded"
    if record.is_about_a_kind_of_code():
        return None
    if anchors and gone.issuperset(anchors):
        return "its files are gone"
    if record.stale:
        return "stale"
    # Confidence fades by the day, which is no reason to lose a decision or a lesson on code that stands.
    lasts = anchors or lesson_types.is_decision(config, record.type)
    confidence = max(record.confidence, reading.stated_confidence(record.fields)) if lasts else record.confidence
    return "low confidence" if confidence < _LEAST_CONFIDENCE and record.tier != "foundational" else None


def prune(store: Store, *, dry_run: bool = False, hard: bool = False) -> Revised:
    graph, config = snapshot(store), store.config()
    records = reading.records(graph, config, "status <> 'archived'")
    named = {path for record in records for path in record.files + record.directories}
    gone = absent(store.root, named).union(filter(Tree(store).was_deleted, named))
    spent = [(record, reason) for record in records if (reason := _why_spent(config, record, gone))]
    status = "deleted" if hard else "archived"
    events = [] if dry_run else [revision(graph, record.id, status_fields(status, why), why) for record, why in spent]
    lines = [f"{'would be' if dry_run else '✓'} {status} ({why}): {record.line(chars=100)}" for record, why in spent]
    return Revised(
        next(iter(writer.append(store, events)), None),
        [record.id for record, _ in spent],
        lines or ["✓ nothing to prune"],
    )


class Measure(msgspec.Struct):
    measure: str
    share: float
    status: str
    # The records that do not meet it.
    short: list[str]


class Audit(Result):
    measures: list[Measure]
    domains: list[Domain]
    strict: bool

    def failed(self) -> bool:
        return self.strict and any(each.status == "fail" for each in self.measures)

    def render(self) -> str:
        marks = {"ok": "✓", "warn": "!", "fail": "✗"}
        lines = [
            f"{marks[each.status]} {each.share:.0%} {each.measure}"
            + (f"; not {listed(each.short)}" if each.status != "ok" else "")
            for each in self.measures
        ]
        return "\n".join([*lines, *map(str, self.domains)]) or "No records yet."


def audit(store: Store, *, strict: bool = False) -> Audit:
    graph, config = snapshot(store), store.config()
    records = reading.records(graph, config, "status <> 'archived'")
    conventions = [record for record in records if record.type == "convention"]
    ties = ("evidence", "relates_to", "files", "directories", "about", *kinds.TRIGGER_FIELDS)
    tests: list[tuple[str, list[Record], Callable[[Record], object], float, float]] = [
        ("of records cite a commit or an issue", records, lambda each: each.fields.get("evidence"), 0.5, 0.3),
        ("of records are tied to something", records, lambda each: any(map(each.fields.get, ties)), 0.8, 0.6),
        (
            "of conventions state a rule or a reason, with a word such as must, never or because",
            conventions,
            lambda each: _GIVES_A_REASON.search(each.summary),
            0.25,
            0.15,
        ),
        ("of records are within their shelf life", records, lambda each: not each.stale, 0.8, 0.5),
    ]
    measures = []
    for label, judged, passes, good, tolerable in tests:
        if judged:
            short = [each.id for each in judged if not passes(each)]
            share = 1 - len(short) / len(judged)
            status = "ok" if share >= good else "warn" if share >= tolerable else "fail"
            measures.append(Measure(label, round(share, 3), status, short))
    return Audit(measures, domain_summaries(graph, config), strict)


def invalid_records(store: Store, graph: Snapshot, where: str = "true") -> list[str]:
    config = store.config()
    records = reading.as_written(graph, config, f"status <> 'archived' AND {where}")
    return [one_line(f"{each.id}: {fault}") for each in records for fault in lesson_types.faults(config, each.fields)]


class Synced(Result):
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
    graph = snapshot(store)
    if validate:
        # An import keeps such records on purpose, so they must not hold back the commit that brings them in.
        if kept := invalid_records(store, graph, _IMPORTED):
            store.warn(
                f"imported records break the settings' rules: {listed(kept, 30)} "
                "(correct each with `growmos records edit ID`, or put it away with `growmos records archive ID`)"
            )
        unread = {*graph.manifest.problems, *uncommitted_problems(store, graph.manifest.redacted)}
        damage = sorted(problem for problem in unread if not problem.needs_upgrade)
        if problems := [*map(str, damage), *invalid_records(store, graph, f"NOT {_IMPORTED}")]:
            return Synced(0, problems)
    if git.run(store.root, "add", "--", FOLDER) is None:
        raise GrowmosError(
            f"git could not stage {FOLDER}; what was recorded is saved there all the same",
            f"run `git add {FOLDER}` to see why; where a sandbox keeps .git read-only, have it run outside the sandbox",
        )
    return Synced(uncommitted_events(store), [])
