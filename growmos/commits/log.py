"""Reads `git log`, with the same result whatever the user's git settings are. Readers go through `history`."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from growmos.base import git
from growmos.base.secrets import masked

_LOG = (
    *("-c", "log.follow=false", "-c", "grep.patternType=basic", "log"),
    *("--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8", "--root", "--relative"),
)
# Only NUL can be in neither a message nor a path. The empty field in front tells a commit from a file's status.
_FIELDS = ("", "%H", "%P", "%cs", "%as", "%an", "%s", "%b")


class Change(msgspec.Struct, frozen=True):
    # Git's letter: A added, M modified, D deleted, R renamed, T changed in type.
    status: str
    path: str
    renamed_from: str | None = None


class Commit(msgspec.Struct, frozen=True):
    id: str
    # A shallow clone's first commit has none, and seems to add every file.
    parents: tuple[str, ...]
    # The day it was committed.
    date: str
    # The day it was written, which a rebase keeps.
    authored: str
    author: str
    subject: str
    body: str
    files: tuple[Change, ...] = ()

    def paths(self) -> set[str]:
        """The files that it changed, with both names of one that it renamed."""
        paths = {change.path for change in self.files}
        paths.update(change.renamed_from for change in self.files if change.renamed_from)
        return paths


def log(
    root: Path, *arguments: str, files: bool = False, renames: bool = False, ids: Iterable[str] | None = None
) -> list[Commit]:
    """The commits that `git log ARGUMENTS` lists, or those of `ids` that exist, in that order. Empty if git fails.

    `files` lists the changes under `root`, relative to it. Without `renames`, a rename is a deletion and an addition.
    """
    options = ["-z", f"--format={'%x00'.join(_FIELDS)}", "--find-renames" if renames else "--no-renames"]
    if files:
        options.append("--name-status")
    wanted = "".join(f"{each}\n" for each in ids or ())
    if ids is not None:
        if not wanted:  # Git would list HEAD.
            return []
        options += ["--no-walk=unsorted", "--ignore-missing", "--stdin"]
    fields = (git.run(root, *_LOG, *options, *arguments, stdin=wanted.encode()) or b"").split(b"\0")
    commits, position = [], 0
    while position + len(_FIELDS) < len(fields):
        header = fields[position + 1 : position + len(_FIELDS)]
        full_id, parents, date, authored, author, subject, body = (each.decode(errors="replace") for each in header)
        changes, position = _changes(fields, position + len(_FIELDS))
        subject, body = masked(subject), masked(body.strip())
        commits.append(Commit(full_id, tuple(parents.split()), date, authored, author, subject, body, changes))
    return commits


def _changes(fields: list[bytes], position: int) -> tuple[tuple[Change, ...], int]:
    changes = []
    while status := fields[position].lstrip()[:1].decode():
        origin = os.fsdecode(fields[position + 1]) if status in "RC" else None
        position += 3 if origin else 2
        changes.append(Change(status, os.fsdecode(fields[position - 1]), origin))
    return tuple(changes), position
