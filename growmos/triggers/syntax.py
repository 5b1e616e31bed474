"""Checks a pattern, and finds the literal text that any match of it must hold.

Compiling thousands of patterns takes seconds. A hook looks for their literals first, and compiles the few that remain.
"""

import math
import re
import warnings
from importlib import import_module
from typing import Any

from growmos.base import limits
from growmos.base.errors import GrowmosError

# The standard library's own parser of patterns, which has no public name.
_PARSER = import_module("re._parser")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
# POSIX classes and fuzzy matching, which the `regex` package has and that parser would read as literal text.
_EXTENDED_SYNTAX = re.compile(r"\[:|(?<!\\)\{[^}\\]*[deis][^}\\]*\}")
# The engine writes counted repeats out when it compiles, and its time limit does not cover that.
_MOST_REPEATS = 10_000
_SHORTEST_LITERAL = 2
_MOST_CLAUSES = 3


def _parse(pattern: str) -> Any:
    """The pattern's tree, or None where it uses syntax that only the `regex` package has."""
    if _EXTENDED_SYNTAX.search(pattern):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return _PARSER.parse(pattern)
    except (re.error, OverflowError, RecursionError):
        return None


def _repeats(node: Any) -> int:
    """The most copies of any one part that nested counted repeats demand."""
    if not isinstance(node, tuple | list | _PARSER.SubPattern):
        return 1
    inner = max(map(_repeats, node), default=1)
    if isinstance(node, tuple) and str(node[0]) in _REPEATS:
        return max(int(node[1][0]), 1) * inner
    return inner


def refuse_oversized(pattern: str) -> None:
    """Raise an error for a pattern that would take too long to compile."""
    limits.enforce("a pattern", len(pattern), limits.PATTERN_CHARS, "characters", "give several shorter ones")
    counts = [int(count) for count in re.findall(r"\{\s*([1-9]\d*)", pattern)]
    repeats = math.prod(counts)
    if repeats > _MOST_REPEATS and (tree := _parse(pattern)) is not None:
        repeats = _repeats(tree)
    limits.enforce(f"the pattern {pattern[:80]!r}", repeats, _MOST_REPEATS, "counted repeats", "use + or *")


def check(pattern: str, label: str) -> None:
    """Raise an error for a pattern that cannot be used. `label` names the field that it was given for."""
    import regex

    refuse_oversized(pattern)
    hint = r"write it in Python's syntax, with \ before a literal ( [ or ."
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, LookupError, OverflowError, RecursionError) as error:
        raise GrowmosError(f"{label}: `{pattern[:200]}` is not a valid pattern ({error})", hint) from None
    if "\n" in pattern:
        raise GrowmosError(f"{label}: a pattern holds a line break", "it is searched for in one line at a time")


def _selectivity(clause: list[str]) -> float:
    return min(map(len, clause)) - math.log2(len(clause))


def _clauses(sequence: Any) -> list[list[str]]:
    """Lists of literals. A match of the sequence holds at least one literal of each list."""
    clauses: list[list[str]] = []
    literal = ""
    for operator, argument in sequence:
        name = str(operator)
        if name == "LITERAL" and argument < 128:
            literal += chr(argument).lower()
            continue
        if literal:
            clauses.append([literal])
            literal = ""
        if name == "SUBPATTERN" or name == "ASSERT" or (name in _REPEATS and argument[0] > 0):
            clauses += _clauses(argument[-1])
        elif name == "ATOMIC_GROUP":
            clauses += _clauses(argument)
        elif name == "BRANCH":
            branches = [_clauses(branch) for branch in argument[1]]
            if all(branches):
                clauses.append(sorted({each for branch in branches for each in max(branch, key=_selectivity)}))
    if literal:
        clauses.append([literal])
    return clauses


def required_literals(pattern: str) -> list[list[str]]:
    """Lists of literals in lower case. A text that lacks every literal of any one list cannot match."""
    tree = _parse(pattern)
    if tree is None:
        return []
    useful = [clause for clause in _clauses(tree) if min(map(len, clause)) >= _SHORTEST_LITERAL]
    return sorted(useful, key=_selectivity, reverse=True)[:_MOST_CLAUSES]
