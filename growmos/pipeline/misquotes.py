"""Asks for a second extraction of text whose first one gave quotes that are not in it."""

from collections.abc import Iterator

from growmos.base.text import arrow, one_line
from growmos.documents.coverage import Coverage
from growmos.documents.library import Library
from growmos.formats import blocks
from growmos.formats.blocks import Block
from growmos.graph.passages import NAMED_RELATIONS
from growmos.pipeline.extraction import task_for
from growmos.pipeline.packets import Task
from growmos.projections.literals import among

_MOST_NAMED = 40
_REQUEST = (
    "An earlier answer for this text gave the relations below no quote that is in it. Answer for the whole text again, "
    "since this answer replaces that one. Copy the words that state each, or leave it out."
)


def _blocks_to_reread(library: Library, coverage: Coverage) -> dict[Block, str]:
    """Map each block whose last extraction left a fact unverified to that extraction. A second failure is final."""
    document = coverage.document
    unverified = {claim.event for claim in library.unverified}
    last: dict[str, str] = {}
    failed: set[str] = set()
    for reading in coverage.readings:
        if not reading.is_current(document):
            continue
        read = reading.covered_blocks(document)
        if reading.live:
            for block_hash in read:
                last[block_hash] = "" if block_hash in failed else reading.id
        if reading.id in library.misquoting:
            failed |= read
    return {block: last[block.hash] for block in document.blocks if last.get(block.hash) in unverified}


def misquoted(library: Library) -> list[Coverage]:
    """Return the coverage of each document that has blocks to read again."""
    refs = {claim.ref for claim in library.unverified}
    if not refs:
        return []
    found = []
    for ref in library.refs:
        if ref not in refs:
            continue
        document = library.shelf.get(ref)
        if document and _blocks_to_reread(library, library.coverage(document)):
            found.append(library.coverage(document))
    return found


def facts_to_quote(library: Library) -> set[str]:
    """Return the ids of the unverified edges that a second extraction may still mend."""
    events: set[str] = set()
    for coverage in misquoted(library):
        events.update(_blocks_to_reread(library, coverage).values())
    return {claim.edge for claim in library.unverified if claim.event in events}


def misquote_tasks(library: Library, coverage: Coverage) -> Iterator[Task]:
    """Yield an extraction task for each chunk to read again, listing the facts that lack a quote."""
    due = _blocks_to_reread(library, coverage)
    runs = blocks.chunks(coverage.document.blocks, library.store.config().chunk_chars)
    for number, run in enumerate(runs):
        wanted = [block for block in run if block in due]
        if wanted:
            events = {due[block] for block in wanted}
            edges = among("relations.id", (claim.edge for claim in library.unverified if claim.event in events))
            query = f"SELECT tail.name, predicate, head.name FROM {NAMED_RELATIONS} WHERE {edges} ORDER BY ALL LIMIT ?"
            facts = [one_line(fact) for fact in library.graph.structs(arrow, query, _MOST_NAMED)]
            task = task_for(library, coverage.document, number, len(runs), wanted)
            task.title += " · quotes to mend"
            task.material = "\n".join([_REQUEST, *facts, task.material])
            # The blocks say what is read. Without the chunk, the first task's lease does not hold this one.
            task.target.chunk = None
            yield task
