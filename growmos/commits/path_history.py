"""A file's or folder's past: what was taken back, its security fixes, its latest changes, and what changes with it."""

import os
from collections import Counter
from collections.abc import Sequence

import msgspec

from growmos.base.cache import Table
from growmos.base.store import Store
from growmos.commits import messages, net_changes
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.commits.reverts import Revert, reason_of, standing_reverts

_MOST_COMMITS = 10_000
_MOST_RENAMES = 3
_MOST_DIFFS = 1000
_LATEST = 3
_MOST_COMPARED = 200
# A commit of more files is a reformatting or a mass rename, and shows no tie between any two.
_SWEEPING = 30
_FEWEST_TOGETHER = 3
_LEAST_SHARE = 0.4


class Companion(msgspec.Struct):
    """A file that changed in `together` of the path's `out_of` commits."""

    path: str
    together: int
    out_of: int


class Summary(msgspec.Struct):
    """A commit, with the reason that it gives."""

    commit: str
    date: str
    subject: str
    reason: str


class PathHistory(msgspec.Struct):
    """Commits are newest first, and companions most frequent first."""

    reverts: list[Revert] = []
    # Commits that speak of restoring or of a regression, where nothing shows which change they take back.
    regressions: list[Summary] = []
    security_fixes: list[Summary] = []
    latest: list[Summary] = []
    companions: list[Companion] = []


def path_history(store: Store, path: str) -> PathHistory:
    """`path` is relative to the root, with forward slashes."""
    path = path.rstrip("/") or "."
    with Table(store, "path-histories", PathHistory) as table:
        found = table.get(path, lambda: _read(History(store), path))
    found.companions = [each for each in found.companions if os.path.lexists(store.root / each.path)]
    return found


def _read(history: History, path: str) -> PathHistory:
    recent = [each for each in history.ids(_MOST_COMMITS, merges=False) if each not in history.boundary]
    commits, names_today = _touching(history, path, recent)
    elsewhere = set(recent).difference(commit.id for commit in commits)
    names = [path, *(old for old, new in names_today.items() if new == path)]
    reverts = standing_reverts(history, commits, elsewhere, _taken_back(history, names, commits))
    return PathHistory(
        reverts=reverts,
        regressions=[_summary(each) for each in commits if messages.tells_of_a_regression(each)],
        security_fixes=[_summary(each) for each in commits if messages.is_security_fix(each)],
        latest=[_summary(each) for each in commits[:_LATEST]],
        companions=_companions(history, path, commits, names_today),
    )


def _summary(commit: Commit) -> Summary:
    return Summary(commit.id, commit.date, commit.subject, reason_of(commit))


def _touching(history: History, path: str, ids: list[str]) -> tuple[list[Commit], dict[str, str]]:
    """Those of the commits that changed the path under any name, and today's names of the files that moved with it."""
    commits: list[Commit] = []
    names_today: dict[str, str] = {}
    for _ in range(_MOST_RENAMES + 1):
        found = history.touching(path, ids)
        commits += found
        adding = [commit for commit in found if _adds(commit, path)]
        if not adding:
            break
        first = adding[-1]
        old_names = {file.path: file.renamed_from for file in first.files if file.renamed_from}
        if path not in old_names:
            break
        names_today |= {old: names_today.get(new, new) for new, old in old_names.items()}
        seen = {commit.id for commit in found}
        ids = [each for each in ids[ids.index(first.id) :] if each not in seen]
        path = old_names[path]
    return commits, names_today


def _adds(commit: Commit, path: str) -> bool:
    return any(file.status in "AR" and file.path == path for file in commit.files)


def _taken_back(history: History, names: Sequence[str], commits: Sequence[Commit]) -> dict[str, list[str]]:
    """For each commit that is a revert by its lines, the commits that it takes back. `names` are one file's."""
    if not net_changes.is_compared(names[0]):
        return {}
    edits = {}
    for commit in commits[:_MOST_DIFFS]:
        if any(file.status == "M" and file.path in names for file in commit.files):
            edits[commit.id] = commit
    if not edits:
        return {}
    changes = {commit: net_changes.file_change(hunks) for commit, hunks in history.hunks(list(edits), names).items()}
    found = {}
    for commit_id, earlier in net_changes.taken_back(changes).items():
        reversals = [changes[commit_id].whole.reversing(changes[each].whole) for each in earlier]
        if messages.is_revert(edits[commit_id], reversals):
            found[commit_id] = earlier
    return found


def _companions(history: History, path: str, commits: list[Commit], names_today: dict[str, str]) -> list[Companion]:
    if path == ".":
        return []
    compared = commits[:_MOST_COMPARED]
    outside = history.files_outside([commit.id for commit in compared])
    counts: Counter[str] = Counter()
    total = 0
    for commit in compared:
        files = commit.paths()
        if len(files) + outside.get(commit.id, 0) <= _SWEEPING:
            counts.update({names_today.get(file, file) for file in files})
            total += 1
    found = []
    for file, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        is_inside = f"{file}/".startswith(f"{path}/")
        if not is_inside and count >= _FEWEST_TOGETHER and count / total >= _LEAST_SHARE:
            found.append(Companion(file, count, total))
    return found
