"""Lists the blocks that await extraction.

Hooks ask after every turn and commit, so the answer is cached across the many writes that cannot change it.
"""

import re

from growmos.base import tracking
from growmos.base.cache import Table, cached
from growmos.base.store import Store
from growmos.events import kinds
from growmos.events.files import WorkingFiles

_DOCUMENT_KINDS = kinds.Extraction, kinds.Source, kinds.Control, kinds.Redact


@tracking.tracked
def _log_files_on_documents(store: Store) -> list[str]:
    """Return the log's files that may hold an event about a document. Each file is read only once."""
    log = WorkingFiles(store.root)
    names = log.names()
    with Table(store, "log-files-on-documents", dict[str, bool]) as table:
        known = table.find("") or {}
        new = [name for name in names if name not in known]
        if new:
            wanted = "|".join(name for name, kind in kinds.KINDS.items() if issubclass(kind, _DOCUMENT_KINDS))
            pattern = re.compile(rf'"kind":\s*"(?:{wanted})"'.encode())
            for name, content in zip(new, log.read(new), strict=True):
                is_cut_short = not content.endswith(b"}\n")
                known[name] = is_cut_short or bool(pattern.search(content))
            table.put("", {name: known[name] for name in names}, {})
    return [name for name in names if known[name]]


def backlog(store: Store) -> dict[str, list[str]]:
    """Return the hashes of the blocks that await extraction, by document."""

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
