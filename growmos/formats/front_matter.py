"""The YAML between two lines of `---` at the top of a document."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class Parts(NamedTuple):
    """A document split into its front matter and its body."""

    yaml: str
    body: str
    # All that stands before the body, as it was saved.
    head: str = ""

    @property
    def blanked(self) -> str:
        """The body, with blank lines in place of the front matter, so that line numbers stay the same."""
        return "\n" * self.head.count("\n") + self.body


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.front_matter import front_matter_plugin

    return MarkdownIt("zero").use(front_matter_plugin).disable("inline")


def part(text: str) -> Parts:
    """Split the front matter from the body. Blank lines may come before it."""
    stripped = text.removeprefix("\ufeff").lstrip()
    if not stripped.startswith("---"):
        return Parts("", text)
    first = _parser().parse(stripped)[0]
    if first.type != "front_matter" or not first.map:
        return Parts("", text)
    line_count = first.map[1]
    body = "".join(stripped.split("\n", line_count)[line_count:])
    return Parts(first.content, body, head=text[: len(text) - len(body)])
