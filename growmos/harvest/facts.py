"""The facts that harvest's readers return, and helpers to cite them."""

import re
from typing import NamedTuple

from growmos.base.text import squeezed

# Also a URL's `user:password@host`.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*[A-Za-z]{2}|://[^/\s]*@")
_QUOTE_CHARS = 200


class Thing(NamedTuple):
    """An entity, as a file names it."""

    name: str
    type: str
    description: str = ""


class Fact(NamedTuple):
    """An edge, with the quote and line that state it."""

    subject: Thing
    predicate: str
    object: Thing
    quote: str
    line: int

    def __str__(self) -> str:
        return f"({self.subject.name}) --[{self.predicate}]--> ({self.object.name})"


def has_address(text: str) -> bool:
    """Whether the text holds an email address, or a URL with credentials."""
    return _ADDRESS.search(text) is not None


def quotable(text: str) -> str:
    """The start of the text, up to any email address or credential."""
    text = squeezed(text)[: 2 * _QUOTE_CHARS]
    address = _ADDRESS.search(text)
    if address:
        text = text[: address.start()]
    return text[:_QUOTE_CHARS].strip()


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
