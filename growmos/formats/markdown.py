"""Markdown."""

import re
from collections.abc import Iterator

from growmos.formats.headings import Format, Heading, prefixed_headings, underlined_headings

_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


def without_fenced_code(lines: list[str]) -> Iterator[str]:
    """Yield the lines, with blank ones in place of fenced code."""
    open_fence = ""
    for line in lines:
        fence = _FENCE.match(line)
        if fence:
            if not open_fence:
                open_fence = fence[1]
            elif fence[1].startswith(open_fence):
                open_fence = ""
        yield "" if open_fence or fence else line


def _headings(lines: list[str]) -> Iterator[Heading]:
    prose = list(without_fenced_code(lines))
    by_line = {each.line: each for each in (*underlined_headings(prose, "=-"), *prefixed_headings(prose, "#"))}
    return iter(sorted(by_line.values()))


FORMAT = Format("markdown", (".md", ".mdc", ".markdown"), _headings)
