"""Edges as they are shown: with their sources, each quote's current line, and their marks."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from growmos.base.text import arrow, one_line, quoted
from growmos.documents.library import Library
from growmos.formats.office import page_of
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.periods import Period, periods_of
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

_SHOWN_SOURCES = 2
_SHOWN_NAME_CHARS = 120


class Citation(msgspec.Struct):
    """One source of a fact, and whether that source still supports it."""

    ref: str
    line: int | None
    quote: str | None
    event: str
    # False where someone named this source with `link --source`, and nobody checked the text.
    extracted: bool
    stale: bool = False
    superseded: bool = False
    # In a PDF.
    page: int | None = None
    # What the status of the decision record says: "superseded", "rejected", "proposed" or nothing.
    decision: str = ""
    # It was to come with a quote, and has none that the text holds.
    unverified: bool = False
    # The linked repository that `ref` is in.
    repo: str | None = None

    def __str__(self) -> str:
        place = one_line(self.ref, _SHOWN_NAME_CHARS)
        if self.repo:
            place = f"{self.repo}:{place}"
        if self.page:
            place += f" p. {self.page}"
        elif self.line:
            place += f":{self.line}"
        if self.extracted or self.ref.startswith(("session:", "import:")):
            return place
        return f"{place} (by hand)"


class Edge(rows.Relation):
    """A relation with the names of its ends, its citations (best first) and the periods in which it holds."""

    source_name: str
    target_name: str
    citations: list[Citation] = []
    periods: list[Period] = []

    def __str__(self) -> str:
        places = list({(each.repo, each.ref): str(each) for each in reversed(self.citations)}.values())[::-1]
        more = f" +{len(places) - _SHOWN_SOURCES}" if len(places) > _SHOWN_SOURCES else ""
        notes = [self.id, f"from: {', '.join(places[:_SHOWN_SOURCES])}{more}", *self.caveats()]
        if self.predicate == "rejects":  # Its quote is the reason, which is what people ask for.
            for citation in self.citations:
                if citation.quote and citation.line:
                    notes.append(f"because {quoted(citation.quote, 240)}")
                    break
        return f"{self.arrow()}  [{'; '.join(notes)}]"

    def caveats(self) -> list[str]:
        """Return the edge's dates and marks, as they are shown."""
        if len(self.periods) > 1:
            return [", ".join(map(str, self.periods)), *self.marks]
        return with_period(self.when, self.marks)

    def uncited(self) -> str:
        """Return the edge as text, without its id and sources."""
        return f"{self.arrow()}  [{'; '.join(self.caveats())}]" if self.caveats() else self.arrow()

    def arrow(self) -> str:
        return arrow(self.source_name, self.predicate, self.target_name)


def with_period(when: dict[str, str | None] | None, marks: list[str]) -> list[str]:
    """The dates and the marks, as they are shown. The mark `ended` stands with its date."""
    words = {"start": "since", "end": "ended" if "ended" in marks else "until"}
    dated = {words[key]: date for key, date in (when or {}).items() if date}
    notes = [f"{word} {one_line(date, 20)}" for word, date in dated.items()]
    return notes + [mark for mark in marks if mark not in dated]


def cited_edges(library: Library, ids: Sequence[str]) -> list[Edge]:
    """Return the edges with these ids, in this order, with their citations and marks."""
    graph = library.graph
    if not ids:
        return []
    found, claims = graph.both(
        f"""SELECT edge.*, tail.name, head.name
        FROM (SELECT {rows.RELATION} FROM relations WHERE {among("id", ids)}) AS edge
        JOIN entities AS tail ON tail.id = source JOIN entities AS head ON head.id = target""",
        f"""SELECT edge, ref, line, quote, event, kind <> 'link' FROM claims
        WHERE {among("edge", ids)} ORDER BY clock, event, position""",
    )
    edges = [Edge(*row) for row in found]
    citations = defaultdict(list)
    for edge_id, *claim in claims:
        citations[edge_id].append(placed(library, Citation(*claim)))
    watch = Watch(library.store, graph)
    for edge in edges:
        edge.citations = sorted(
            citations[edge.id], key=lambda each: (each.unverified, each.stale, each.decision, not each.line)
        )
        edge.periods = periods_of(graph, edge.id) if edge.when else []
        edge.marks = standing.of_edge(graph, watch, edge, edge.citations)
    by_id = {edge.id: edge for edge in edges}
    return [by_id[edge] for edge in ids if edge in by_id]


def placed(library: Library, citation: Citation, *, of_claim: bool = True) -> Citation:
    """Update the citation's line and marks from the document as it is now. A mention needs no quote."""
    citation.repo = library.store.linked or None
    if not citation.extracted or library.store.is_joined:
        return citation
    readings = [each for each in library.readings.get(citation.ref, ()) if each.id == citation.event]
    citation.unverified = of_claim and not citation.quote and any(each.quoting for each in readings)
    document = library.shelf.get(citation.ref)
    if document is None:
        if library.store.at is None and library.shelf.is_gone(citation.ref):
            citation.stale = True
            citation.line = None
        return citation
    find = document.under(readings[0].scheme).line_of_quote if readings else document.line_of
    citation.line = find(citation.quote, citation.line or 1) if citation.quote else None
    if citation.line and citation.ref in library.added and library.added[citation.ref][0] == "pdf":
        citation.page = page_of(document.text, citation.line)
    if not readings and citation.event in harvests(library.graph):
        # What a superseded record says of its own status still holds.
        citation.stale = of_claim and citation.line is None
    else:
        citation.stale = not all(reading.is_current(document) for reading in readings)
        citation.decision = document.mark
        citation.superseded = document.mark == "superseded"
    return citation


def harvests(graph: Snapshot) -> set[str]:
    """Return the ids of all harvest events."""
    return graph.remembered("harvests", lambda: set(graph.column("SELECT id FROM log WHERE kind = 'harvest'")))
