"""`next`: the work that waits, in order."""

from collections.abc import Iterator

from growmos.documents.library import Library
from growmos.events import writer
from growmos.pipeline.extraction import pending_tasks
from growmos.pipeline.packets import Packet, Task, packet
from growmos.pipeline.resolution import resolution_tasks
from growmos.projections.snapshots import snapshot
from growmos.store import Store


def _tasks(library: Library) -> Iterator[Task]:
    for coverage in library.pending():
        yield from pending_tasks(library, coverage)
    yield from resolution_tasks(library.store, library.graph)


def next_packet(store: Store) -> Packet:
    library = Library(store, snapshot(store))
    if writer.append(store, library.reconcile()):
        library = Library(store, snapshot(store))
    task = next(_tasks(library), None)
    return packet(store, task) if task else Packet(None, "✓ up to date")
