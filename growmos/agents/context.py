"""`context`: the brief, kept until anything that it rests on changes. Reading it back needs no DuckDB."""

import os

import msgspec
from blake3 import blake3

from growmos import __version__, dates, git
from growmos.documents.shelf import included
from growmos.events.files import WorkingFiles, uncommitted_files
from growmos.result import Result
from growmos.store import Store

BUDGET = 800


class Brief(Result):
    text: str
    tokens: int
    # The hashes of the blocks that await extraction, by document.
    pending: dict[str, list[str]]

    def render(self) -> str:
        return self.text


class _Kept(msgspec.Struct):
    state: str
    documents: list[str]
    stamps: list[tuple[int, int]]
    brief: Brief


def _stamps(store: Store, paths: list[str]) -> list[tuple[int, int]]:
    stamps = []
    for path in paths:
        try:
            found = os.stat(os.path.join(store.root, path))
            stamps.append((found.st_size, found.st_mtime_ns))
        except (OSError, ValueError):
            stamps.append((0, 0))
    return stamps


def context(store: Store, budget: int = BUDGET) -> Brief:
    documents = included(store)
    position = git.line(store.root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
    inputs = [__version__, dates.today(), position, store.config(), documents, uncommitted_files(store)]
    state = blake3(msgspec.json.encode([*inputs, WorkingFiles(store.root).names()])).hexdigest(16)
    name = f"brief-{budget}.json"
    kept = store.recall(name, _Kept) if store.at is None else None
    if kept and kept.state == state and kept.stamps == _stamps(store, kept.documents):
        return kept.brief

    from growmos.agents.brief import compose
    from growmos.documents.library import Library
    from growmos.projections.snapshots import snapshot

    library = Library(store, snapshot(store))
    stamps = _stamps(store, library.refs)
    brief = compose(library, budget)
    # A damaged log is warned of on every read, which a kept brief would not do.
    if store.at is None and not library.graph.manifest.problems:
        store.keep(name, _Kept(state, library.refs, stamps, brief))
    return brief
