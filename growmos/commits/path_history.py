"""What git's history says about a file or folder: the changes that were reverted, and what changes along with it."""

import os
from collections import Counter

import msgspec

from growmos.base.store import Store
from growmos.commits.history import History
from growmos.commits.log import Commit
from growmos.commits.reverts import Revert, standing_reverts

_MOST_COMMITS = 10_000
_MOST_RENAMES = 3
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


class PathHistory(msgspec.Struct):
    # Newest first.
    reverts: list[Revert] = []
    # Most often first.
    companions: list[Companion] = []


def path_history(store: Store, path: str) -> PathHistory:
    """`path` is relative to the root, with forward slashes."""
    path = path.rstrip("/") or "."
    history = History(store)
    recent = [each for each in history.ids(_MOST_COMMITS, merges=False) if each not in history.boundary]
    commits, today = _touching(history, path, recent)
    elsewhere = set(recent).difference(commit.id for commit in commits)
    return PathHistory(standing_reverts(history, commits, elsewhere), _companions(history, path, commits, today))


def _touching(history: History, path: str, ids: list[str]) -> tuple[list[Commit], dict[str, str]]:
    """Those of the commits that changed the path under any name, and today's names of the files that moved with it."""
    commits: list[Commit] = []
    today: dict[str, str] = {}
    for _ in range(_MOST_RENAMES + 1):
        found = history.touching(path, ids)
        added = [each for each in found if any(file.status in "AR" and file.path == path for file in each.files)]
        origins = {file.path: file.renamed_from for each in added[-1:] for file in each.files if file.renamed_from}
        commits += found
        if path not in origins:
            break
        today |= {old: today.get(new, new) for new, old in origins.items()}
        seen = {commit.id for commit in found}
        path, ids = origins[path], [each for each in ids[ids.index(added[-1].id) :] if each not in seen]
    return commits, today


def _companions(history: History, path: str, commits: list[Commit], today: dict[str, str]) -> list[Companion]:
    if path == ".":
        return []
    root, compared = history.root, commits[:_MOST_COMPARED]
    outside = history.files_outside([commit.id for commit in compared])
    changes = []
    for commit in compared:
        files = {name for file in commit.files for name in (file.path, file.renamed_from) if name}
        if len(files) + outside.get(commit.id, 0) <= _SWEEPING:
            changes.append({today.get(file, file) for file in files})
    counts = Counter(file for files in changes for file in files if not f"{file}/".startswith(f"{path}/"))
    return [
        Companion(file, count, len(changes))
        for file, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        if count >= _FEWEST_TOGETHER and count / len(changes) >= _LEAST_SHARE and os.path.lexists(root / file)
    ]
