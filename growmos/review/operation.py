"""`review`: gathers what a change causes, and nothing that was so before it."""

from collections.abc import Callable, Sequence

from growmos.audit.changes import Diff
from growmos.audit.diff import compare
from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.parameters import REVIEW_LEVELS
from growmos.base.store import Store
from growmos.graph.anchors.watch import PAGE
from growmos.projections.snapshots import snapshot
from growmos.review import judgments, knowledge
from growmos.review.anchored import Anchored
from growmos.review.baseline import baseline
from growmos.review.change import Change
from growmos.review.documents import broken_documents, related_decisions
from growmos.review.findings import BROKEN, SEVERITIES, Finding
from growmos.review.handbooks import HandbookReview
from growmos.review.judgments import Pair, Verdict
from growmos.review.lesson_findings import lesson_findings
from growmos.review.new_code import NewCode, match_new_code
from growmos.review.report import Review
from growmos.review.undone import undone_findings

# Gets verdicts on the pairs and keeps them. Returns what went wrong, a sentence for each failure.
Judge = Callable[[Change, Sequence[Pair]], list[str]]


def _reworded(change: Change, diff: Diff) -> set[str]:
    """The pages and entities that the change rewrites."""
    subjects = {PAGE + path for path in change.files}
    subjects.update(row["id"] for row in diff.entities.changed if "description" in row["before"])
    return subjects


def _judged(change: Change, code: NewCode, judge: Judge | None) -> tuple[list[tuple[Pair, Verdict]], list[Finding]]:
    """The pairs that have a verdict, and with a judge, an error for any that it leaves without one."""
    pairs = list(judgments.pairs(change.store, code))
    verdicts = judgments.verdicts(change.store, pairs)
    failures: list[str] = []
    if judge and not all(verdicts):
        failures = judge(change, [pair for pair, verdict in zip(pairs, verdicts, strict=True) if not verdict])
        verdicts = judgments.verdicts(change.store, pairs)
        if not all(verdicts):
            failures = failures or [f"{verdicts.count(None):,} of {len(pairs):,} pairs have no verdict"]
    judged = [(pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True) if verdict]
    return judged, [Finding("JUDGE_FAILED", "error", failure) for failure in failures]


def _passes(findings: Sequence[Finding], fail_on: str) -> bool:
    if fail_on == "never":
        return True
    failing = ("error", "warning") if fail_on == "warning" else ("error",)
    return not any(finding.severity in failing for finding in findings)


def review(
    store: Store, base: str | None = None, *, fail_on: str = REVIEW_LEVELS[0], judge: Judge | None = None
) -> Review:
    """Hold the working tree's change since its merge base with `base` against what the team knows."""
    if fail_on not in REVIEW_LEVELS:
        raise GrowmosError(f"a review cannot fail on {fail_on!r}", f"choose from {', '.join(REVIEW_LEVELS)}")
    change = Change(store, base)
    before = baseline(change)
    diff = compare(store, snapshot(change.then), change.now.graph, change.base, "working tree")
    handbooks = HandbookReview(change)
    code = match_new_code(store, change, handbooks.rules_at_base())
    judged, unjudged = _judged(change, code, judge)
    related, orphans = knowledge.lessons_for_files(change)
    findings = [
        *lesson_findings(code, judged),
        *unjudged,
        *handbooks.findings(),
        *undone_findings(change),
        *Anchored(change, before, _reworded(change, diff)).findings(),
        *orphans,
        *broken_documents(change, before),
        *knowledge.new_disputes(change, before),
        *knowledge.doubtful_facts(change, before),
        *knowledge.harm_to_the_log(change, before),
        *knowledge.unshown_lesson_changes(change),
    ]
    if fail_on == "broken":
        for finding in findings:
            if finding.code == "LOG_NEWER":  # An unread event may hold the very lesson that the change breaks.
                finding.severity = "error"
            elif finding.severity == "error" and finding.code not in BROKEN:
                finding.severity = "warning"
    findings.sort(key=lambda each: (SEVERITIES.index(each.severity), each.path, each.line))
    return Review(
        ok=_passes(findings, fail_on),
        against=change.against,
        base=change.base,
        files=len(change.files),
        findings=findings,
        lessons=[*related, *related_decisions(change)],
        earlier=before.count(),
        diff=diff,
        folder=git.line(store.root, "rev-parse", "--show-prefix"),
        judged=len(judged),
    )
