"""MDX: Markdown with imports and components, in which indenting makes no code."""

import re
from collections.abc import Iterator

from growmos.formats import markdown
from growmos.formats.headings import Format, Heading

# Left in, a component's tag would turn everything up to the next blank line into HTML.
_IMPORT_OR_TAG = re.compile(r"^(?:(?:import|export) .*|</?[A-Z][^<>]*>)")
_COMMENT = re.compile(r"(?s)\{/\*(?! *#[\w-]+ *\*/).*?(?:\*/\}|\Z)")


def _as_markdown(text: str) -> str:
    lines = text.split("\n")
    outside_code = list(markdown.without_fenced_code(lines))
    without_comments = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(outside_code))
    converted = []
    for line, is_prose, prose in zip(lines, outside_code, without_comments.split("\n"), strict=True):
        if is_prose:
            converted.append(_IMPORT_OR_TAG.sub("", prose.lstrip()))
        else:
            converted.append(line.lstrip())
    return "\n".join(converted)


def _headings(lines: list[str]) -> Iterator[Heading]:
    return markdown.FORMAT.headings(_as_markdown("\n".join(lines)).split("\n"))


FORMAT = Format("mdx", (".mdx",), _headings, _as_markdown)
