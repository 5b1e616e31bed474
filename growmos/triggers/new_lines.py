"""Tells the lines that a change writes from those that it only moves or reformats."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from growmos.base.diffs import Hunk, without_formatting

_MOST_LINES_REWRAPPED = 2000
_MOST_PLACES_TRIED = 20


class Line(NamedTuple):
    """An added line."""

    path: str
    number: int
    text: str
    # The other file that it was taken out of, if any. It is new only to a rule that did not cover that file.
    moved_from: str = ""


def _rewrapped_run(old: str, breaks: set[int], added: Sequence[str], first: int) -> tuple[int, int, int] | None:
    """Find added lines, from `first` on, that together equal whole removed lines.

    Returns the index after the last of them, and where the same text starts and ends in `old`.
    """
    start = -1
    for _ in range(_MOST_PLACES_TRIED):
        start = old.find(added[first], start + 1)
        if start < 0:
            break
        if start not in breaks:
            continue
        end, index = start, first
        while index < len(added) and old.startswith(added[index], end):
            end += len(added[index])
            index += 1
            if end in breaks:
                return index, start, end
    return None


def _without_rewrapped(hunk: Hunk) -> tuple[list[str], list[int]]:
    """The hunk's removed lines and the indexes of its added ones, less those that differ only in their breaks."""
    removed = [without_formatting(line) for line in hunk.removed]
    added = [without_formatting(line) for line in hunk.added]
    if not removed or len(removed) + len(added) > _MOST_LINES_REWRAPPED:
        return removed, [index for index, line in enumerate(added) if line]
    old = "".join(removed)
    starts = [0, *accumulate(map(len, removed))]
    breaks = set(starts)
    kept, index = [], 0
    while index < len(added):
        run = _rewrapped_run(old, breaks, added, index) if added[index] else None
        if run:
            index, start, end = run
            old = old[:start] + "\n" * (end - start) + old[end:]  # A removed line accounts for one added line only.
            continue
        if added[index]:
            kept.append(index)
        index += 1
    return [line for line, start in zip(removed, starts, strict=False) if line and old[start] != "\n"], kept


def new_lines(hunks: Sequence[Hunk]) -> list[Line]:
    """The added lines, apart from blank ones and those that the same file had before in another place or layout."""
    removed: dict[str, Counter[str]] = defaultdict(Counter)
    added: list[Line] = []
    for hunk in hunks:
        gone, indexes = _without_rewrapped(hunk)
        for line in gone:
            removed[line][hunk.path] += 1
        added += [Line(hunk.path, hunk.start + index, hunk.added[index]) for index in indexes]

    unmatched = []
    for each in added:
        origins = removed.get(without_formatting(each.text))
        if origins and origins[each.path]:
            origins[each.path] -= 1
        else:
            unmatched.append(each)

    found = []
    for each in unmatched:
        origins = removed.get(without_formatting(each.text), Counter())
        origin = next((path for path, count in origins.items() if count), "")
        if origin:
            origins[origin] -= 1
        found.append(each._replace(moved_from=origin))
    return found


def taken_out(hunks: Sequence[Hunk]) -> list[Hunk]:
    """The lines that a change removes and does not add again anywhere, as hunks that add nothing."""
    added = Counter(without_formatting(line) for hunk in hunks for line in hunk.added)
    removals = []
    for hunk in hunks:
        gone = []
        for line in hunk.removed:
            if added[without_formatting(line)]:
                added[without_formatting(line)] -= 1
            else:
                gone.append(line)
        if gone:
            removals.append(Hunk(hunk.path, hunk.start, gone, []))
    return removals
