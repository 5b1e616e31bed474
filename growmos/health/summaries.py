"""Caches a summary of the whole store, with its warnings. Reading one back needs no DuckDB."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from growmos.base.cache import cached
from growmos.base.store import Store

if TYPE_CHECKING:
    from growmos.documents.library import Library

T = TypeVar("T")


def kept_summary(store: Store, name: str, shape: type[T], summarise: Callable[[Library], T], given: str = "") -> T:
    """What `summarise` makes of the store. A summary of the past is not kept."""

    def compute() -> tuple[T, list[str]]:
        from growmos.documents.library import Library
        from growmos.projections.snapshots import snapshot

        warnings: list[str] = []
        library = Library(store.replace(on_warning=warnings.append, warned=set()), snapshot(store))
        return summarise(library), warnings

    with_warnings: Any = tuple.__class_getitem__((shape, list[str]))
    summary, warnings = cached(store, name, with_warnings, compute, given) if store.at is None else compute()
    store.warn(*warnings)
    return summary
