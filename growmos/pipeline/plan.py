"""What one `apply` is going to write. Nothing is written until every answer in it has been accepted."""

from pathlib import Path

from growmos.documents.library import Library
from growmos.events import kinds
from growmos.projections.snapshots import snapshot
from growmos.store import Store


class Plan:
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
