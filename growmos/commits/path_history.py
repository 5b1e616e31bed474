"""What git's history says about a file or folder: the changes that were reverted, and what changes along with it."""

import os
from collections import Counter
from pathlib import Path

import msgspec

from growmos.base import git
from growmos.commits.log import Commit, log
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


def path_history(root: Path, path: str) -> PathHistory:
    """`path` is relative to `root`, with forward slashes."""
    path = path.rstrip("/") or "."
    # A shallow clone's first commit seems to add every file.
    is_shallow = git.line(root, "rev-parse", "--is-shallow-repository") == "true"
    bounds = f"-{_MOST_COMMITS}", "--no-merges", f"--min-parents={int(is_shallow)}"
    recent = git.line(root, "rev-list", *bounds, "HEAD", "--").split()
    commits, today = _touching(root, path, recent)
    elsewhere = set(recent).difference(commit.id for commit in commits)
    return PathHistory(standing_reverts(root, commits, elsewhere), _companions(root, path, commits, today))


def _touching(root: Path, path: str, ids: list[str]) -> tuple[list[Commit], dict[str, str]]:
    """Those of the commits that changed the path under any name, and today's names of the files that moved with it."""
    commits: list[Commit] = []
    today: dict[str, str] = {}
    for _ in range(_MOST_RENAMES + 1):
        found = log(root, "--", f":(literal){path}", ids=ids, files=True)
        added = [each.id for each in found if any(file.status == "A" and file.path == path for file in each.files)]
        arrival = log(root, ids=added[-1:], files=True, renames=True)
        origins = {file.path: file.renamed_from for each in arrival for file in each.files if file.renamed_from}
        commits += found
        if path not in origins:
            break
        today |= {old: today.get(new, new) for new, old in origins.items()}
        seen = {commit.id for commit in found}
        path, ids = origins[path], [each for each in ids[ids.index(added[-1]) :] if each not in seen]
    return commits, today


def _companions(root: Path, path: str, commits: list[Commit], today: dict[str, str]) -> list[Companion]:
    if path == ".":
        return []
    # Files outside the root count towards a commit's size too.
    whole = log(root, "--no-relative", ids=[commit.id for commit in commits[:_MOST_COMPARED]], files=True)
    prefix = git.line(root, "rev-parse", "--show-prefix")
    changes = []
    for commit in whole:
        if len(commit.files) <= _SWEEPING:
            files = (file.path.removeprefix(prefix) for file in commit.files if file.path.startswith(prefix))
            changes.append({today.get(file, file) for file in files})
    counts = Counter(file for files in changes for file in files if not f"{file}/".startswith(f"{path}/"))
    return [
        Companion(file, count, len(changes))
        for file, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        if count >= _FEWEST_TOGETHER and count / len(changes) >= _LEAST_SHARE and os.path.lexists(root / file)
    ]
