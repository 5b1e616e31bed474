"""Gathers what a change causes, and nothing that was so before it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from growmos.audit.diff import compare
from growmos.audit.removals import removals
from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.files import repository_files
from growmos.base.parameters import REVIEW_LEVELS
from growmos.base.store import Store
from growmos.drift.documents import document_findings
from growmos.drift.documents.repository import Repository
from growmos.events.files import EVENTS_PATH, CommittedFiles, Reader
from growmos.formats.decision_records import headings_of, record_key
from growmos.formats.markdown_page import is_instructions
from growmos.formats.sections import format_of
from growmos.graph import standing
from growmos.graph.anchors.watch import PAGE, Watch
from growmos.graph.disputes import disputes, is_of_substance
from growmos.languages.manifests import is_manifest
from growmos.lessons import reading
from growmos.projections.snapshots import snapshot
from growmos.review.anchored import Anchored
from growmos.review.baseline import Baseline, baseline, unverified_edges
from growmos.review.change import Change
from growmos.review.report import Finding, Reading, Review, Severity

_SEVERITIES = ("error", "warning", "info")


def _documents(change: Change, before: Baseline) -> Iterator[Finding]:
    """Only pages that changed, or that could name something that did, are read again."""
    every = any(is_manifest(path) or re.search(r"makefile$|\.mk$", path, re.I) for path in change.files)
    named = [*change.removed, *filter(format_of, change.files)]
    gone = {folder for folder in change.touched if not (change.store.root / folder).exists()}
    names = {posixpath.basename(path).partition(".")[0] or posixpath.basename(path) for path in (*named, *gone)}

    def concerns(path: str, text: str) -> bool:
        return every or path in change.touched or is_instructions(path) or any(name in text for name in names)

    # A page that moves takes its faults along, though a link from it may then be spelled otherwise.
    moved = set(change.renamed.values())
    known = Counter((each.path, each.code, "" if each.path in moved else each.message) for each in before.documents)
    for each in document_findings(Repository(change.store, concerns), age_too=False) if change.files else ():
        old = change.renamed.get(each.path)
        key = old or each.path, each.code, "" if old else each.message
        known[key] -= 1
        if known[key] < 0:
            yield Finding(each.code, each.severity, each.message, each.path, each.line)


def _knowledge(change: Change, before: Baseline) -> Iterator[Finding]:
    library = change.now
    for dispute in disputes(library.graph):
        if str(dispute) not in before.disputes:
            severity: Severity = "error" if is_of_substance(dispute) else "warning"
            yield Finding("DISPUTED", severity, str(dispute), settle={"settle it": dispute.remedy().strip("`")})
    asks = {"settle it": "growmos next"}
    for edge in unverified_edges(library):
        if edge.id not in before.unverified:
            message = "its document holds no quote for this fact"
            yield Finding("UNVERIFIED", "warning", message, edge.citations[0].ref, 0, edge.id, edge.arrow(), [], asks)
    for path in change.files:
        readings = [each for each in library.readings.get(path, ()) if each.live]
        document = library.shelf.get(path) if readings else None
        if readings and not (document and all(each.is_current(document) for each in readings)):
            yield Finding("STALE_FACTS", "warning", "facts were read from text that has changed", path, settle=asks)


def _log(change: Change, before: Baseline) -> Iterator[Finding]:
    """A snapshot trusts the names that it holds, so every file that the change adds or edits is read again."""
    graph, root = change.now.graph, change.store.root
    edited = git.paths(root, "diff", "--name-only", "-z", "--relative", change.base, "--", EVENTS_PATH) or []
    suspects = {path.removeprefix(f"{EVENTS_PATH}/") for path in edited}
    suspects.update(set(graph.names).difference(CommittedFiles(root, change.base).names()))
    reader = Reader(graph.files)
    for _ in reader.events(sorted(suspects.intersection(graph.names))):
        pass
    restore = {"mend it": "git restore --source=COMMIT FILE"}
    for problem in reader.all_problems(graph.manifest.redacted):
        if str(problem) not in before.damage:
            yield Finding("LOG_DAMAGED", "error", problem.message, problem.file, problem.line, settle=restore)
    for problem, is_reverted in removals(change.store, change.base, graph):
        code = "LOG_REVERTED" if is_reverted else "LOG_EVENT_LOST"
        yield Finding(code, "info" if is_reverted else "error", problem.message, problem.file)


def _lessons(change: Change) -> tuple[list[Reading], list[Finding]]:
    graph, removed = change.now.graph, set(change.removed)
    found = reading.bearing_on(graph, change.store.config(), change.files) if change.files else []
    readings, orphans = [], []
    for each in standing.watched(Watch(change.store, graph), found):
        readings.append(
            Reading(each.id, each.summary, list(filter(each.covers, change.files)), each.type, each.marks())
        )
        if not each.drifted and (gone := removed.intersection(each.files)):
            settle = {
                "still true": f"growmos records edit {each.id} --files PATH",
                "retire": f"growmos records archive {each.id}",
            }
            message = f"a {each.type} names this file, which is gone"
            orphans.append(
                Finding("LESSON_FILE_GONE", "warning", message, min(gone), 0, each.id, each.summary, [], settle)
            )
    return readings, orphans


def _decisions(change: Change) -> Iterator[Reading]:
    """The decision records in force that name a changed file by its path."""
    records = [path for path in repository_files(change.store.root) if record_key(path) and path not in change.touched]
    for document in filter(None, map(change.now.shelf.get, records)):
        words = {word.strip("./") for word in re.findall(r"[\w./-]+", document.text)}
        if (paths := sorted(words.intersection(change.files))) and not standing.of_passage(document):
            title = next((each.title for each in headings_of(document.ref, document.text)), document.ref)
            yield Reading(document.ref, title, paths, "decision", [])


def review(store: Store, base: str | None = None, *, fail_on: str = REVIEW_LEVELS[0]) -> Review:
    if fail_on not in REVIEW_LEVELS:
        raise GrowmosError(f"a review cannot fail on {fail_on!r}", f"choose from {', '.join(REVIEW_LEVELS)}")
    change = Change(store, base)
    before = baseline(change)
    diff = compare(store, snapshot(change.then), change.now.graph, change.base, "working tree")
    reworded = {PAGE + path for path in change.files}
    reworded.update(row["id"] for row in diff.entities.changed if "description" in row["before"])
    readings, orphans = _lessons(change)
    findings = [*Anchored(change, before, reworded).findings(), *orphans, *_documents(change, before)]
    findings += [*_knowledge(change, before), *_log(change, before)]
    findings.sort(key=lambda each: (_SEVERITIES.index(each.severity), each.path, each.line))
    failing = () if fail_on == "never" else _SEVERITIES[: _SEVERITIES.index(fail_on) + 1]
    ok = not any(each.severity in failing for each in findings)
    folder = git.line(store.root, "rev-parse", "--show-prefix")
    return Review(
        ok,
        change.against or "",
        change.base,
        len(change.files),
        findings,
        [*readings, *_decisions(change)],
        before.count(),
        diff,
        folder,
    )
