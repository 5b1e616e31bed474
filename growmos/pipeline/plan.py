"""What one `apply` is going to write. Nothing is written until every answer in it has been accepted."""

from pathlib import Path

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.documents.document import Document
from growmos.documents.library import Library
from growmos.events import kinds
from growmos.graph.names import find_entity
from growmos.graph.rows import Entity
from growmos.pipeline.packets import Target
from growmos.projections.snapshots import snapshot


class Plan:
    """Collects the events, files, report lines and warnings of one `apply`.

    `followed` holds the events for documents that were renamed, deleted or restored since the last scan.
    """

    def __init__(self, store: Store, model: str = "") -> None:
        self.store = store
        self.model = model
        self.config = store.config()
        self.graph = snapshot(store)
        self.library = Library(store, self.graph)
        self.followed = self.library.reconcile()
        self.events: list[kinds.Data] = []
        # Text is saved as it is, and anything else as JSON.
        self.files: dict[Path, object] = {}
        self.report: list[str] = []
        self.warnings: list[str] = []
        # The first event that a planner wrote to the personal scope, which is a log of its own.
        self.event: str | None = None
        self.next_step = "growmos next"

    def document(self, target: Target) -> Document:
        if not target.source:
            raise GrowmosError("the answer does not say which document it is about", "add --source PATH")
        return self.library.find(target.source)

    def entity(self, target: Target) -> Entity:
        if not target.entity:
            raise GrowmosError("the answer does not say which entity it is about", "add --entity NAME")
        return find_entity(self.graph, target.entity)
