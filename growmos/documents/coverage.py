"""Compares one document with the extractions that read it."""

from collections.abc import Iterable, Sequence

import msgspec

from growmos.documents.document import Document
from growmos.formats.blocks import FIRST_SCHEME, Block


class Reading(msgspec.Struct):
    """One extraction of a document: the hashes of the text, blocks and sections that it read.

    `live` is false once it has been superseded or retired. `scheme` names how the text was split into blocks.
    """

    id: str
    ref: str
    document: str
    blocks: list[str]
    sections: list[str]
    live: bool
    scheme: str = FIRST_SCHEME
    # Whether quotes were required. If so, a claim without one is unverified.
    quoting: bool = False

    def is_current(self, document: Document) -> bool:
        """Whether all the text that it read is still in the document."""
        if document.is_version(self.document):
            return True
        return bool(self.blocks) and document.under(self.scheme).hashes.issuperset(self.blocks)

    def covered_blocks(self, document: Document) -> frozenset[str]:
        """Return the hashes of the document's blocks that this extraction read."""
        if document.is_version(self.document) and not self.blocks:
            return document.hashes
        as_read = document.under(self.scheme)
        read = set(self.blocks)
        if as_read is document:
            return document.hashes & read
        # It was split in another way, so compare by line numbers.
        lines: set[int] = set()
        for block in as_read.blocks:
            if block.hash in read:
                lines.update(as_read.lines_in(block))
        return frozenset(block.hash for block in document.blocks if lines.issuperset(document.lines_in(block)))


class Coverage:
    """Which of a document's blocks its extractions cover, and which are pending."""

    def __init__(self, document: Document, readings: Iterable[Reading]) -> None:
        """`readings` are the document's own, oldest first."""
        self.readings = list(readings)

        self.document = document
        if any(each.scheme != document.scheme for each in self.readings):
            # Split in a new way, it would have blocks that no single extraction covers. So the old scheme is kept
            # for as long as the text that was read under it.
            current = [each for each in reversed(self.readings) if each.blocks and each.is_current(document)]
            if current:
                self.document = document.under(max(current, key=lambda each: each.live).scheme)

    @property
    def live(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.live]

    def covered(self) -> set[str]:
        """Return the hashes of the blocks that a live, current extraction has read."""
        hashes: set[str] = set()
        for reading in self.live:
            if reading.is_current(self.document):
                hashes |= reading.covered_blocks(self.document)
        return hashes

    def pending(self) -> list[Block]:
        """Return the blocks that still need extraction."""
        covered = self.covered()
        return [block for block in self.document.blocks if block.hash not in covered]

    def revive(self) -> list[Reading]:
        """Bring back the ended extractions whose text has returned and is not covered."""
        revived = []
        missing = {block.hash for block in self.pending()}
        read_since: set[str] = set()
        for reading in reversed(self.readings):
            if missing and not reading.live and reading.is_current(self.document):
                read = reading.covered_blocks(self.document)
                # One that was replaced while its text stood stays replaced, unless the whole document is as it was.
                if read & missing and (self.document.is_version(reading.document) or not read <= read_since):
                    reading.live = True
                    missing -= read
                    revived.append(reading)
            read_since.update(reading.blocks)
        return revived

    def retire_stale(self) -> list[Reading]:
        """End and return the stale extractions, except those whose facts some pending text may restate."""
        stale = [reading for reading in self.live if not reading.is_current(self.document)]
        if not stale:
            return []
        pending = self.pending()
        sections = {block.section for block in self.document.blocks}
        claimed: set[str] = set()
        for reading in self.live:
            claimed.update(reading.sections)
        hashes = {block.hash for block in pending}
        headings = {block.section for block in pending}
        has_new_section = bool(headings - claimed)

        def awaits_text(reading: Reading) -> bool:
            # A heading that vanished may have been reworded into any section that is new.
            reworded = has_new_section and not sections.issuperset(reading.sections)
            own_text = not hashes.isdisjoint(reading.blocks) or not headings.isdisjoint(reading.sections)
            comparable = reading.blocks and reading.scheme == self.document.scheme
            return own_text or reworded or (bool(pending) and not comparable)

        return _mark_ended([reading for reading in stale if not awaits_text(reading)])

    def add(self, read: Sequence[Block]) -> list[Reading]:
        """Add a new extraction of these blocks, and return the extractions that it supersedes."""
        hashes = [block.hash for block in read]
        sections = [block.section for block in read]
        newer = set(hashes)
        repeated = []
        for reading in reversed(self.live):
            if reading.is_current(self.document):
                covered = reading.covered_blocks(self.document)
                if covered <= newer and not covered.isdisjoint(hashes):
                    repeated.append(reading)
                newer |= covered
        document = self.document
        self.readings.append(Reading("", document.ref, document.digest, hashes, sections, True, document.scheme))
        return [reading for reading in _mark_ended(repeated) + self.retire_stale() if reading.id]


def _mark_ended(readings: list[Reading]) -> list[Reading]:
    for reading in readings:
        reading.live = False
    return readings
