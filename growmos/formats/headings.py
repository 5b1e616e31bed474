"""What a document format is, and the two ways in which formats mark a heading."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_UNDERLINE = re.compile(r"""([-=~^*+#"'`])\1{2,}+\s*$""")


class Heading(NamedTuple):
    # Counted from 0.
    line: int
    level: int
    title: str


class Format(NamedTuple):
    """How to read one kind of document."""

    # Extractions store this as their scheme, so a format that starts to split text differently needs a new name.
    name: str
    suffixes: tuple[str, ...]
    # Finds headings without a parser, quickly enough for every file of a repository.
    headings: Callable[[list[str]], Iterator[Heading]]
    # Converts the text to Markdown, line for line, for `drift` to check.
    as_markdown: Callable[[str], str] = str
    # Converts the saved file to the text that people read.
    readable: Callable[[str], str] = str


def prefixed_headings(lines: list[str], mark: str) -> Iterator[Heading]:
    """Yield the headings that start with `mark`, repeated once for each level."""
    shape = re.compile(rf" {{0,3}}({mark}{{1,6}})[ \t]+(\S.*)")
    for number, line in enumerate(lines):
        found = shape.match(line)
        if found:
            yield Heading(number, len(found[1]), found[2].rstrip(f"{mark} \t"))


def underlined_headings(lines: list[str], styles: str = "") -> Iterator[Heading]:
    """Yield the underlined headings.

    Levels follow the order of `styles`, and then the order of first use. An overline makes a style of its own.
    """
    used = list(styles)
    for number, (above, line, below) in enumerate(zip(["", *lines], lines, lines[1:], strict=False)):
        underline = _UNDERLINE.match(below)
        if not underline or not line.strip() or _UNDERLINE.match(line):
            continue
        style = underline[1]
        if _UNDERLINE.match(above):
            style += underline[1]
        elif above.strip():
            continue
        if style not in used:
            used.append(style)
        yield Heading(number, used.index(style) + 1, line.strip())
