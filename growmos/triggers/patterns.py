"""A lesson's triggers, ready to be searched for."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from growmos.base import globs
from growmos.base.errors import GrowmosError

# The time that one pattern gets for one search, and what each line adds to that.
_SECONDS = 0.1
_SECONDS_PER_LINE = 0.0001
_SECONDS_BETWEEN_READINGS = 0.005


class GivenUp(Exception):
    """A pattern ran too long or is invalid. The message says which."""


class Pattern(msgspec.Struct, array_like=True, gc=False):
    """A regular expression, with the literals without which it cannot match."""

    text: str
    literals: list[list[str]]

    def may_match(self, folded: str) -> bool:
        """A quick test on text that has been through `casefold`. False is certain."""
        return all(any(map(folded.__contains__, clause)) for clause in self.literals)

    def search(self, lines: Sequence[str]) -> Iterator[int]:
        """The index of each line that matches. Raises `GivenUp`."""
        compiled = _compile(self.text)
        # The limit is on processor time, so that a busy machine gives nothing up. That clock is slow to read.
        seconds_left = _SECONDS + _SECONDS_PER_LINE * len(lines)
        deadline, next_reading = time.thread_time() + seconds_left, 0.0
        for index, line in enumerate(lines):
            if time.perf_counter() > next_reading:
                seconds_left = max(deadline - time.thread_time(), 0)
                next_reading = time.perf_counter() + _SECONDS_BETWEEN_READINGS
            try:
                found = compiled.search(line, timeout=seconds_left)
            except (TimeoutError, MemoryError):
                raise GivenUp("ran too long") from None
            if found:
                yield index


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> Any:
    """`record` refuses a bad pattern, but one can still arrive in a merge."""
    import regex

    from growmos.triggers import syntax

    try:
        syntax.check(pattern, "pattern")
    except GrowmosError:
        raise GivenUp("is not valid") from None
    return regex.compile(pattern)


@lru_cache(maxsize=20_000)
def is_source(path: str) -> bool:
    """Whether a pattern with no scope applies to the file: it is no document, and not vendored or generated."""
    from growmos.formats.sections import format_of
    from growmos.languages.roles import unwanted_by_name

    return not (format_of(path) or unwanted_by_name(path) or path.startswith(".growmos/"))


class Triggers(msgspec.Struct, array_like=True, gc=False):
    """When a lesson applies, what it forbids, and in which files."""

    when: list[Pattern] = []
    forbid: list[Pattern] = []
    forbid_command: list[Pattern] = []
    scope: tuple[str, ...] = ()

    @classmethod
    def of(cls, fields: Mapping[str, Sequence[str]]) -> "Triggers":
        """The triggers in a lesson's fields."""

        def patterns(name: str) -> list[Pattern]:
            return [Pattern(text, []) for text in fields.get(name, ())]

        return cls(patterns("when"), patterns("forbid"), patterns("forbid_command"), tuple(fields.get("scope", ())))

    def prepare(self) -> "Triggers":
        """Find each pattern's literals, which spare most searches."""
        from growmos.triggers.syntax import required_literals

        for pattern in (*self.when, *self.forbid, *self.forbid_command):
            pattern.literals = required_literals(pattern.text)
        return self

    def has_patterns(self) -> bool:
        return bool(self.when or self.forbid or self.forbid_command)

    def covers(self, path: str) -> bool:
        """Whether the file is in scope. A scope of exclusions alone narrows the default one."""
        if all(glob.startswith("!") for glob in self.scope) and not is_source(path):
            return False
        return not self.scope or globs.matches(self.scope, path)
