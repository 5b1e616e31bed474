"""Keeps a summary of the whole store until anything that it rests on changes. Reading one back needs no DuckDB."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import msgspec
from blake3 import blake3

from growmos import __version__
from growmos.base import dates, git
from growmos.base.store import Store
from growmos.commits.file_history import Tree
from growmos.documents.shelf import included
from growmos.events.files import WorkingFiles, uncommitted_files

if TYPE_CHECKING:
    from growmos.documents.library import Library

T = TypeVar("T")


class _Kept(msgspec.Struct):
    state: str
    files: list[str]
    stamps: list[tuple[int, int, int]]
    warnings: list[str]
    summary: msgspec.Raw


def stamps_of(store: Store, paths: list[str]) -> list[tuple[int, int, int]]:
    stamps = []
    for path in paths:
        try:
            found = os.stat(f"{store.root}/{path}")
            stamps.append((found.st_size, found.st_mtime_ns, found.st_ctime_ns))
        except (OSError, ValueError):
            stamps.append((0, 0, 0))
    return stamps


def _state(store: Store, more: object) -> str:
    position = git.line(store.root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
    inputs = [__version__, dates.today(), position, store.config(), included(store), uncommitted_files(store)]
    return blake3(msgspec.json.encode([*inputs, more, WorkingFiles(store.root).names()])).hexdigest(16)


def kept_summary(
    store: Store, name: str, shape: type[T], summarise: Callable[[Library], T], rests_on: object = None
) -> T:
    state, file = _state(store, rests_on), f"{name}.json"
    kept = store.recall(file, _Kept) if store.at is None else None
    if kept and kept.state == state + Tree(store).stamp() and kept.stamps == stamps_of(store, kept.files):
        with suppress(msgspec.DecodeError):
            summary = msgspec.json.decode(kept.summary, type=shape)
            store.warn(*kept.warnings)
            return summary

    from growmos.documents.library import Library
    from growmos.graph.anchors.watch import by_subject
    from growmos.projections.snapshots import snapshot

    warnings: list[str] = []
    library = Library(store.replace(on_warning=warnings.append, warned=set()), snapshot(store))
    anchored = (anchor.path for each in by_subject(library.graph).values() for anchor in each)
    files = sorted({*library.refs, *library.readings, *anchored})
    stamps = stamps_of(store, files)
    summary = summarise(library)
    store.warn(*warnings)
    # Mending a damaged file of the log keeps its name, so the state would not show it.
    if store.at is None and not library.graph.manifest.problems:
        state += Tree(store).stamp()  # Only now is it known which files the lessons name.
        store.keep(file, _Kept(state, files, stamps, warnings, msgspec.Raw(msgspec.json.encode(summary))))
    return summary
