"""The pairs of lesson and hunk that no pattern decides, and the verdicts on them.

Verdicts are kept in the cache and never in the log, where the change under review could bring its own.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from growmos.base import diffs, git
from growmos.base.secrets import masked_line
from growmos.base.store import FOLDER, Store
from growmos.base.text import squeezed
from growmos.formats.blocks import text_hash
from growmos.lessons.passages import Lesson
from growmos.review.new_code import NewCode
from growmos.triggers import waivers
from growmos.triggers.new_lines import Line

# A hunk runs from a matched line over the added lines around it, up to this many to each side.
_REACH = 40
_CONTEXT = 8
_LINE_CHARS = 1000
_VERDICTS = "judgments"


class Verdict(msgspec.Struct):
    verdict: Literal["breaks", "obeys", "unrelated"]
    # For "breaks": the added line that does, as `as_shown` gives it.
    line: str = ""
    reason: str = ""


class Pair(NamedTuple):
    """A lesson, and a stretch of one file's change that it may bear on."""

    lesson: Lesson
    # The new lines of the stretch.
    lines: list[Line]
    # The stretch as a diff, without line numbers, so that an edit elsewhere leaves it the same.
    hunk: str

    def key(self) -> str:
        return text_hash("\0".join([self.lesson.id, self.lesson.text, self.lines[0].path, self.hunk]), 12)


def as_shown(text: str) -> str:
    """A line as a judge sees it, in the form in which its quote is compared."""
    return squeezed(masked_line(text)[:_LINE_CHARS])


class _FileChange:
    """One file as it is now, with what the change did to it."""

    def __init__(self, store: Store, hunks: Sequence[diffs.Hunk], new: Sequence[Line]) -> None:
        self.text = diffs.lines_of(diffs.text_of(store.root, new[0].path))
        self.new = {line.number: line for line in new}
        self.added = {hunk.start + index: text for hunk in hunks for index, text in enumerate(hunk.added)}
        # Where a hunk adds nothing, git gives the number of the line before the gap.
        self.removed_before = {hunk.start if hunk.added else hunk.start + 1: hunk.removed for hunk in hunks}

    def stretch_around(self, number: int) -> range:
        first = last = number
        while number - first < _REACH and any(first - gap in self.added for gap in range(1, _CONTEXT)):
            first -= 1
        while last - number < _REACH and any(last + gap in self.added for gap in range(1, _CONTEXT)):
            last += 1
        return range(first, last + 1)

    def diff_of(self, stretch: range, judged: Container[int]) -> str:
        """The stretch with its context. Only the lines that are to be `judged` are marked as added."""
        lines = []
        for number in range(max(stretch.start - _CONTEXT, 1), stretch.stop + _CONTEXT):
            lines += [f"-{text}" for text in self.removed_before.get(number, [])[:_REACH]]
            if number in judged:
                lines.append(f"+{self.added[number]}")
            elif number in self.added:
                lines.append(f" {self.added[number]}")
            elif number <= len(self.text):
                lines.append(f" {self.text[number - 1]}")
        return "\n".join(masked_line(line)[: _LINE_CHARS + 1] for line in lines)


def pairs(store: Store, code: NewCode) -> Iterator[Pair]:
    """A pair for each stretch of new code that a lesson bears on, unless it is already found to break that lesson."""
    hunks, new = defaultdict(list), defaultdict(list)
    for hunk in code.hunks:
        hunks[hunk.path].append(hunk)
    for line in code.lines:
        new[line.path].append(line)
    files: dict[str, _FileChange] = {}
    seen: set[tuple[str, str, int]] = set()
    for match in (*code.matches, *code.matches_at_base):
        if match.by in ("forbid", "waiver") or "disputed" in match.lesson.marks:
            continue
        for line in match.lines:
            if (match.lesson.id, line.path, line.number) in seen:
                continue
            if line.path not in files:
                files[line.path] = _FileChange(store, hunks[line.path], new[line.path])
            file = files[line.path]
            stretch = file.stretch_around(line.number)
            seen.update((match.lesson.id, line.path, number) for number in stretch)
            lines = [file.new[number] for number in stretch if number in file.new]
            lines = [each for each in lines if not waivers.reason_in(each.text, match.lesson.id)]
            if lines:
                yield Pair(match.lesson, lines, file.diff_of(stretch, {each.number for each in lines}))


def keep_verdict(store: Store, key: str, verdict: Verdict) -> bool:
    """False where the cache cannot be written."""
    return store.keep(f"{_VERDICTS}/{key}.json", verdict)


def verdicts(store: Store, asked: Sequence[Pair]) -> list[Verdict | None]:
    """The verdict on each pair, where there is one. Any that came with a commit count for nothing."""
    found = [store.recall(f"{_VERDICTS}/{pair.key()}.json", Verdict) for pair in asked]
    if any(found) and git.paths(store.root, "ls-files", "-z", "--", f":(icase){FOLDER}/cache"):
        store.warn(f"verdicts are ignored while git tracks {FOLDER}/cache: run `git rm -r --cached {FOLDER}/cache`")
        return [None] * len(asked)
    return found
