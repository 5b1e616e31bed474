"""`doctor`: whether the graph is in a state to be relied on. Every item can fail."""

import shlex
from collections import Counter
from collections.abc import Callable
from functools import partial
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


class Finding(NamedTuple):
    status: Level
    detail: str
    fix: str = ""


class Item(msgspec.Struct):
    item: str
    status: Level
    detail: str
    fix: str


class Diagnosis(Result):
    items: list[Item]
    strict: bool

    def payload(self) -> object:
        return self.items

    def table(self) -> tuple[list[str], list[list[str]]]:
        return ["check", "finding", "fix"], [[f"{_MARKS[i.status]} {i.item}", i.detail, i.fix] for i in self.items]

    def failed(self) -> bool:
        return any(item.status == "fail" or (self.strict and item.status == "warn") for item in self.items)

    def render(self) -> str:
        return "\n".join(
            one_line(f"{_MARKS[item.status]} {item.item:<23}{item.detail}{f' → {item.fix}' if item.fix else ''}")
            for item in self.items
        )


class _Doctor:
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
        if unreviewed := [gold.path.name for gold in files if not gold.reviewed_by]:
            return Finding("warn", f"nobody reviewed {listed(unreviewed)}", "correct it, and fill in _reviewed_by")
        return Finding("ok", counted(len(files), "gold file"))

    def alias_map(self) -> Finding:
        """A gold name that the graph knows under another spelling is scored as a miss."""
        spelled, scored = gold_spelling(self.store), evaluate(self.store).docs
        query = "SELECT alias, name FROM aliases JOIN entities ON id = entity WHERE written <> entity"
        pairs = self.graph.rows(query) if scored else []
        unmapped = {
            f"{name} → {alias}"
            for doc in scored
            for alias, name in pairs
            if spelled(alias) in doc.missed_entities and spelled(name) in doc.extra_entities
        }
        if unmapped:
            return Finding(
                "warn", f"scored as misses: {listed(sorted(unmapped), 3)}", "add them to .growmos/eval/aliases.json"
            )
        return Finding("ok", "gold names and canonical names line up")

    def schema_version(self) -> Finding:
        schema = schema_of(self.graph)
        known = among("type", schema.entity_types)
        query = f"SELECT DISTINCT type FROM entities WHERE NOT placeholder AND NOT {known} ORDER BY 1"
        if strays := self.graph.column(query):
            return Finding(
                "warn", f"types outside the schema: {listed(strays)}", f"growmos schema bump --add-type {strays[0]}"
            )
        return Finding("ok", f"v{schema.version}, and it has every type in use")

    def extraction_cap(self) -> Finding:
        if not self.config.max_docs_per_run:
            return Finding("warn", "no daily cap", "growmos config max_docs_per_run 50")
        query = """SELECT DISTINCT ref FROM mentions WHERE kind = 'extraction'
            GROUP BY ref, event HAVING count(*) = ? ORDER BY 1"""
        if full := self.graph.column(query, self.config.max_entities_per_doc):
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
        offer = f"growmos config include --add {shlex.quote(','.join(patterns))}" if patterns else ""
        if new := [coverage.document.ref for coverage in self.library.pending() if not coverage.live]:
            fix = "growmos next" + (offer and f"; for formats other than Markdown, {offer}")
            return Finding("warn", f"never extracted: {listed(new, 3)}", fix)
        if offer:  # No warning: `--strict` must not start to fail on an upgrade.
            return Finding("ok", "the settings leave out documents in formats other than Markdown", offer)
        return Finding("ok", "every document is in the graph")

    def connectivity(self) -> Finding:
        status = self.status
        detail = f"{status.largest_component:,} of {status.nodes:,} entities are connected"
        return Finding("warn", detail, "growmos resolve --all") if status.is_scattered() else Finding("ok", detail)

    def summarization(self) -> Finding:
        if self.status.stale_profiles:
            return Finding(
                "warn", f"{counted(self.status.stale_profiles, 'profile')} stale or missing", "growmos summarize"
            )
        return Finding("ok", "every hub has a current profile")

    def sample(self) -> Finding:
        days = days_since_review(self.graph)
        detail = "no review yet" if days is None else f"last review {counted(int(days), 'day')} ago"
        due = self.status.edges and self.config.review_days and (days is None or days >= self.config.review_days)
        return Finding("warn", detail, "growmos sample") if due else Finding("ok", detail)

    def log_integrity(self) -> Finding:
        reader = Reader(self.graph.files)
        events = sum(1 for _ in reader.events(self.graph.names))
        if problems := reader.all_problems():
            distrust_cache(self.store, self.graph, problems)
            if damage := [problem for problem in problems if not problem.needs_upgrade]:
                return Finding("fail", f"{counted(len(damage), 'problem')}, first {damage[0]}", "growmos verify")
            return Finding("warn", f"{counted(len(problems), 'event')} of a newer format", "upgrade growmos")
        return Finding("ok", f"{counted(events, 'event')}, every hash right")

    def changed_documents(self) -> Finding:
        if changed := [coverage.document.ref for coverage in self.library.pending() if coverage.live]:
            return Finding("warn", f"changed but not extracted: {listed(changed, 3)}", "growmos next")
        return Finding("ok", "no extracted document has changed")

    def records(self) -> Finding:
        validate = partial(invalid_lessons, self.store, self.graph)
        invalid = self.graph.cached("invalid-lessons", list[str], validate)
        if invalid:
            return Finding("warn", f"against today's settings: {listed(invalid, 3)}", "growmos records edit ID")
        crowded = [str(domain) for domain in self.status.domains if domain.crowded]
        if crowded:
            return Finding("warn", listed(crowded, 3), "growmos records prune, or growmos records compact")
        return Finding("ok", f"{counted(sum(domain.records for domain in self.status.domains), 'lesson')}, all valid")

    def lessons_in_doubt(self) -> Finding:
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

    def record_disagreements(self) -> Finding:
        if found := disputes(self.graph):
            told = [*map(str, found[:5]), *[f"{len(found) - 5:,} more"] * (len(found) > 5)]
            remedies = dict.fromkeys(each.remedy() for each in found)
            return Finding("warn", "; ".join(told), f"settle each with {' or '.join(remedies)}")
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
    "Records": _Doctor.records,
    "Record disagreements": _Doctor.record_disagreements,
    "Ties to code": _Doctor.ties_to_code,
    "Embedding model": _Doctor.embedding_model,
    "Lessons in doubt": _Doctor.lessons_in_doubt,
    "Lessons out of reach": _Doctor.lesson_reach,
}


def doctor(store: Store, *, strict: bool = False) -> Diagnosis:
    examiner = _Doctor(store)
    items = []
    for name, examine in _CHECKS.items():
        try:
            items.append(Item(name, *examine(examiner)))
        except GrowmosError as error:
            items.append(Item(name, "fail", error.message, error.hint))
    return Diagnosis(items, strict)
