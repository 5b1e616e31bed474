"""The YAML between two lines of `---` at the top of a document."""

import re
from typing import NamedTuple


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


def part(text: str) -> Parts:
    """Split the front matter from the body. Blank lines may come before it."""
    stripped = text.removeprefix("\ufeff").lstrip()
    opening = re.match(r"(-{3,}).*\n", stripped)
    if not opening:
        return Parts("", text)
    # It ends at a line of at least as many dashes, or at YAML's `...`.
    ending = re.compile(rf"^(?: {{0,3}}-{{{len(opening[1])},}}|\.\.\.)[ \t\r]*$\n?", re.M)
    closing = ending.search(stripped, opening.end())
    if not closing:
        return Parts("", text)
    yaml = stripped[opening.end() : closing.start()].replace("\r\n", "\n").removesuffix("\n")
    body = stripped[closing.end() :]
    return Parts(yaml, body, head=text[: len(text) - len(body)])
