"""The blocks that await extraction. Hooks ask after every turn and commit, and most writes cannot change the answer."""

import re

from growmos.base import tracking
from growmos.base.cache import Table, cached
from growmos.base.store import Store
from growmos.events import kinds
from growmos.events.files import WorkingFiles

_OF_DOCUMENTS = kinds.Extraction, kinds.Source, kinds.Control, kinds.Redact


@tracking.tracked
def _log_files_on_documents(store: Store) -> list[str]:
    """The log's files that may hold an event which concerns a document. Each file is looked into once."""
    log = WorkingFiles(store.root)
    names = log.names()
    with Table(store, "log-files-on-documents", dict[str, bool]) as table:
        known = table.find("") or {}
        if new := [name for name in names if name not in known]:
            wanted = "|".join(name for name, kind in kinds.KINDS.items() if issubclass(kind, _OF_DOCUMENTS))
            pattern = re.compile(rf'"kind":\s*"(?:{wanted})"'.encode())
            for name, content in zip(new, log.read(new), strict=True):
                known[name] = not content.endswith(b"}\n") or bool(pattern.search(content))
            table.put("", {name: known[name] for name in names}, {})
    return [name for name in names if known[name]]


def backlog(store: Store) -> dict[str, list[str]]:
    """The blocks' hashes, by document."""

    def compute() -> dict[str, list[str]]:
        from growmos.documents.library import Library
        from growmos.projections.snapshots import snapshot

        _log_files_on_documents(store)  # This input stands for the whole log.
        with tracking.ignored():
            graph = snapshot(store)
        if graph.manifest.problems:
            tracking.distrust()
        library = Library(store, graph)
        library.reconcile()
        return library.pending_blocks()

    return cached(store, "backlog", dict[str, list[str]], compute)
