"""Compares changes to a file by their lines, to see whether one takes another back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from growmos.base.diffs import Hunk, without_formatting
from growmos.languages.roles import lesser_role, unwanted_by_name

_COMMENT = re.compile(r"\s*(?://|/\*|<!--|(?:#+|\*|--)(?:\s|$))")
_WORD = re.compile(r"\w+")
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc")
# Lines are weighed by their length, so `else` and `end` count for little. Less than this matches by chance.
_FEWEST_CHARACTERS = 12
_MOST = 0.5
# Removing a change's lines is weaker evidence than putting the old ones back, so more of them must go.
_NEARLY_ALL = 0.8


class NetChange(NamedTuple):
    """The lines of code that a change removes and adds. Layout, comments and lines that only move are left out."""

    removed: frozenset[str]
    added: frozenset[str]

    def size(self) -> int:
        return _size(self.removed) + _size(self.added)

    def reversing(self, earlier: "NetChange") -> "NetChange":
        """The part of this change that is the opposite of an earlier one."""
        return NetChange(self.removed & earlier.added, self.added & earlier.removed)

    def shared_with(self, other: "NetChange") -> "NetChange":
        return NetChange(self.removed & other.removed, self.added & other.added)


class FileChange(NamedTuple):
    """A change to one file, as a whole and hunk by hunk."""

    whole: NetChange
    hunks: list[NetChange]


def is_compared(path: str) -> bool:
    """Whether a file is code or settings, and not a test, a document, data or a tool's output."""
    return not (path.endswith(_PROSE) or unwanted_by_name(path) or lesser_role(path))


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))


def _code(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if _WORD.search(line) and not _COMMENT.match(line):
            yield without_formatting(line)


def net_change(hunks: Iterable[Hunk]) -> NetChange:
    removed: Counter[str] = Counter()
    added: Counter[str] = Counter()
    for hunk in hunks:
        removed.update(_code(hunk.removed))
        added.update(_code(hunk.added))
    return NetChange(frozenset(removed - added), frozenset(added - removed))


def file_change(hunks: Sequence[Hunk]) -> FileChange:
    return FileChange(net_change(hunks), [net_change([hunk]) for hunk in hunks])


def _words(lines: Iterable[str]) -> set[str]:
    return {word for line in lines for word in _WORD.findall(line)}


def _restores_words(change: FileChange, earlier: NetChange) -> bool:
    """Whether the lines that replace an earlier change have all the words that it took out, and none that it brought.

    Old code seldom comes back letter for letter, once its line has been edited for other reasons.
    """
    before, after = _words(earlier.removed), _words(earlier.added)
    taken_out, brought = before - after, after - before
    if not taken_out or not brought:
        return False
    written = _words(line for hunk in change.hunks if hunk.removed & earlier.added for line in hunk.added)
    return taken_out <= written and brought.isdisjoint(written)


def _writes_again(change: FileChange, deleted: frozenset[str]) -> bool:
    """Whether the hunks that bring back some deleted lines have nearly all of their words, and not many others."""
    written = _words(line for hunk in change.hunks if hunk.added & deleted for line in hunk.added)
    words = _words(deleted)
    common = len(words & written)
    return common >= _NEARLY_ALL * len(words) and common >= _MOST * len(written)


def takes_back(change: FileChange, earlier: NetChange) -> bool:
    """Whether a change removes what an earlier one added, and leaves the code as it was before that.

    To rewrite the earlier change's lines, or to delete them along with the code around them, is not to take it back.
    """
    reversal = change.whole.reversing(earlier)
    if reversal.size() < _FEWEST_CHARACTERS:
        return False
    removes_most = _size(reversal.removed) >= _MOST * _size(earlier.added)
    restores_most = _size(reversal.added) >= _MOST * _size(earlier.removed)
    if reversal.removed and reversal.added and removes_most and restores_most:
        return True
    if reversal.removed and removes_most and _restores_words(change, earlier):
        return True
    if not earlier.added and _writes_again(change, earlier.removed):
        return True
    if reversal.size() < _NEARLY_ALL * earlier.size():
        return False
    around = sum(hunk.size() for hunk in change.hunks if hunk.shared_with(reversal).size())
    return reversal.size() >= _NEARLY_ALL * around


def taken_back(changes: dict[str, FileChange]) -> dict[str, list[str]]:
    """For each commit of one file that takes others back, their ids. `changes` is by commit, newest first."""
    last_added: dict[str, str] = {}
    last_removed: dict[str, str] = {}
    found = {}
    for commit, change in reversed(changes.items()):
        candidates = {last_added[line] for line in change.whole.removed if line in last_added}
        candidates.update(last_removed[line] for line in change.whole.added if line in last_removed)
        undone = [each for each in sorted(candidates) if takes_back(change, changes[each].whole)]
        if undone:
            found[commit] = undone
        last_added.update(dict.fromkeys(change.whole.added, commit))
        last_removed.update(dict.fromkeys(change.whole.removed, commit))
    return found
