"""Plain text, and formats that are read as plain text."""

from collections.abc import Iterator

from growmos.formats import markdown
from growmos.formats.headings import Format, Heading


def _headings(lines: list[str]) -> Iterator[Heading]:
    """Find headings as in Markdown, except that a row of tildes is an underline and not a code fence."""
    return markdown.FORMAT.headings([line if line.strip("~ ") else line.replace("~", "'") for line in lines])


FORMAT = Format("plain", (".txt", ".text", ".org", ".tex", ".pod", ".textile", ".wiki", ".topic"), _headings)
