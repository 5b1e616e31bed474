"""Warns where a change undoes a fix or a revert that its base has."""

from collections.abc import Iterator

from growmos.commits.undone_fixes import undone_fixes
from growmos.review.change import Change
from growmos.review.findings import Finding

MOST_COMMITS = 10_000


def undone_findings(change: Change) -> Iterator[Finding]:
    for undone in undone_fixes(change.store, change.base, change.hunks, MOST_COMMITS):
        spans = [hunk.span() for hunk in undone.hunks]
        finding = Finding("FIX_UNDONE", "warning", undone.message(), undone.hunks[0].path, spans[0][0])
        finding.lines = spans
        finding.settle = {"read it": f"git show {undone.fix.commit[:9]}"}
        yield finding
