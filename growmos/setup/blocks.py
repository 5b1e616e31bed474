"""Adds and removes growmos's marked block in a text file of the user's."""

import re
from dataclasses import dataclass

from growmos.setup.workspace import BOM, CannotEdit, newline_of


@dataclass(frozen=True)
class Markers:
    """How a file type opens and closes a comment, for the `growmos:start` and `growmos:end` lines."""

    opening: str
    closing: str = ""

    def wrap(self, body: str) -> str:
        start = f"{self.opening} growmos:start (`growmos integrate` rewrites this block){self.closing}"
        return f"{start}\n{body.strip()}\n{self.opening} growmos:end{self.closing}"

    def find(self, text: str) -> tuple[int, int] | None:
        """The block's start and end offsets. It also finds the blocks of growmos 0.1."""
        found = list(re.finditer(rf"(?:^|(?<={BOM})){self.opening} growmos:(start|end)\b[^\r\n]*", text, re.MULTILINE))
        if not found:
            return None
        if [each[1] for each in found] != ["start", "end"]:
            raise CannotEdit("its growmos:start and growmos:end lines do not make one pair")
        return found[0].start(), found[1].start() + len(f"{self.opening} growmos:end{self.closing}")

    def put(self, text: str | None, body: str) -> str:
        """The text with the block replaced, or added at its end. None stands for a missing file."""
        newline = newline_of(text or "")
        block = self.wrap(body).replace("\n", newline)
        if text is None:
            return block + newline
        span = self.find(text)
        if span:
            return text[: span[0]] + block + text[span[1] :]
        # A file with no final newline gets none, which is how `remove` knows.
        if text.endswith("\n") or not text:
            return text + newline + block + newline
        return text + newline * 2 + block

    def remove(self, text: str | None) -> str | None:
        """The text as it was before `put`: None where there was no file."""
        span = self.find(text or "")
        if text is None or span is None:
            return text
        before, after = text[: span[0]], text[span[1] :]
        newline = newline_of(text[span[0] : span[1]])
        if not after:
            return before.removesuffix(newline).removesuffix(newline) or None
        after = after.removeprefix(newline)
        if not before:
            return after or None
        if before == newline or before.endswith("\n" + newline):
            before = before.removesuffix(newline)
        return before + after


MARKDOWN = Markers("<!--", " -->")
HASH = Markers("#")
