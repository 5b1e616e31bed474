"""reStructuredText, with the roles and directives by which Sphinx names files."""

import re
from collections.abc import Iterator

from growmos.formats.headings import Format, Heading, underlined_headings
from growmos.formats.translation import fenced, link, to_markdown

_DIRECTIVE = re.compile(r"\.\.\s+(?:\|[^|]+\|\s+)?([\w:-]+?)::(?:\s+(.*))?")
_TARGET = re.compile(r"\.\.\s+_(?:`[^`]+`|[^:]+):\s+(\S*[^\s_])")
_INLINE = re.compile(r"``(?P<code>[^`]+)``|(?::(?P<role>[\w:-]{1,40}):)?`(?P<text>[^`]+)`(?P<link>__?)?")
_CODE_DIRECTIVES = {
    "code",
    "code-block",
    "sourcecode",
    "parsed-literal",
    "raw",
    "math",
    "doctest",
    "testcode",
    "graphviz",
}
_FILE_DIRECTIVES = {"image", "figure", "include", "literalinclude"}
_HISTORY_DIRECTIVES = {"deprecated", "versionchanged", "versionremoved"}
_BUILT_BY_SPHINX = {"self", "genindex", "modindex", "search"}


def _headings(lines: list[str]) -> Iterator[Heading]:
    """Find the headings. An indented underline belongs to a code sample, and is ignored."""
    margins = ["" if line[:1].isspace() and not any(map(str.isalnum, line)) else line for line in lines]
    return underlined_headings(margins)


def _target(text: str) -> str:
    """Return the target of `label <target>`, or of a bare target."""
    return "".join(text.rpartition("<")[2].split()).removesuffix(">")


def _inline_as_markdown(found: re.Match[str]) -> str:
    if found["code"] or found["role"] == "file":
        return f"`{found['code'] or found['text']}`"
    embedded = found["link"] and found["text"].endswith(">") and not found["text"].endswith("_>")
    if embedded or found["role"] in ("doc", "download"):
        return link(_target(found["text"])) + "\n" * found[0].count("\n")
    return re.sub(r"[<\[]", " ", found["text"])


def _end_of_block(lines: list[str], start: int, margin: int) -> int:
    """Return the first line from `start` that is not indented past `margin`."""
    for number in range(start, len(lines)):
        if lines[number].strip() and not lines[number][: margin + 1].isspace():
            return number
    return len(lines)


def _toctree_links(lines: list[str], start: int, end: int) -> dict[int, str]:
    """Return a Markdown link for each entry of a `toctree`, by line."""
    links = {}
    for number in range(start, end):
        entry = lines[number].strip()
        if entry and not entry.startswith(":") and _target(entry) not in _BUILT_BY_SPHINX:
            links[number] = link(_target(entry))
    return links


def _as_markdown(text: str) -> str:
    lines = text.expandtabs().split("\n")
    titles = {each.line: f"{'#' * min(each.level, 6)} {each.title}" for each in _headings(lines)}
    prose = [""] * len(lines)
    verbatim: dict[int, str] = {}
    number = 0
    while number < len(lines):
        line = lines[number].strip()
        after = number + 1
        margin = len(lines[number]) - len(lines[number].lstrip())
        directive = _DIRECTIVE.fullmatch(line)
        link_target = _TARGET.fullmatch(line)
        name = argument = ""
        if directive:
            name = directive[1].lower()
            argument = directive[2] or ""
        if name in _CODE_DIRECTIVES:
            after = _end_of_block(lines, after, margin)
            verbatim |= fenced(lines, number, after - 1, argument if "code" in name else name)
        elif name == "toctree":
            after = _end_of_block(lines, after, margin)
            verbatim |= _toctree_links(lines, number + 1, after)
        elif name in _FILE_DIRECTIVES:
            verbatim[number] = link(argument)
        elif link_target:
            verbatim[number] = link(link_target[1])
        elif name in _HISTORY_DIRECTIVES or (not directive and re.match(r"\.\.(?: |$)", line)):
            after = _end_of_block(lines, after, margin)
        elif directive:
            prose[number] = argument
        elif any(map(str.isalnum, line)) or line == "::":
            prose[number] = titles.get(number) or re.sub(r"^#\.", "1.", line)
            if line.endswith("::") and after < len(lines) and not lines[after].strip():
                # A literal block follows, indented past any list marker.
                bullet = re.match(r"(?:[-*+]|[\d#]+\.) +", line)
                if bullet:
                    margin += bullet.end()
                after = _end_of_block(lines, after, margin)
                verbatim |= fenced(lines, number + 1, after - 1, "")
        number = after
    return to_markdown(prose, verbatim, _INLINE, _inline_as_markdown)


FORMAT = Format("rst", (".rst", ".rest"), _headings, _as_markdown)
