"""The files that differ from HEAD, and where those that were renamed have gone."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from growmos.base import git
from growmos.base.store import FOLDER

_LARGEST_MATCHED = 5_000_000


class Uncommitted(NamedTuple):
    # The files of HEAD that were edited or deleted. One that was renamed and edited is here by its new path.
    changed: set[str]
    # The new path of each file that was renamed.
    renamed: dict[str, str]


def uncommitted(root: Path) -> Uncommitted:
    options = "-z", "--name-status", "--find-renames", "--relative", "HEAD", "--", ".", f":!{FOLDER}"
    fields = iter(git.paths(root, "diff", *options) or ())
    changed, deleted, renamed = set(), [], {}
    for status in fields:
        path = next(fields)
        if status.startswith("R"):
            renamed[path] = next(fields)
            path = renamed[path]
        if status not in ("R100", "A"):
            changed.add(path)
        if status == "D" and path.isprintable():
            deleted.append(path)
    return Uncommitted(changed, _moved_by_hand(root, deleted) | renamed)


def _untracked_by_size(root: Path) -> dict[int, list[str]]:
    by_size = defaultdict(list)
    for path in git.paths(root, "ls-files", "-z", "--others", "--exclude-standard") or ():
        if os.access(root / path, os.R_OK) and path.isprintable() and not path.startswith(FOLDER):
            by_size[os.path.getsize(root / path)].append(path)
    return by_size


def _moved_by_hand(root: Path, deleted: list[str]) -> dict[str, str]:
    """Git sees no rename to a file that it does not track yet. One copy of the same bytes is taken for it."""
    by_size = _untracked_by_size(root) if deleted else {}
    if not by_size:
        return {}
    moved = {}
    contents = git.blobs(root, [f"HEAD:./{path}" for path in deleted])
    for path, content in zip(deleted, contents, strict=True):
        if not content or len(content) > _LARGEST_MATCHED:
            continue
        same_size = by_size.get(len(content), [])
        copies = [each for each in same_size if (root / each).is_file() and (root / each).read_bytes() == content]
        if len(copies) == 1:
            moved[path] = copies[0]
    return moved
