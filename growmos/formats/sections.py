"""Which format a file is in, and the sections that its headings make."""

import posixpath
import re
from collections.abc import Iterator

from growmos.formats import asciidoc, markdown, mdx, notebook, plain, restructuredtext
from growmos.formats.headings import Format

FORMATS = (markdown.FORMAT, mdx.FORMAT, notebook.FORMAT, restructuredtext.FORMAT, asciidoc.FORMAT, plain.FORMAT)

BY_NAME = {each.name: each for each in FORMATS}
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
_ALL_CAPITALS = re.compile(r"[A-Z][A-Z_-]{3,}")
_NOT_PROSE = re.compile(r"CMakeLists\.txt|(requirements|constraints).*\.txt|BUILD|WORKSPACE|CODEOWNERS")
_MAX_TITLE_CHARS = 120


def format_of(path: str) -> Format | None:
    """Return a file's format, or None if it is not a document."""
    name = posixpath.basename(path)
    if _NOT_PROSE.fullmatch(name):
        return None
    if _ALL_CAPITALS.fullmatch(name):  # README, INSTALL
        return plain.FORMAT
    return _BY_SUFFIX.get(posixpath.splitext(name)[1].lower())


def trails(form: Format, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line of each section, counted from 0, and the headings that lead to it, outermost first."""
    trail: dict[int, str] = {}
    for line, level, title in form.headings(lines):
        trail = {above: text for above, text in trail.items() if above < level}
        trail[level] = title[:_MAX_TITLE_CHARS]
        yield line, list(trail.values())
