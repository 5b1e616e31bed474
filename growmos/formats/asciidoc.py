"""AsciiDoc, and RDoc, which marks its headings the same way."""

import re
from collections.abc import Iterator

from growmos.formats.headings import Format, Heading, prefixed_headings
from growmos.formats.translation import fenced, link, to_markdown

_DELIMITER = re.compile(r"-{4,}|\.{4,}|/{4,}|\+{4,}|```")
_ATTRIBUTE_OR_RULE = re.compile(r":[\w!-]+:|\[.*\]$|[=*_|-]+$")
_INLINE = re.compile(
    r"`\+?(?P<code>[^`\n]+?)\+?`"
    r"|(?<![\w\\])(?P<macro>link|xref|image|include)::?(?P<target>[^\s\[]{1,500})\[[^\]\n]{0,500}\]"
    r"|<<(?P<page>[^\s,<>#]+\.adoc)[^<>\n]*>>"
)


def _delimited_blocks(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the first and last line of each listing, literal, comment or passthrough block."""
    first = 0
    delimiter = ""
    for number, line in enumerate(lines):
        if delimiter:
            if line.rstrip() == delimiter:
                yield first, number
                delimiter = ""
            continue
        candidate = "```" if line.startswith("```") else line.rstrip()
        if _DELIMITER.fullmatch(candidate):
            first = number
            delimiter = candidate


def _prose(lines: list[str]) -> list[str]:
    """Return the lines with delimited blocks, comments and indented text blanked."""
    prose = list(lines)
    for first, last in _delimited_blocks(lines):
        for number in range(first, last + 1):
            prose[number] = ""
    return ["" if line.startswith(("//", " ", "\t")) else line for line in prose]


def _headings(lines: list[str]) -> Iterator[Heading]:
    return prefixed_headings(_prose(lines), "=")


def _inline_as_markdown(found: re.Match[str]) -> str:
    if found["code"]:
        return f"`{found['code']}`"
    if found["macro"] == "image":
        return ""  # Its path is relative to `imagesdir`, which a build may set.
    return link(found["page"] or found["target"].partition("#")[0])


def _language(lines: list[str], first: int) -> str:
    """Return a code block's language, from `[source,ruby]` above it or from its fence."""
    if first > 0:
        attribute = re.match(r"\[(?:source)?, *([\w-]+)", lines[first - 1])
        if attribute:
            return attribute[1]
    return lines[first].strip("-.` ")


def _as_markdown(text: str) -> str:
    lines = text.split("\n")
    prose = ["" if _ATTRIBUTE_OR_RULE.match(line) else line for line in _prose(lines)]
    for line, level, title in _headings(lines):
        prose[line] = f"{'#' * level} {title}"
    verbatim: dict[int, str] = {}
    for first, last in _delimited_blocks(lines):
        if lines[first][0] in "-.`":
            verbatim |= fenced(lines, first, last, _language(lines, first))
    return to_markdown(prose, verbatim, _INLINE, _inline_as_markdown)


FORMAT = Format("asciidoc", (".adoc", ".asciidoc", ".rdoc"), _headings, _as_markdown)
