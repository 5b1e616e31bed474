"""A passage: the unit that is indexed, ranked and cited."""

import re

import msgspec
from blake3 import blake3

from growmos.base import terms

# About what the model reads of one text. Code gets less: what it is for stands at its top.
_PROSE_CHARS = 900
_CODE_WORDS = 48
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|[_`/]|(?<=\w)-(?=\w)")


class Passage(msgspec.Struct, gc=False):
    """A piece of a file, or one lesson, edge, entity, note or commit."""

    kind: str
    # A file's path, or the id of a lesson, edge, entity, note or commit.
    id: str
    text: str
    # The trail of headings, or the symbol with those around it.
    title: str = ""
    # What it is the definition or the section of. These words count most.
    name: str = ""
    start_line: int = 0
    end_line: int = 0
    # Why it ranks below what it is about: "test", "changelog" and so on.
    role: str = ""
    # The exact names that it is found by, with spaces between.
    labels: str = ""
    # What its reader needs to show it, as JSON.
    details: bytes = b""

    @property
    def path(self) -> str | None:
        return self.id if self.start_line else None

    def gist(self) -> str:
        """The text that stands for its meaning. Nothing for what is found by its words alone."""
        from growmos.languages.roles import is_markup  # Its patterns would slow the hook on every file read.

        if self.kind == "commit" or (self.path and (self.role or is_markup(self.id))):
            return ""
        if self.kind == "lesson":  # Its first line is what it says, and the rest are its fields.
            return _JOINT.sub(" ", self.text.partition("\n")[0][:_PROSE_CHARS])
        if self.kind == "code":
            name = self.id.rpartition("/")[2].partition(".")[0]
            pieces = terms.pieces(f"{name} {self.title} {self.text[:_PROSE_CHARS]}")
            words = dict.fromkeys(word for piece in pieces for word in terms.spelled_parts(piece) if not word.isdigit())
            return " ".join(list(words)[:_CODE_WORDS])
        prose = re.sub(
            r"https?://\S+|[-=~^#*`|_]{2,}", " ", f"{self.title or self.name}\n{self.text[: 2 * _PROSE_CHARS]}"
        )
        return " ".join(prose.split())[:_PROSE_CHARS]


def gist_key(gist: str) -> int:
    """The number that a text's vector is kept under."""
    return int.from_bytes(blake3(gist.encode(errors="replace")).digest(8), signed=True)
