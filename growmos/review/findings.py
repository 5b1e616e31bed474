"""What a review can find."""

from typing import Literal

import msgspec

from growmos.base.text import one_line, quoted_verbatim

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
# The errors that fail a review with `--fail-on broken`. That also makes an error of LOG_NEWER.
BROKEN = frozenset({"LESSON_BROKEN", "RULES_MISSING", "JUDGE_FAILED", "DISPUTED", "LOG_DAMAGED", "LOG_EVENT_LOST"})

_MOST_SPANS_SHOWN = 5
_TEXT_CHARS = 1000


class Finding(msgspec.Struct):
    """One thing that a change causes, with its place and the ways to settle it."""

    code: str
    severity: Severity
    message: str
    path: str = ""
    line: int = 0
    # The lesson, entity or page that it is about, and what that says.
    id: str = ""
    text: str = ""
    # The first and last line of each stretch that it concerns.
    lines: list[tuple[int, int]] = []
    # What each command would say, and the command.
    settle: dict[str, str] = {}
    # The same as `id`, where that is a lesson's.
    lesson: str | None = None

    def place(self) -> str:
        """The path with its lines, as in `a.py:3-5,9`."""
        if not self.line:
            return self.path
        spans = [str(first) if first == last else f"{first}-{last}" for first, last in self.lines[:_MOST_SPANS_SHOWN]]
        return f"{self.path}:{','.join(spans) or self.line}"

    def short_text(self) -> str:
        return one_line(self.text, _TEXT_CHARS)

    def details(self) -> list[str]:
        """The lines below the message: what is known, and how to settle the finding."""
        lines = [f"{when}: {command}" for when, command in self.settle.items()]
        if self.text:
            lines.insert(0, f"{quoted_verbatim(self.short_text())}  [{self.id}]")
        return [one_line(line) for line in lines]

    def told(self) -> str:
        """The message with its details."""
        return "\n".join([one_line(self.message), *self.details()])


_CONFIRM = "Confirm, rewrite or retire what rests on the code, with the command in the finding."
_MEND_PAGE = "Correct the document."
# For each code, what it means and what to do.
MEANINGS = {
    "LESSON_BROKEN": ("An added line breaks a lesson", "Rewrite the line, or waive the lesson in a comment on it."),
    "LESSON_WAIVED": ("A comment waives a lesson for a line", "Check that the reason is a good one."),
    "LESSON_APPLIES": ("A lesson bears on added lines", "Check that the lines follow the lesson."),
    "LESSON_FILE_GONE": ("A file that a lesson names is deleted", "Give the lesson other files, or retire it."),
    "LESSON_CHANGE_UNSHOWN": ("A change to lessons has no true note in the diff", "Read it with `growmos diff`."),
    "CHECK_WEAKENED": ("A lesson's check is weakened, rescoped or retired", "Check that the team wants that."),
    "RULES_MISSING": ("A handbook cannot be read, so its rules were not checked", "Run `growmos repos fetch`."),
    "CHECK_GIVEN_UP": ("A lesson's pattern is invalid or ran too long", "Mend it with `growmos records edit`."),
    "JUDGE_FAILED": ("The judge gave no verdict on part of the change", "Mend the cause, and review again."),
    "FIX_UNDONE": ("The change puts back code that a fix took out", "Read that commit, and keep what it fixed."),
    "ANCHOR_CHANGED": ("Code that knowledge rests on has changed", _CONFIRM),
    "ANCHOR_GONE": ("Code that knowledge rests on is gone", _CONFIRM),
    "ANCHOR_AMBIGUOUS": ("Code that knowledge rests on may now be in several places", _CONFIRM),
    "ANCHOR_MOVED": ("Code that knowledge rests on has moved", "Run `growmos drift --fix`."),
    "DISPUTED": ("The change brings in knowledge that other knowledge opposes", "Retire or reword one of the two."),
    "UNVERIFIED": ("A fact's document holds no quote for it", "Run `growmos next`."),
    "STALE_FACTS": ("Text that facts were read from has changed", "Run `growmos next`."),
    "LOG_DAMAGED": ("An event file was altered", "Restore the file from git."),
    "LOG_EVENT_LOST": ("Events were removed from the log", "Restore them, and take them back with `growmos undo`."),
    "LOG_NEWER": ("The log has events of a newer format, which were not read", "Upgrade growmos."),
    "LOG_REVERTED": ("A git revert removed events", "Check that the team wants that."),
    "MISSING_PATH": ("A document names a path that is gone", _MEND_PAGE),
    "BROKEN_LINK": ("A link leads nowhere", _MEND_PAGE),
    "BROKEN_FRAGMENT": ("A link leads to a heading that is not there", _MEND_PAGE),
    "DEAD_COMMAND": ("A document names a script or target that is gone", _MEND_PAGE),
    "DEPENDENCY_MISSING": ("A document names a package that no manifest has", _MEND_PAGE),
    "VERSION_MISMATCH": ("A document gives another version than the manifest", _MEND_PAGE),
    "INDEX_MISSING_ENTRY": ("The wiki's router misses a page", _MEND_PAGE),
    "INDEX_ORPHAN_ENTRY": ("The wiki's router links a page that is not there", _MEND_PAGE),
    "CROSS_FILE_CONFLICT": ("Two instruction files disagree", "Correct one of them."),
    "TOOL_CONFIG_DRIFT": ("Two copies of an instruction file differ", "Make the same change in both."),
}
