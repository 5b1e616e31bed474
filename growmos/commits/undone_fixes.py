"""Finds where a change takes out an earlier fix or revert, and leaves the code as it was before."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from growmos.base import tracking
from growmos.base.cache import Table
from growmos.base.diffs import Hunk
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.commits import messages
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.commits.net_changes import (
    FileChange,
    NetChange,
    file_change,
    is_compared,
    net_change,
    taken_back,
    takes_back,
)
from growmos.commits.reverts import reason_of

_MOST_FILES = 100
_MOST_RENAMES = 3
# A commit that changes more of one file is a rewrite, whatever it calls itself.
_LARGEST_FIX_LINES = 300
_REASON_CHARS = 300


class Fix(msgspec.Struct):
    """What a fix or a revert did to one file."""

    commit: str
    date: str
    # Its subject, and the reason that its body gives.
    reason: str
    # To take back any one of these undoes it.
    parts: list[NetChange]


class UndoneFix(NamedTuple):
    fix: Fix
    # The hunks that undo it, all in one file, with the one that does most first.
    hunks: list[Hunk]

    def message(self) -> str:
        return f"undoes {self.fix.commit[:9]} of {self.fix.date}: {self.fix.reason}"


def undone_fixes(store: Store, base: str, hunks: Sequence[Hunk], most_commits: int) -> list[UndoneFix]:
    """The fixes, among the latest commits up to `base`, that these changes to `base` undo. Each is given once."""
    by_path = _by_path(hunks)
    # Code that moves to another file is not taken out.
    overall = net_change(hunk for own in by_path.values() for hunk in own)
    changes = {}
    for path, own in by_path.items():
        change = file_change(own)
        change = change._replace(whole=change.whole.shared_with(overall))
        is_deleted = not (store.root / path).exists()
        if change.whole.size() and not is_deleted:
            changes[path] = change
    # Files that lose lines come first: the others are mostly new, and have no past.
    paths = sorted(changes, key=lambda path: not changes[path].whole.removed)[:_MOST_FILES]

    found: dict[str, UndoneFix] = {}
    for path, fixes in _fixes(store, base, paths, most_commits).items():
        for fix, undoing in _undone_in_file(by_path[path], changes[path], fixes):
            found.setdefault(fix.commit, UndoneFix(fix, undoing))
    return list(found.values())


def _by_path(hunks: Iterable[Hunk]) -> dict[str, list[Hunk]]:
    by_path = defaultdict(list)
    for hunk in hunks:
        by_path[hunk.path].append(hunk)
    return {path: own for path, own in by_path.items() if is_compared(path)}


def _undone_in_file(hunks: Sequence[Hunk], change: FileChange, fixes: Sequence[Fix]) -> list[UndoneFix]:
    """Where several fixes made the same change, only the newest is given."""
    found = []
    for fix in fixes:
        part = next((each for each in fix.parts if takes_back(change, each)), None)
        if part is None:
            continue
        reversal = change.whole.reversing(part)
        sizes = [each.shared_with(reversal).size() for each in change.hunks]
        order = sorted(range(len(hunks)), key=sizes.__getitem__, reverse=True)
        found.append(UndoneFix(fix, [hunks[index] for index in order if sizes[index]]))
        rest = NetChange(change.whole.removed - reversal.removed, change.whole.added - reversal.added)
        change = change._replace(whole=rest)
    return found


def _fixes(store: Store, base: str, paths: Sequence[str], most_commits: int) -> dict[str, list[Fix]]:
    """The fixes of each file, newest first. Git is asked once for all the files that the cache lacks."""
    if not paths:
        return {}
    with Table(store, f"fixes-{most_commits}", list[Fix]) as table:
        known = {path: table.find(path, base) for path in paths}
        missing = [path for path in paths if known[path] is None]
        if missing:
            with tracking.recording() as reads:
                history = History(store, base)
                pasts = _pasts(history, missing, history.ids(most_commits, merges=False))
                ids = {commit for past in pasts.values() for commit in past}
                commits = {commit.id: commit for commit in history.commits(sorted(ids))}
            for path in missing:
                known[path] = fixes = _fixes_among(pasts[path], commits)
                table.put(path, fixes, reads, base)
    return {path: fixes or [] for path, fixes in known.items()}


def _pasts(
    history: History, paths: Sequence[str], ids: Sequence[str], renames: int = _MOST_RENAMES
) -> dict[str, dict[str, FileChange]]:
    """What each of these commits did to each file, newest first, under the file's earlier names too."""
    pasts: dict[str, dict[str, FileChange]] = {path: {} for path in paths}
    for commit_id, hunks in history.hunks(ids, paths).items():
        for path in pasts.keys() & {hunk.path for hunk in hunks}:
            pasts[path][commit_id] = file_change([hunk for hunk in hunks if hunk.path == path])

    oldest = {path: list(past)[-1] for path, past in pasts.items() if past}
    old_names = {}
    for commit in history.commits(sorted(set(oldest.values())), files=True):
        for file in commit.files:
            if oldest.get(file.path) != commit.id or file.status not in "AR":
                continue
            # The commit only seems to write each of the file's lines.
            del pasts[file.path][commit.id]
            if file.renamed_from:
                old_names[file.path] = file.renamed_from
    if old_names and renames:
        start = min(ids.index(oldest[path]) for path in old_names)
        earlier = _pasts(history, list(old_names.values()), ids[start + 1 :], renames - 1)
        for path, old in old_names.items():
            pasts[path] |= {commit: change for commit, change in earlier[old].items() if commit != oldest[path]}
    return pasts


def _fixes_among(past: dict[str, FileChange], commits: dict[str, Commit]) -> list[Fix]:
    """The commits that say that they are fixes, or that put back code which an earlier one replaced."""
    undone = taken_back(past)
    fixes = []
    for commit_id, change in past.items():
        commit = commits[commit_id]
        reversals = [change.whole.reversing(past[each].whole) for each in undone.get(commit_id, ())]
        parts = []
        if messages.is_revert(commit, reversals):
            parts += reversals
        is_rewrite = len(change.whole.removed) + len(change.whole.added) > _LARGEST_FIX_LINES
        if messages.is_fix(commit) and not is_rewrite:
            replacements = [hunk.shared_with(change.whole) for hunk in change.hunks]
            parts.append(change.whole)
            parts += [each for each in replacements if each.removed and each.added]
        if parts:
            fixes.append(Fix(commit_id, commit.date, _reason(commit), list(dict.fromkeys(parts))))
    return fixes


def _reason(commit: Commit) -> str:
    text, reason = commit.subject, reason_of(commit)
    if reason not in text:
        text = f"{text.rstrip('.')}. {reason}"
    return one_line(masked(text), _REASON_CHARS)
