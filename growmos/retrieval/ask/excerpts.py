"""The lines of a passage that answer a question, within an allowance of tokens."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from growmos.base import terms
from growmos.base.text import count_tokens

# For the margin and the line's end.
_TOKENS_PER_LINE = 1
# A term's second and later appearances count for this much.
_REPEAT = 0.1


class Excerpt(NamedTuple):
    # Lines of the passage, counted from 0.
    first: int
    last: int
    text: str


def _best_run(pieces: list[str], weights: Mapping[str, float], tokens: int, overhead: int) -> tuple[int, int]:
    """The first and last of the run that holds most of the question. Of equals, the earliest."""
    costs = [count_tokens(piece) + overhead for piece in pieces]
    held = [weights.keys() & terms.terms(piece) for piece in pieces]
    best, found = -1.0, (0, 0)
    # A run starts at the top, or just before a match.
    for first in dict.fromkeys([0, *(max(n - back, 0) for n, some in enumerate(held) if some for back in (1, 0))]):
        last, room = first, tokens - costs[first]
        while last + 1 < len(pieces) and costs[last + 1] <= room:
            last += 1
            room -= costs[last]
        every = [term for some in held[first : last + 1] for term in some]
        worth = sum(weights[term] for term in set(every)) + _REPEAT * sum(weights[term] for term in every)
        if worth > best * (1 + _REPEAT):
            best, found = worth, (first, last)
    return found


def excerpt(text: str, weights: Mapping[str, float], tokens: int) -> Excerpt:
    lines = text.split("\n")
    first, last = _best_run(lines, weights, tokens, _TOKENS_PER_LINE)
    while first < last and not lines[first].strip():
        first += 1
    while first < last and not lines[last].strip():
        last -= 1
    shown = "\n".join(lines[first : last + 1])
    if first == last and count_tokens(shown) > tokens:  # A paragraph may be one line.
        pieces = re.findall(r"\s*\S{1,20}", shown)
        start, end = _best_run(["".join(pieces[n : n + 4]) for n in range(0, len(pieces), 4)], weights, tokens - 1, 0)
        shown = "…" * bool(start) + "".join(pieces[4 * start : 4 * end + 4]) + "…" * (4 * end + 4 < len(pieces))
    return Excerpt(first, last, shown)
