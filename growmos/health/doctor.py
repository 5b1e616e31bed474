"""`doctor`: checks whether the store can be relied on, and names the fix for each fault."""

import shlex
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.documents.library import Library
from growmos.documents.passed_over import missing_patterns
from growmos.drift.survey import Survey
from growmos.events.files import Reader
from growmos.graph import standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.disputes import disputes
from growmos.graph.schema import schema_of
from growmos.health.measures import status_of
from growmos.index.meaning import Meaning
from growmos.index.model import chosen_model
from growmos.lessons import doubts
from growmos.lessons.passages import indexed
from growmos.lessons.reach import ways_to_agents
from growmos.lessons.scoped import lessons_in_scopes
from growmos.lessons.upkeep import invalid_lessons
from growmos.pipeline.evaluation import evaluate, gold_spelling
from growmos.pipeline.gold import gold_files
from growmos.pipeline.reviews import days_since_review
from growmos.projections.literals import among
from growmos.projections.snapshots import distrust_cache, snapshot
from growmos.scopes.others import other_scopes

Level = Literal["ok", "warn", "fail"]
_MARKS = {"ok": "✓", "warn": "!", "fail": "✗"}
_MAX_DISPUTES = 5


class Finding(NamedTuple):
    """The outcome of one check."""

    status: Level
    detail: str
    fix: str = ""


class Item(msgspec.Struct):
    """A finding with the name of its check."""

    item: str
    status: Level
    detail: str
    fix: str


class Diagnosis(Result):
    """All findings. With `strict`, a warning fails too."""

    items: list[Item]
    strict: bool

    def payload(self) -> object:
        return self.items

    def table(self) -> tuple[list[str], list[list[str]]]:
        rows = [[f"{_MARKS[item.status]} {item.item}", item.detail, item.fix] for item in self.items]
        return ["check", "finding", "fix"], rows

    def failed(self) -> bool:
        return any(item.status == "fail" or (self.strict and item.status == "warn") for item in self.items)

    def render(self) -> str:
        lines = []
        for item in self.items:
            line = f"{_MARKS[item.status]} {item.item:<23}{item.detail}"
            if item.fix:
                line += f" → {item.fix}"
            lines.append(one_line(line))
        return "\n".join(lines)


class _Doctor:
    """Each method is one check."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.config = store.config()
        self.graph = snapshot(store)
        self.library = Library(store, self.graph)
        self.unfollowed = self.library.reconcile() if store.at is None else []
        self.status = status_of(self.library)

    def gold_set(self) -> Finding:
        files = gold_files(self.store)
        if len(files) < self.config.gold_min:
            return Finding("warn", f"{len(files)} of {self.config.gold_min} gold files", "growmos next")
        unreviewed = [gold.path.name for gold in files if not gold.reviewed_by]
        if unreviewed:
            return Finding("warn", f"nobody reviewed {listed(unreviewed)}", "correct it, and fill in _reviewed_by")
        return Finding("ok", counted(len(files), "gold file"))

    def alias_map(self) -> Finding:
        """A gold name that the graph knows under another spelling is scored as a miss."""
        spelled = gold_spelling(self.store)
        scored = evaluate(self.store).docs
        query = "SELECT alias, name FROM aliases JOIN entities ON id = entity WHERE written <> entity"
        unmapped = set()
        if scored:
            for doc, (alias, name) in product(scored, self.graph.rows(query)):
                if spelled(alias) in doc.missed_entities and spelled(name) in doc.extra_entities:
                    unmapped.add(f"{name} → {alias}")
        if unmapped:
            return Finding(
                "warn", f"scored as misses: {listed(sorted(unmapped), 3)}", "add them to .growmos/eval/aliases.json"
            )
        return Finding("ok", "gold names and canonical names line up")

    def schema_version(self) -> Finding:
        schema = schema_of(self.graph)
        known = among("type", schema.entity_types)
        query = f"SELECT DISTINCT type FROM entities WHERE NOT placeholder AND NOT {known} ORDER BY 1"
        unknown_types = self.graph.column(query)
        if unknown_types:
            return Finding(
                "warn",
                f"types outside the schema: {listed(unknown_types)}",
                f"growmos schema bump --add-type {unknown_types[0]}",
            )
        return Finding("ok", f"v{schema.version}, and it has every type in use")

    def extraction_cap(self) -> Finding:
        if not self.config.max_docs_per_run:
            return Finding("warn", "no daily cap", "growmos config max_docs_per_run 50")
        query = """SELECT DISTINCT ref FROM mentions WHERE kind = 'extraction'
            GROUP BY ref, event HAVING count(*) = ? ORDER BY 1"""
        full = self.graph.column(query, self.config.max_entities_per_doc)
        if full:
            return Finding(
                "warn", f"the entity cap was reached in {listed(full, 3)}", "lower chunk_chars, and extract again"
            )
        return Finding("ok", f"{self.config.max_docs_per_run} documents a day, and no answer was cut")

    def resolution_fallback(self) -> Finding:
        if self.status.provisional:
            return Finding("warn", f"{counted(self.status.provisional, 'name')} not resolved", "growmos next")
        return Finding("ok", "every name has been through resolution")

    def provenance(self) -> Finding:
        query = """SELECT count(*), count(*) FILTER (NOT quoted) FROM (
            SELECT bool_or(quote IS NOT NULL) AS quoted FROM claims WHERE kind = 'extraction' GROUP BY edge)"""
        ((extracted, unquoted),) = self.graph.rows(query)
        if unquoted > extracted / 4:
            return Finding(
                "warn", f"{unquoted:,} of {extracted:,} extracted edges have no quote", "growmos extract SOURCE"
            )
        return Finding("ok", f"{extracted - unquoted:,} of {extracted:,} extracted edges have a checked quote")

    def incremental_update(self) -> Finding:
        if self.unfollowed:
            return Finding(
                "warn", f"{counted(len(self.unfollowed), 'rename, revert or deletion')} to follow", "growmos scan"
            )
        patterns = missing_patterns(self.store) if self.store.at is None else []
        include = ""
        if patterns:
            include = f"growmos config include --add {shlex.quote(','.join(patterns))}"
        new = [coverage.document.ref for coverage in self.library.pending() if not coverage.live]
        if new:
            fix = "growmos next"
            if include:
                fix += f"; for formats other than Markdown, {include}"
            return Finding("warn", f"never extracted: {listed(new, 3)}", fix)
        if include:  # No warning: `--strict` must not start to fail on an upgrade.
            return Finding("ok", "the settings leave out documents in formats other than Markdown", include)
        return Finding("ok", "every document is in the graph")

    def connectivity(self) -> Finding:
        status = self.status
        detail = f"{status.largest_component:,} of {status.nodes:,} entities are connected"
        if status.is_scattered():
            return Finding("warn", detail, "growmos resolve --all")
        return Finding("ok", detail)

    def summarization(self) -> Finding:
        if self.status.stale_profiles:
            return Finding(
                "warn", f"{counted(self.status.stale_profiles, 'profile')} stale or missing", "growmos summarize"
            )
        return Finding("ok", "every hub has a current profile")

    def sample(self) -> Finding:
        days = days_since_review(self.graph)
        detail = "no review yet" if days is None else f"last review {counted(int(days), 'day')} ago"
        is_overdue = days is None or days >= self.config.review_days
        if self.status.edges and self.config.review_days and is_overdue:
            return Finding("warn", detail, "growmos sample")
        return Finding("ok", detail)

    def log_integrity(self) -> Finding:
        reader = Reader(self.graph.files)
        events = sum(1 for _ in reader.events(self.graph.names))
        problems = reader.all_problems()
        if problems:
            distrust_cache(self.store, self.graph, problems)
            damage = [problem for problem in problems if not problem.needs_upgrade]
            if damage:
                return Finding("fail", f"{counted(len(damage), 'problem')}, first {damage[0]}", "growmos verify")
            return Finding("warn", f"{counted(len(problems), 'event')} of a newer format", "upgrade growmos")
        return Finding("ok", f"{counted(events, 'event')}, every hash right")

    def changed_documents(self) -> Finding:
        changed = [coverage.document.ref for coverage in self.library.pending() if coverage.live]
        if changed:
            return Finding("warn", f"changed but not extracted: {listed(changed, 3)}", "growmos next")
        return Finding("ok", "no extracted document has changed")

    def lessons(self) -> Finding:
        validate = partial(invalid_lessons, self.store, self.graph)
        invalid = self.graph.cached("invalid-lessons", list[str], validate)
        if invalid:
            return Finding("warn", f"against today's settings: {listed(invalid, 3)}", "growmos records edit ID")
        crowded = [str(domain) for domain in self.status.domains if domain.crowded]
        if crowded:
            return Finding("warn", listed(crowded, 3), "growmos records prune, or growmos records compact")
        return Finding("ok", f"{counted(sum(domain.records for domain in self.status.domains), 'lesson')}, all valid")

    def lessons_in_doubt(self) -> Finding:
        return self.graph.cached("lessons-in-doubt", Finding, self._count_doubts)

    def _count_doubts(self) -> Finding:
        lessons = standing.watched(Watch(self.store, self.graph), indexed(self.store, self.graph))
        doubted = list(filter(doubts.is_in_doubt, lessons))
        unchecked = "" if self.store.at is None else " (the past is not checked against the code)"
        if not doubted:
            return Finding("ok", f"no lesson is drifted, disputed or stale{unchecked}")
        counts = Counter(mark for lesson in doubted for mark in lesson.marks())
        marks = ", ".join(f"{counts[mark]:,} {mark}" for mark in doubts.MARKS_OF_DOUBT if counts[mark])
        detail = f"{counted(len(doubted), 'lesson')} ({marks}){unchecked}: {listed([each.id for each in doubted], 3)}"
        commands = f"`{doubts.CONFIRM} ID`, `{doubts.CORRECT} ID` or `{doubts.RETIRE} ID`"
        return Finding("warn", detail, f"`growmos view` or `growmos show ID` says why; then {commands}")

    def lesson_reach(self) -> Finding:
        if self.store.at is not None:
            return Finding("ok", "not checked: the past has no working tree")
        if self.store.config().repos:  # The cache cannot tell when a handbook changes.
            return self._find_unreached()
        return self.graph.cached("lessons-out-of-reach", Finding, self._find_unreached)

    def _find_unreached(self) -> Finding:
        lessons = lessons_in_scopes(self.graph, other_scopes(self.store, personal=False))
        unreached = [key for key, ways in ways_to_agents(self.store, lessons).items() if not ways]
        if not unreached:
            return Finding("ok", "the brief, a file, an entity or a trigger brings every lesson")
        # No warning: `--strict` must not start to fail on an upgrade.
        detail = f"no brief, file, entity or trigger brings {counted(len(unreached), 'lesson')}: {listed(unreached, 3)}"
        return Finding("ok", detail, f"{doubts.WRITE_TRIGGERS} ID")

    def ties_to_code(self) -> Finding:
        if self.store.at is not None:
            return Finding("ok", "not checked: the past has no working tree")
        survey = Survey(self.library)
        adrift = [tie.anchor.place() for tie in survey.ties if tie.state != "fresh"]
        adrift += [path for _, renamed in survey.renames for path in renamed]
        if adrift:
            return Finding("warn", f"changed, moved or gone: {listed(dict.fromkeys(adrift), 3)}", "growmos drift")
        return Finding("ok", f"{counted(len(survey.ties), 'anchor')}, none adrift")

    def embedding_model(self) -> Finding:
        meaning = Meaning(self.store.quiet())
        if meaning.of("") is not None:
            return Finding("ok", "questions are matched by words and meaning")
        if meaning.failure:
            return Finding("warn", meaning.failure.message, meaning.advice)
        model = chosen_model(self.store)
        if model and not model.name and not model.is_here():
            return Finding("warn", f"no model that runs in {model.folder}", meaning.advice)
        # `--strict` is a gate in CI, where nobody has fetched the model. Only a broken one is a fault.
        return Finding("ok", "questions are matched by words only", meaning.advice)

    def disagreements(self) -> Finding:
        found = disputes(self.graph)
        if found:
            shown = list(map(str, found[:_MAX_DISPUTES]))
            if len(found) > _MAX_DISPUTES:
                shown.append(f"{len(found) - _MAX_DISPUTES:,} more")
            remedies = dict.fromkeys(each.remedy() for each in found)
            return Finding("warn", "; ".join(shown), f"settle each with {' or '.join(remedies)}")
        return Finding("ok", "nothing is disputed, and no field was set two ways on two branches")


_CHECKS: dict[str, Callable[[_Doctor], Finding]] = {
    "Gold set": _Doctor.gold_set,
    "Alias map": _Doctor.alias_map,
    "Schema version": _Doctor.schema_version,
    "Extraction cap": _Doctor.extraction_cap,
    "Resolution fallback": _Doctor.resolution_fallback,
    "Provenance tracking": _Doctor.provenance,
    "Incremental update": _Doctor.incremental_update,
    "Connectivity monitor": _Doctor.connectivity,
    "Summarization trigger": _Doctor.summarization,
    "Human sample": _Doctor.sample,
    "Log integrity": _Doctor.log_integrity,
    "Changed documents": _Doctor.changed_documents,
    "Records": _Doctor.lessons,
    "Record disagreements": _Doctor.disagreements,
    "Ties to code": _Doctor.ties_to_code,
    "Embedding model": _Doctor.embedding_model,
    "Lessons in doubt": _Doctor.lessons_in_doubt,
    "Lessons out of reach": _Doctor.lesson_reach,
}


def doctor(store: Store, *, strict: bool = False) -> Diagnosis:
    """Run every check. One that raises is reported as failed, and the others still run."""
    examiner = _Doctor(store)
    items = []
    for name, examine in _CHECKS.items():
        try:
            items.append(Item(name, *examine(examiner)))
        except GrowmosError as error:
            items.append(Item(name, "fail", error.message, error.hint))
    return Diagnosis(items, strict)
