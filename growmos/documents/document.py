"""A document's text, its blocks, and the search for quotes in it."""

from collections.abc import Sequence
from functools import cached_property

from growmos.base import secrets
from growmos.base.cache import cached
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.documents import quotes
from growmos.formats import blocks
from growmos.formats.blocks import Block
from growmos.formats.sections import BY_NAME


class Document:
    """One document. `saved` is its raw content, and `text` the readable part of that.

    `scheme` names the format by which it is read and split into blocks.
    """

    def __init__(self, store: Store, ref: str, saved: str, scheme: str | None = None) -> None:
        self.store = store
        self.ref = ref
        self.saved = saved
        self.scheme = blocks.scheme_of(ref, saved) if scheme is None else scheme
        self._others: dict[str, Document] = {}

    def under(self, scheme: str) -> "Document":
        """Return this document as another scheme reads and splits it. A scheme from a later release is ignored."""
        if scheme == self.scheme or (scheme and scheme not in BY_NAME):
            return self
        return self._others.setdefault(scheme, Document(self.store, self.ref, self.saved, scheme))

    @cached_property
    def text(self) -> str:
        try:
            return BY_NAME[self.scheme].readable(self.saved) if self.scheme else self.saved
        except GrowmosError as error:
            self.store.warn(f"{self.ref} is read as plain text, since {error.message} ({error.hint})")
            return self.saved

    @cached_property
    def digest(self) -> str:
        return blocks.text_hash(self.saved)

    @cached_property
    def blocks(self) -> list[Block]:
        name = f"outlines/{self.digest}{self.scheme}"
        return cached(self.store, name, list[Block], lambda: blocks.split(self.text, self.scheme))

    @cached_property
    def hashes(self) -> frozenset[str]:
        return frozenset(block.hash for block in self.blocks)

    def lines_in(self, block: Block) -> list[int]:
        """Return the numbers of the block's lines that are not blank."""
        lines = enumerate(self.text[block.start : block.end].split("\n"), block.line)
        return [number for number, line in lines if line.strip()]

    def is_heading(self, block: Block) -> bool:
        """Whether the block is a section's title and no more."""
        lines = [line for line in self.text[block.start : block.end].split("\n") if any(map(str.isalnum, line))]
        return len(lines) == 1 and block.section == blocks.text_hash(lines[0].strip(), 4)

    def is_version(self, document: str) -> bool:
        """Whether this is the text that an extraction's `document` names. 0.1 hashed a file's raw bytes."""
        if not document.startswith("sha256:"):
            return document == self.digest
        from hashlib import sha256  # The brief loads this module, and OpenSSL is slow to start.

        for bom in ("", "\ufeff"):
            for newline in ("\n", "\r\n"):
                content = bom + self.saved.replace("\n", newline)
                if document == f"sha256:{sha256(content.encode()).hexdigest()}":
                    return True
        return False

    @cached_property
    def mark(self) -> str:
        """The mark that a decision record's status gives its facts: "superseded", "rejected", "proposed" or ""."""
        from growmos.formats.decision_records import read_status  # Its patterns are slow to compile.

        status = read_status(self.ref, self.text)
        return status.mark if status else ""

    @cached_property
    def _secrets(self) -> list[secrets.Secret]:
        return secrets.secrets_in(self.text)

    @cached_property
    def _masked(self) -> "Document | None":
        """The document as a packet shows it, if that differs."""
        if not self._secrets:
            return None
        return Document(self.store, self.ref, secrets.masked(self.text), "")

    def excerpt(self, wanted: Sequence[Block]) -> str:
        """Return the masked text of some blocks, with […] where others were left out between them."""
        parts = []
        for index, block in enumerate(wanted):
            if index and self.text[wanted[index - 1].end : block.start].strip():
                parts.append("[…]\n\n")
            parts.append(secrets.masked_part(self.text, self._secrets, block.start, block.end))
        text = "".join(parts).strip("\n")
        return blocks.collapse_blank_lines(text) if self.scheme else text

    @cached_property
    def _exact_finder(self) -> quotes.Finder:
        return quotes.Finder(self.text, quotes.without_space)

    @cached_property
    def _loose_finder(self) -> quotes.Finder:
        return quotes.Finder(self.text, quotes.without_markup)

    def _as_shown(self, quote: str) -> "Document":
        """Return the text in which to look for a quote. One that holds a mask was copied from the masked text."""
        if secrets.MASK in quote and self._masked:
            return self._masked
        return self

    def line_of(self, text: str, near: int = 1) -> int | None:
        """Return the line on which the text starts, ignoring spaces: the first from `near` on, else the last."""
        return self._as_shown(text)._exact_finder.line_of(text, near)

    def line_of_quote(self, quote: str, near: int = 1) -> int | None:
        """Like `line_of`, but also allow for changed markup and added final punctuation."""
        line = self.line_of(quote, near)
        if line:
            return line
        return self._as_shown(quote)._loose_finder.line_of(quote.rstrip(" .,;:。\"'”’"), near)
