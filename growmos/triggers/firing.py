"""Finds the added lines and shell commands on which lessons' patterns fire."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from growmos.triggers import waivers
from growmos.triggers.new_lines import Line
from growmos.triggers.patterns import GivenUp, Pattern, Triggers

_QUOTED_OR_SEPARATOR = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|([;&|\n()]+)""", re.DOTALL)


class Firing(NamedTuple):
    """A line that a lesson forbids."""

    line: Line
    # The reason that a comment on the line gives for it, or "".
    waiver: str


def given_up(lesson_id: str, pattern: Pattern, why: GivenUp) -> str:
    return f"the pattern `{pattern.text[:120]}` of {lesson_id} {why}, and was given up: `growmos records edit` mends it"


class LineSearch:
    """Searches one change's new lines for the patterns of many lessons."""

    def __init__(self, lines: Sequence[Line], warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._by_file: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            self._by_file[line.path].append(line)
        self._folded = {path: "\n".join(line.text for line in its).casefold() for path, its in self._by_file.items()}
        self._all_folded = "\n".join(self._folded.values())

    def _holding(self, pattern: Pattern, path: str) -> list[Line]:
        """The file's lines that hold one of the pattern's rarest literals."""
        lines, folded = self._by_file[path], self._folded[path]
        if not pattern.literals:
            return lines
        indexes = set()
        for literal in pattern.literals[0]:
            index = start = 0
            while (found := folded.find(literal, start)) >= 0:
                index += folded.count("\n", start, found)
                indexes.add(index)
                start = found + 1
        return [lines[index] for index in sorted(indexes)]

    def matching(self, lesson_id: str, pattern: Pattern, triggers: Triggers) -> Iterator[Line]:
        """The lines in the lesson's scope that match one of its patterns."""
        if not pattern.may_match(self._all_folded):
            return
        lines: list[Line] = []
        for path, folded in self._folded.items():
            if pattern.may_match(folded) and triggers.covers(path):
                lines += self._holding(pattern, path)
        lines = [line for line in lines if not (line.moved_from and triggers.covers(line.moved_from))]
        if not lines:
            return
        try:
            for index in pattern.search([line.text for line in lines]):
                yield lines[index]
        except GivenUp as why:
            self._warn(given_up(lesson_id, pattern, why))

    def forbidden(self, lesson_id: str, triggers: Triggers) -> list[Firing]:
        """Every line that the lesson forbids, waived or not."""
        lines = {line for pattern in triggers.forbid for line in self.matching(lesson_id, pattern, triggers)}
        return [Firing(line, waivers.reason_in(line.text, lesson_id)) for line in sorted(lines)]

    def waived(self, lesson_id: str) -> list[Line]:
        """Every line with a comment that waives the lesson."""
        if lesson_id.casefold() not in self._all_folded:
            return []
        lines = (line for its in self._by_file.values() for line in its if not line.moved_from)
        return [line for line in lines if waivers.reason_in(line.text, lesson_id)]

    def applying(self, lesson_id: str, triggers: Triggers) -> list[Line]:
        """Every line of the kind of code that the lesson is about."""
        lines = {line for pattern in triggers.when for line in self.matching(lesson_id, pattern, triggers)}
        return sorted(lines)


def _simple_commands(script: str) -> list[str]:
    """The commands of a shell script, split at the separators that are not quoted."""
    commands, start = [], 0
    for found in _QUOTED_OR_SEPARATOR.finditer(script):
        if found[1]:
            commands.append(script[start : found.start()])
            start = found.end()
    commands.append(script[start:])
    return [command.strip() for command in commands if command.strip()]


class CommandSearch:
    """Searches one shell command for the `forbid_command` patterns of many lessons."""

    def __init__(self, script: str, warn: Callable[[str], None]) -> None:
        self._warn = warn
        script = script.replace("\r\n", "\n").replace("\\\n", " ")
        # A lesson's own pattern stands in the command that records or edits it.
        for command in _simple_commands(script):
            if re.match(r"growmos\s+records?\s", command):
                script = script.replace(command, "")
        # Each whole line is searched, and each command in it, so that `^` also matches after `cd x &&`.
        self._parts = [(part, line) for line in script.split("\n") for part in {line, *_simple_commands(line)}]
        self._folded = script.casefold()

    def is_forbidden(self, lesson_id: str, patterns: Sequence[Pattern]) -> bool:
        """Whether a pattern matches a line that has no waiver."""
        for pattern in patterns:
            if not pattern.may_match(self._folded):
                continue
            try:
                for index in pattern.search([part for part, _ in self._parts]):
                    if not waivers.reason_in(self._parts[index][1], lesson_id):
                        return True
            except GivenUp as why:
                self._warn(given_up(lesson_id, pattern, why))
        return False
