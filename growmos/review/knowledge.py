"""What a change does to the log, to the facts, and to the lessons that name its files."""

from collections.abc import Iterator

from growmos.audit.removals import removals
from growmos.base import git
from growmos.base.text import counted
from growmos.events.files import EVENTS_PATH, Reader
from growmos.events.notes import Notes
from growmos.graph import standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.disputes import disputes, is_about_content
from growmos.lessons import reading
from growmos.review.baseline import Baseline, unverified_edges
from growmos.review.change import Change
from growmos.review.findings import Finding, Severity
from growmos.review.report import Related

_ASK_THE_AGENT = {"settle it": "growmos next"}


def new_disputes(change: Change, before: Baseline) -> Iterator[Finding]:
    for dispute in disputes(change.now.graph):
        if str(dispute) not in before.disputes:
            severity: Severity = "error" if is_about_content(dispute) else "warning"
            yield Finding("DISPUTED", severity, str(dispute), settle={"settle it": dispute.remedy().strip("`")})


def doubtful_facts(change: Change, before: Baseline) -> Iterator[Finding]:
    """New facts with no true quote, and documents whose facts were read from text that has changed."""
    library = change.now
    for edge in unverified_edges(library):
        if edge.id not in before.unverified:
            message, path = "its document holds no quote for this fact", edge.citations[0].ref
            yield Finding("UNVERIFIED", "warning", message, path, id=edge.id, text=edge.arrow(), settle=_ASK_THE_AGENT)
    for path in change.files:
        readings = [each for each in library.readings.get(path, ()) if each.live]
        if not readings:
            continue
        document = library.shelf.get(path)
        if document is None or not all(each.is_current(document) for each in readings):
            message = "facts were read from text that has changed"
            yield Finding("STALE_FACTS", "warning", message, path, settle=_ASK_THE_AGENT)


def harm_to_the_log(change: Change, before: Baseline) -> Iterator[Finding]:
    """A snapshot trusts the names that it holds, so every file that the change adds or edits is read again."""
    graph, root = change.now.graph, change.store.root
    edited = git.paths(root, "diff", "--name-only", "-z", "--relative", change.base, "--", EVENTS_PATH) or []
    suspects = {path.removeprefix(f"{EVENTS_PATH}/") for path in edited}
    suspects.update(change.new_log_files)
    reader = Reader(graph.files)
    reader.check(sorted(suspects.intersection(graph.names)))
    restore = {"mend it": "git restore --source=COMMIT FILE"}
    problems = reader.all_problems(graph.manifest.redacted)
    # Those of the base count too, since the review has read none of them.
    newer = sorted({problem for problem in (*problems, *graph.manifest.problems) if problem.needs_upgrade})
    if newer:
        first, upgrade = newer[0], {"read it": "upgrade growmos"}
        message = f"{first.message} ({counted(len(newer), 'event')} not read)"
        yield Finding("LOG_NEWER", "warning", message, first.file, first.line, settle=upgrade)
    for problem in problems:
        if not problem.needs_upgrade and str(problem) not in before.damage:
            yield Finding("LOG_DAMAGED", "error", problem.message, problem.file, problem.line, settle=restore)
    for problem, is_reverted in removals(change.store, change.base, graph):
        if is_reverted:
            yield Finding("LOG_REVERTED", "info", problem.message, problem.file)
        else:
            yield Finding("LOG_EVENT_LOST", "error", problem.message, problem.file)


def unshown_lesson_changes(change: Change) -> Iterator[Finding]:
    """The new log files whose changes to lessons a reader of the diff would miss, or be misled about."""
    notes = Notes(change.store)
    for name in change.new_log_files:
        if notes.is_missing_or_wrong(name):
            message = "this changes lessons, and its change note is missing or says something else"
            settle = {"see what changed": f"growmos diff {change.base[:10]}"}
            yield Finding("LESSON_CHANGE_UNSHOWN", "warning", message, f"{EVENTS_PATH}/{name}", settle=settle)


def lessons_for_files(change: Change) -> tuple[list[Related], list[Finding]]:
    """The lessons that name a changed file, and a finding for each whose file the change deletes."""
    if not change.files:
        return [], []
    graph, removed = change.now.graph, set(change.removed)
    found = reading.lessons_for_paths(graph, change.store.config(), change.files)
    related, orphans = [], []
    for lesson in standing.watched(Watch(change.store, graph), found):
        paths = list(filter(lesson.covers, change.files))
        related.append(Related(lesson.id, lesson.summary, paths, lesson.type, lesson.marks()))
        gone = removed.intersection(lesson.files)
        if gone and not lesson.drifted:
            orphan = Finding(
                "LESSON_FILE_GONE", "warning", f"a {lesson.type} names this file, which is gone", min(gone)
            )
            orphan.id = orphan.lesson = lesson.id
            orphan.text = lesson.summary
            orphan.settle = {
                "still true": f"growmos records edit {lesson.id} --files PATH",
                "retire": f"growmos records archive {lesson.id}",
            }
            orphans.append(orphan)
    return related, orphans
