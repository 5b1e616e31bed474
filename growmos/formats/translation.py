"""Helpers that convert other formats to Markdown, line for line, so that one reader can check every page."""

import re
from collections.abc import Callable
from urllib.parse import quote

_FENCE = "~" * 12


def link(target: str) -> str:
    return f"[link]({quote(target, safe='/:#?%')})"


def fenced(lines: list[str], first: int, last: int, language: str) -> dict[int, str]:
    """Return a fenced code block by line number. The fences replace lines `first` and `last`."""
    if last <= first:
        return {}
    block = {number: lines[number].strip() for number in range(first, last)}
    block[first] = _FENCE + language
    block[last] = _FENCE
    return block


def to_markdown(
    prose: list[str], verbatim: dict[int, str], inline: re.Pattern[str], rewrite: Callable[[re.Match[str]], str]
) -> str:
    """Join the lines into Markdown.

    In `prose`, each match of `inline` is rewritten, and other characters that Markdown treats as markup are escaped. A
    line in `verbatim` replaces the prose line with that number.
    """
    marks = re.compile(rf"{inline.pattern}|(?P<mark>[`<\[\\~])")

    def convert(found: re.Match[str]) -> str:
        if found["mark"]:
            return f"\\{found['mark']}"
        return rewrite(found)

    paragraphs = [marks.sub(convert, paragraph) for paragraph in "\n".join(prose).split("\n\n")]
    lines = "\n\n".join(paragraphs).split("\n")
    return "\n".join(verbatim.get(number, line) for number, line in enumerate(lines))
