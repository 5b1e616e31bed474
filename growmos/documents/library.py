"""Compares all the documents with all the extractions, to find what is pending, renamed, restored or deleted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from growmos.base.cache import Check, Table
from growmos.base.errors import GrowmosError
from growmos.base.files import matching
from growmos.base.paths import as_ref
from growmos.base.store import Store
from growmos.base.workers import spread
from growmos.documents import shelf
from growmos.documents.choice import is_listing
from growmos.documents.coverage import Coverage, Reading
from growmos.documents.document import Document
from growmos.events import kinds
from growmos.events.ids import source_id
from growmos.formats import blocks
from growmos.formats.unfilled import is_unfilled
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot


class Unverified(NamedTuple):
    """A claim of an edge for which no source has given a quote that is in its text."""

    event: str
    ref: str
    edge: str
    source: str
    target: str


def _index_blocks(pending: dict[str, Coverage], schemes: set[str]) -> tuple[dict[str, set[str]], set[str]]:
    """Return the documents that hold each unread block, by its hash, and the blocks that are only a heading."""
    refs_by_block: dict[str, set[str]] = defaultdict(set)
    bare_headings = set()
    for ref, coverage in pending.items():
        for document in {coverage.document, *map(coverage.document.under, schemes)}:
            unread = coverage.pending() if coverage.readings else document.blocks
            for block in unread:
                # A heading with nothing under it is shared by unrelated documents.
                if document.is_heading(block):
                    bare_headings.add(block.hash)
                else:
                    refs_by_block[block.hash].add(ref)
    return refs_by_block, bare_headings


class Library:
    """The documents of a store, together with the extractions in one snapshot."""

    def __init__(self, store: Store, graph: Snapshot) -> None:
        self.store = store
        self.graph = graph
        # Several tables rest on the same documents, whose stamps are then taken once.
        self.check = Check(store)
        self._coverages: dict[str, Coverage] = {}

    @cached_property
    def added(self) -> dict[str, tuple[str, str]]:
        """The kind and text of each document that was added by hand."""
        query = """SELECT source, data ->> 'kind', coalesce(data ->> 'text', '')
            FROM live_log WHERE kind = 'source' ORDER BY clock, id"""
        return self.graph.remembered("added", lambda: {ref: (kind, text) for ref, kind, text in self.graph.rows(query)})

    @cached_property
    def shelf(self) -> shelf.Shelf:
        return shelf.Shelf(self.store, {ref: text for ref, (kind, text) in self.added.items() if kind != "file"})

    @cached_property
    def readings(self) -> dict[str, list[Reading]]:
        """Each document's extractions, ended ones too, oldest first."""
        query = "SELECT id, ref, document, blocks, sections, live, scheme, quoting FROM readings ORDER BY clock, id"
        by_ref = defaultdict(list)
        for row in self.graph.remembered("readings", lambda: self.graph.rows(query)):
            by_ref[row[1]].append(Reading(*row))
        return by_ref

    @cached_property
    def misquoting(self) -> set[str]:
        """The extractions, ended ones too, with a claim whose quote was not found."""
        quoting: set[str] = set()
        for readings in self.readings.values():
            quoting.update(reading.id for reading in readings if reading.quoting)
        query = "SELECT DISTINCT event FROM stated_claims WHERE kind = 'extraction' AND quote IS NULL"
        if not quoting:
            return set()
        return quoting.intersection(self.graph.remembered("quoteless", lambda: self.graph.column(query)))

    @cached_property
    def unverified(self) -> list[Unverified]:
        """The claims of the edges that have only misquoted claims."""
        lacking = f"quote IS NULL AND {among('event', self.misquoting)}"
        query = f"""SELECT event, ref, edge, source, target FROM claims
            WHERE edge IN (SELECT edge FROM claims WHERE {lacking})
            QUALIFY bool_and({lacking}) OVER (PARTITION BY edge)"""
        return self.graph.structs(Unverified, query) if self.misquoting else []

    @cached_property
    def refs(self) -> list[str]:
        """The documents that should be in the graph. The past has no working tree to look for new ones in."""
        gate = self.shelf.gate
        wanted = {ref for ref in self.added if ref in self.shelf.kept or not gate.reason(ref)}
        if self.store.at is None:
            wanted.update(shelf.included(self.store))
        others = gate.allowed(ref for ref in self._extracted_refs() if ref not in wanted)
        if others:
            wanted.update(set(others).difference(matching(self.store.config().exclude, others)))
        return sorted(wanted)

    def _extracted_refs(self) -> list[str]:
        refs = []
        for ref, readings in self.readings.items():
            if any(reading.live for reading in readings):
                refs.append(ref)
        return refs

    def coverage(self, document: Document) -> Coverage:
        if document.ref not in self._coverages:
            self._coverages[document.ref] = Coverage(document, self.readings.get(document.ref, []))
        return self._coverages[document.ref]

    def documents(self) -> Iterator[Document]:
        return self._readable(self.refs)

    def _readable(self, refs: Iterable[str]) -> Iterator[Document]:
        for ref in refs:
            document = self.shelf.get(ref)
            if document:
                yield document

    def _is_fully_extracted(self, ref: str) -> bool:
        document = self.shelf.get(ref)
        if document is None:
            return False
        coverage = Coverage(document, self.readings[ref])
        return not coverage.pending() and all(each.is_current(coverage.document) for each in coverage.live)

    @cached_property
    def _fully_extracted(self) -> set[str]:
        """The files that are wholly extracted, with nothing stale. They are not opened until they change."""
        live = {}
        for ref, readings in self.readings.items():
            if self.shelf.is_file(ref):
                live[ref] = [each.id for each in readings if each.live]
        with Table(self.store, "settled", bool, self.check) as table:
            found = {ref: table.find(ref, ids) for ref, ids in live.items()}
            unknown = list(self._readable(ref for ref in found if found[ref] is None))
            outlines = spread(blocks.split, [(each.text, each.scheme) for each in unknown])
            # Most are never split again, so their blocks are not worth a cache file each.
            for document, outline in zip(unknown, outlines, strict=True):
                document.blocks = outline
                ref = document.ref
                found[ref] = table.get(ref, partial(self._is_fully_extracted, ref), live[ref])
        return {ref for ref in found if found[ref]}

    def pending(self) -> list[Coverage]:
        """Return the coverage of each document that has text to extract."""
        found = []
        for document in self._readable(ref for ref in self.refs if ref not in self._fully_extracted):
            coverage = self.coverage(document)
            # A wiki page that was emptied is read once more, which retires what it said.
            if coverage.pending() and (coverage.live or self._is_worth_reading(coverage.document)):
                found.append(coverage)
        return found

    def _is_worth_reading(self, document: Document) -> bool:
        if is_unfilled(document.ref, document.text):
            return False
        return document.ref in self.added or not is_listing(document.ref, document.text)

    def pending_blocks(self) -> dict[str, list[str]]:
        """Return the hashes of each document's pending blocks."""
        hashes = {}
        for coverage in self.pending():
            hashes[coverage.document.ref] = [block.hash for block in coverage.pending()]
        return hashes

    def find(self, source: str) -> Document:
        """Return the document with this path, label or source id."""
        if source in self.added:
            ref = source
        elif f"text:{source}" in self.added:
            ref = f"text:{source}"
        else:
            ref = as_ref(self.store.root, source)
        if source.startswith("src_"):
            ref = next((each for each in (*self.refs, *self.readings) if source_id(each) == source), ref)
        document = self.shelf.get(ref)
        if document is None:
            raise GrowmosError(f"no readable document {source!r}", "list the documents with `growmos scan`")
        return document

    def reconcile(self) -> list[kinds.Data]:
        """Return the events for renamed, reverted and deleted documents, and update this library to match."""
        gone = []
        for ref, readings in self.readings.items():
            if readings and ref not in self._fully_extracted and self.shelf.is_gone(ref):
                gone.append(ref)
        events: list[kinds.Data] = []
        if gone:
            events += self._follow_renames(gone)
        for ref in sorted(self.readings.keys() - self._fully_extracted):
            ended: list[Reading] = []
            document = self.shelf.get(ref)
            if document:
                revived = self.coverage(document).revive()
                if revived:
                    events.append(kinds.Restore([reading.id for reading in revived], ref))
                ended = self.coverage(document).retire_stale()
            elif ref in gone:
                ended = [reading for reading in self.readings[ref] if reading.live]
                for reading in ended:
                    reading.live = False
            if ended:
                events.append(kinds.Retire([reading.id for reading in ended], ref))
        return events

    def _follow_renames(self, gone: list[str]) -> Iterator[kinds.Move]:
        """Move the extractions of each vanished document to the pending document that best matches it."""
        unclaimed = {coverage.document.ref: coverage for coverage in self.pending()}
        for _, old, new in sorted(self._rename_candidates(gone, unclaimed)):
            if self.readings[old] and new in unclaimed:
                moved = self.readings[old]
                self.readings[old] = []
                self.readings[new] = moved + self.readings[new]
                del self._coverages[new], unclaimed[new]
                yield kinds.Move([reading.id for reading in moved], new, was=old)

    def _rename_candidates(self, gone: list[str], pending: dict[str, Coverage]) -> Iterator[tuple[float, str, str]]:
        """Yield (cost, old ref, new ref) where the new document has at least half of the old one's blocks or quotes.

        A lower cost is a better match, and any match by blocks beats one by quotes.
        """
        schemes = {reading.scheme for old in gone for reading in self.readings[old]}
        refs_by_block, bare_headings = _index_blocks(pending, schemes)
        unread = [coverage.document for coverage in pending.values() if not coverage.readings]
        for old in gone:
            readings = [reading for reading in self.readings[old] if reading.live] or self.readings[old][-1:]
            read: set[str] = set()
            for reading in readings:
                read.update(reading.blocks)
            read -= bare_headings
            shared: Counter[str] = Counter()
            for block in read:
                shared.update(refs_by_block.get(block, ()))
            by_blocks = [new for new, count in shared.items() if 2 * count >= len(read)]
            for new in by_blocks:
                yield -shared[new] / len(read), old, new
            if not by_blocks:
                for share, new in self._quoted_in(readings, unread):
                    yield 1 - share, old, new
            # An extraction with no blocks to compare is matched by the hash of the whole text.
            versions = {reading.document for reading in readings if read.isdisjoint(reading.blocks)}
            for version in versions:
                for new, coverage in pending.items():
                    if coverage.document.is_version(version):
                        yield -1, old, new

    def _quoted_in(self, readings: list[Reading], documents: list[Document]) -> Iterator[tuple[float, str]]:
        """Yield (share by length, ref) for each document that has at least half of these extractions' quotes."""
        events = among("event", (reading.id for reading in readings))
        query = f"SELECT DISTINCT quote FROM stated_claims WHERE {events} AND quote IS NOT NULL"
        if not documents:
            return
        quotes: list[str] = self.graph.column(query)
        if not quotes:
            return
        for document in documents:
            share = sum(len(quote) for quote in quotes if document.line_of_quote(quote)) / sum(map(len, quotes))
            if share >= 0.5:
                yield share, document.ref
