"""Finds the lines that an agent wrote in one turn, by whatever means."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from zlib import crc32

from growmos.base import diffs, git
from growmos.base.store import Store
from growmos.delivery.told import Turn
from growmos.triggers.new_lines import Line, new_lines

_MOST_UNTRACKED_READ = 200


def line_hash(path: str, text: str) -> int:
    """Hash a line with its path, ignoring formatting."""
    return crc32(f"{path}\n{diffs.without_formatting(text)}".encode(errors="replace"))


def _added(hunks: Sequence[diffs.Hunk]) -> list[int]:
    return [line_hash(hunk.path, text) for hunk in hunks for text in hunk.added]


def _hunk_hash(hunk: diffs.Hunk) -> int:
    return line_hash(hunk.path, "\n".join([*hunk.removed, "", *hunk.added]))


def _saved_at(store: Store, path: str) -> float:
    try:
        return os.lstat(store.root / path).st_mtime
    except OSError:
        return 0


def begin(store: Store) -> Turn:
    """Note what is uncommitted now, so that none of it is taken for the agent's work."""
    started = int(time.time())
    commit = git.find_commit(store.root, "HEAD")
    untracked = sorted(diffs.new_files(store.root, commit), key=lambda path: -_saved_at(store, path))
    hunks = diffs.since(store.root, commit, untracked[:_MOST_UNTRACKED_READ])
    unread = untracked[_MOST_UNTRACKED_READ:]
    return Turn(commit, started, _added(hunks), unread, earlier_hunks=set(map(_hunk_hash, hunks)))


def _head_has_moved(store: Store, turn: Turn) -> bool:
    return bool(turn.commit) and git.find_commit(store.root, "HEAD") != turn.commit


def _own_hunks(store: Store, turn: Turn) -> list[diffs.Hunk]:
    """The changes that are uncommitted or in the user's new commits. A pull or a switch of branch brings others."""
    email = git.line(store.root, "var", "GIT_AUTHOR_IDENT").partition("<")[2].partition(">")[0]
    options = "--no-merges", "--fixed-strings", f"--author=<{email}>", f"--max-age={turn.started}"
    commits = git.line(store.root, "rev-list", *options, f"{turn.commit}..HEAD", "--").split()
    committed = [hunk for hunks in diffs.of_commits(store.root, commits).values() for hunk in hunks]
    return [*committed, *diffs.since(store.root, "HEAD", _untracked(store, turn))]


def change(store: Store, turn: Turn) -> list[diffs.Hunk]:
    """What differs from the commit at which the turn began."""
    return diffs.since(store.root, turn.commit, _untracked(store, turn))


def _untracked(store: Store, turn: Turn) -> list[str]:
    return sorted(set(diffs.new_files(store.root, turn.commit)).difference(turn.unread_files))


def lines_written(store: Store, turn: Turn, hunks: Sequence[diffs.Hunk]) -> list[Line]:
    """The new lines of `change` that the agent wrote in this turn."""
    earlier = Counter(turn.earlier_lines)
    lines = []
    for line in new_lines(hunks):
        key = line_hash(line.path, line.text)
        if earlier[key]:
            earlier[key] -= 1
        else:
            lines.append(line)
    if lines and _head_has_moved(store, turn):
        own = set(_added(_own_hunks(store, turn)))
        lines = [line for line in lines if line_hash(line.path, line.text) in own]
    return lines


def _changed_lines(hunk: diffs.Hunk) -> set[int]:
    return {line_hash(hunk.path, text) for text in (*hunk.removed, *hunk.added) if text.strip()}


def hunks_written(store: Store, turn: Turn, hunks: Sequence[diffs.Hunk]) -> list[diffs.Hunk]:
    """The hunks of `change` that the agent made or altered in this turn, also those that only remove lines."""
    written = [hunk for hunk in hunks if _hunk_hash(hunk) not in turn.earlier_hunks]
    if written and _head_has_moved(store, turn):
        own = {line for hunk in _own_hunks(store, turn) for line in _changed_lines(hunk)}
        written = [hunk for hunk in written if _changed_lines(hunk) <= own]
    return written
