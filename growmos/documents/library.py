"""All the documents beside all the extractions: what is pending, and what moved, returned or went."""

from collections import Counter, defaultdict
from collections.abc import Iterator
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
    """A claim of an edge for which no source has given a quote that its text holds."""

    event: str
    ref: str
    edge: str
    source: str
    target: str


class Library:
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
        query = "SELECT id, ref, document, blocks, sections, live, scheme, quoting FROM readings ORDER BY clock, id"
        by_ref = defaultdict(list)
        for row in self.graph.remembered("readings", lambda: self.graph.rows(query)):
            by_ref[row[1]].append(Reading(*row))
        return by_ref

    @cached_property
    def misquoting(self) -> set[str]:
        """The extractions, ended ones too, with a claim whose quote was not found."""
        quoting = {reading.id for readings in self.readings.values() for reading in readings if reading.quoting}
        query = "SELECT DISTINCT event FROM stated_claims WHERE kind = 'extraction' AND quote IS NULL"
        return quoting and quoting.intersection(self.graph.remembered("quoteless", lambda: self.graph.column(query)))

    @cached_property
    def unverified(self) -> list[Unverified]:
        lacking = f"quote IS NULL AND {among('event', self.misquoting)}"
        query = f"""SELECT event, ref, edge, source, target FROM claims
            WHERE edge IN (SELECT edge FROM claims WHERE {lacking})
            QUALIFY bool_and({lacking}) OVER (PARTITION BY edge)"""
        return self.graph.structs(Unverified, query) if self.misquoting else []

    @cached_property
    def refs(self) -> list[str]:
        """The documents that should be in the graph. The past has no working tree to look for new ones in."""
        wanted = {*self.added, *(shelf.included(self.store) if self.store.at is None else ())}
        if others := [ref for ref in self._extracted() if ref not in wanted]:
            wanted.update(set(others).difference(matching(self.store.config().exclude, others)))
        return sorted(wanted)

    def _extracted(self) -> list[str]:
        return [ref for ref, readings in self.readings.items() if any(reading.live for reading in readings)]

    def coverage(self, document: Document) -> Coverage:
        if document.ref not in self._coverages:
            self._coverages[document.ref] = Coverage(document, self.readings.get(document.ref, []))
        return self._coverages[document.ref]

    def documents(self) -> Iterator[Document]:
        return (document for ref in self.refs if (document := self.shelf.get(ref)))

    def _is_settled(self, ref: str) -> bool:
        document = self.shelf.get(ref)
        if document is None:
            return False
        coverage = Coverage(document, self.readings[ref])
        return not coverage.pending() and all(each.is_current(coverage.document) for each in coverage.live)

    @cached_property
    def _settled(self) -> set[str]:
        """The files that are wholly extracted, with nothing stale. They are not opened until they change."""
        live = {
            ref: [each.id for each in readings if each.live]
            for ref, readings in self.readings.items()
            if self.shelf.is_file(ref)
        }
        with Table(self.store, "settled", bool, self.check) as table:
            found = {ref: table.find(ref, ids) for ref, ids in live.items()}
            unknown = [document for ref in found if found[ref] is None and (document := self.shelf.get(ref))]
            outlines = spread(blocks.split, [(each.text, each.scheme) for each in unknown])
            # Most are never cut again, so their outlines are not worth a file each.
            for document, outline in zip(unknown, outlines, strict=True):
                document.blocks = outline
                ref = document.ref
                found[ref] = table.get(ref, partial(self._is_settled, ref), live[ref])
        return {ref for ref in found if found[ref]}

    def pending(self) -> list[Coverage]:
        documents = filter(None, (self.shelf.get(ref) for ref in self.refs if ref not in self._settled))
        waiting = (coverage for coverage in map(self.coverage, documents) if coverage.pending())
        # A wiki page that was emptied is read once more, which retires what it said.
        return [each for each in waiting if each.live or self._is_worth_reading(each.document)]

    def _is_worth_reading(self, document: Document) -> bool:
        if is_unfilled(document.ref, document.text):
            return False
        return document.ref in self.added or not is_listing(document.ref, document.text)

    def pending_blocks(self) -> dict[str, list[str]]:
        return {each.document.ref: [block.hash for block in each.pending()] for each in self.pending()}

    def find(self, source: str) -> Document:
        """The document with this path, label or source id."""
        labelled = [each for each in (source, f"text:{source}") if each in self.added]
        ref = labelled[0] if labelled else as_ref(self.store.root, source)
        if source.startswith("src_"):
            ref = next((each for each in (*self.refs, *self.readings) if source_id(each) == source), ref)
        document = self.shelf.get(ref)
        if document is None:
            raise GrowmosError(f"no readable document {source!r}", "list the documents with `growmos scan`")
        return document

    def reconcile(self) -> list[kinds.Data]:
        """The events that follow renames, reverts and deletions. This library then stands as if they were written."""
        gone = [
            ref for ref, own in self.readings.items() if own and ref not in self._settled and self.shelf.is_gone(ref)
        ]
        events: list[kinds.Data] = list(self._follow_renames(gone)) if gone else []
        for ref in sorted(self.readings.keys() - self._settled):
            ended: list[Reading] = []
            if document := self.shelf.get(ref):
                if revived := self.coverage(document).revive():
                    events.append(kinds.Restore([reading.id for reading in revived], ref))
                ended = self.coverage(document).end_spent()
            elif ref in gone:
                ended = [reading for reading in self.readings[ref] if reading.live]
                for reading in ended:
                    reading.live = False
            if ended:
                events.append(kinds.Retire([reading.id for reading in ended], ref))
        return events

    def _follow_renames(self, gone: list[str]) -> Iterator[kinds.Move]:
        """Each vanished document goes to the uncovered one that holds at least half of its blocks, or of its quotes."""
        unclaimed = {coverage.document.ref: coverage for coverage in self.pending()}
        holders: dict[str, set[str]] = defaultdict(set)
        bare = set()
        schemes = {reading.scheme for old in gone for reading in self.readings[old]}
        for ref, coverage in unclaimed.items():
            for document in {coverage.document, *map(coverage.document.under, schemes)}:
                for block in coverage.pending() if coverage.readings else document.blocks:
                    # A heading with nothing under it is shared by unrelated documents.
                    if document.is_heading(block):
                        bare.add(block.hash)
                    else:
                        holders[block.hash].add(ref)
        unread = [coverage.document for coverage in unclaimed.values() if not coverage.readings]
        matches: list[tuple[float, str, str]] = []
        for old in gone:
            readings = [reading for reading in self.readings[old] if reading.live] or self.readings[old][-1:]
            read = {block for reading in readings for block in reading.blocks if block not in bare}
            shared = Counter(ref for block in read for ref in holders.get(block, ()))
            matches += [(-count / len(read), old, new) for new, count in shared.items() if 2 * count >= len(read)]
            if not shared or 2 * max(shared.values()) < len(read):
                matches += [(1 - share, old, new) for share, new in self._quoted_in(readings, unread)]
            whole = {reading.document for reading in readings if read.isdisjoint(reading.blocks)}
            matches += [
                (-1, old, new)
                for version in whole
                for new, each in unclaimed.items()
                if each.document.is_version(version)
            ]
        for _, old, new in sorted(matches):
            if self.readings[old] and new in unclaimed:
                moved, self.readings[old] = self.readings[old], []
                self.readings[new] = moved + self.readings[new]
                del self._coverages[new], unclaimed[new]
                yield kinds.Move([reading.id for reading in moved], new, was=old)

    def _quoted_in(self, readings: list[Reading], documents: list[Document]) -> Iterator[tuple[float, str]]:
        """The documents that hold at least half of what these extractions quoted, each with its share by length."""
        events = among("event", (reading.id for reading in readings))
        query = f"SELECT DISTINCT quote FROM stated_claims WHERE {events} AND quote IS NOT NULL"
        quotes: list[str] = self.graph.column(query) if documents else []
        for document in documents if quotes else ():
            share = sum(len(quote) for quote in quotes if document.line_of_quote(quote)) / sum(map(len, quotes))
            if share >= 0.5:
                yield share, document.ref
