"""Finds a quote in a text."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from unicodedata import normalize

_MARKUP = re.compile(
    r"""
    \]\((?:[^()]|\([^()]*+\))*+\) | \]\[[^\[\]]*+\]          # Where a Markdown link leads,
    | (?<=\s)<[^<>]*+>(?=`)                                  # one of reStructuredText,
    | \b(?:link|xref|https?):[^\s\[]{1,500}+(?=\[)           # and one of AsciiDoc.
    | :[a-z:]{1,30}:(?=`)                                    # A role.
    | </?(?:a|b|i|u|p|em|strong|code|kbd|tt|span|sup|sub|br|li|td|th|tr)\b[^<>]*+>
    | (?<!\S)(?:[-+>•]|\#{1,6})(?!\S)                        # What opens an item, a quotation or a heading.
    | [*_`\[\]|\\"'‘’‚‛“”„‟«»‹›「」『』\u00ad\u200b]
    """,
    re.VERBOSE,
)
_TYPESET = str.maketrans({"–": "-", "—": "-", "‑": "-", "…": "..."})


def without_space(text: str) -> str:
    """Remove white space and compose accents: an agent types é as one character, however it was saved."""
    return normalize("NFC", "".join(text.split()))


def without_markup(text: str) -> str:
    """Reduce text to the words a reader sees, without spacing, letter case, markup or quotation marks."""
    return without_space(_MARKUP.sub("", html.unescape(text).translate(_TYPESET))).casefold()


class Finder:
    """Finds the line of a quote in one text."""

    def __init__(self, text: str, reduced: Callable[[str], str]) -> None:
        """Text and quotes are compared once they are `reduced`."""
        lines = [reduced(line) for line in text.split("\n")]
        self._reduced = reduced
        self._text = "".join(lines)
        self._starts = [0, *accumulate(map(len, lines))]

    def line_of(self, quote: str, near: int) -> int | None:
        """The line on which the quote starts: the first from `near` on, else the last before."""
        wanted = self._reduced(quote)
        first_line = min(max(near, 1), len(self._starts))
        position = self._text.find(wanted, self._starts[first_line - 1])
        if position < 0:
            position = self._text.rfind(wanted)
        return bisect_right(self._starts, position) if wanted and position >= 0 else None
