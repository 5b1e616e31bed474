"""Chooses the lines of a passage that answer a question, within an allowance of tokens."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from growmos.base import terms
from growmos.base.text import count_tokens

# For the margin and the line's end.
_TOKENS_PER_LINE = 1
# What a term's second and later appearances count for.
_REPEAT = 0.1
_LINES_BEFORE = 5
_LINES_AFTER = 3
_WORDS_PER_PIECE = 4


class Excerpt(NamedTuple):
    # Lines of the passage, counted from 0.
    first: int
    last: int
    text: str


def _best_run(pieces: list[str], costs: list[int], weights: Mapping[str, float], tokens: int) -> tuple[int, int]:
    """The first and last piece of the run that holds most of the question. Of equals, the earliest."""
    held = [weights.keys() & terms.terms(piece) for piece in pieces]
    # A run starts at the top, at a match, or just before one.
    starts = {0}
    for n, some in enumerate(held):
        if some:
            starts |= {max(n - 1, 0), n}
    best_worth = -1.0
    best = 0, 0
    for first in sorted(starts):
        last = first
        room = tokens - costs[first]
        while last + 1 < len(pieces) and costs[last + 1] <= room:
            last += 1
            room -= costs[last]
        every: list[str] = []
        for some in held[first : last + 1]:
            every += some
        worth = sum(weights[term] for term in set(every)) + _REPEAT * sum(weights[term] for term in every)
        if worth > best_worth * (1 + _REPEAT):
            best_worth = worth
            best = first, last
    return best


def _around(line: int, costs: list[int], tokens: int) -> tuple[int, int]:
    """The first and last of the lines around this one that fit."""
    first = max(line - _LINES_BEFORE, 0)
    last = min(line + _LINES_AFTER, len(costs) - 1)
    while first < last and sum(costs[first : last + 1]) > tokens:
        if line - first > last - line:
            first += 1
        else:
            last -= 1
    return first, last


def _part_of_line(line: str, weights: Mapping[str, float], tokens: int) -> str:
    """The best part of a line that is too long, such as a paragraph that is not wrapped."""
    words = re.findall(r"\s*\S{1,20}", line)
    pieces = ["".join(words[n : n + _WORDS_PER_PIECE]) for n in range(0, len(words), _WORDS_PER_PIECE)]
    first, last = _best_run(pieces, list(map(count_tokens, pieces)), weights, tokens - 1)
    part = "".join(pieces[first : last + 1])
    if first > 0:
        part = f"…{part}"
    if last + 1 < len(pieces):
        part = f"{part}…"
    return part


def excerpt(text: str, weights: Mapping[str, float], tokens: int, focus: int | None = None) -> Excerpt:
    """The lines that hold most of the weighted terms, or else those around the line `focus`, counted from 0."""
    lines = text.split("\n")
    costs = [count_tokens(line) + _TOKENS_PER_LINE for line in lines]
    if focus is None:
        first, last = _best_run(lines, costs, weights, tokens)
    else:
        first, last = _around(focus, costs, tokens)
    while first < last and not lines[first].strip():
        first += 1
    while first < last and not lines[last].strip():
        last -= 1
    shown = "\n".join(lines[first : last + 1])
    if first == last and count_tokens(shown) > tokens:
        shown = _part_of_line(shown, weights, tokens)
    return Excerpt(first, last, shown)
