"""Caches a summary of the whole store, with its warnings. Reading one back needs no DuckDB."""

from __future__ import annotations

from collections.abc import Callable
from types import GenericAlias
from typing import TYPE_CHECKING, Any, TypeVar

from growmos.base.cache import cached
from growmos.base.store import Store

if TYPE_CHECKING:
    from growmos.documents.library import Library

T = TypeVar("T")


def cached_summary(store: Store, name: str, shape: type[T], summarise: Callable[[Library], T], given: str = "") -> T:
    """Return what `summarise` makes of the store, and repeat its warnings. A summary of the past is not cached."""

    def compute() -> tuple[T, list[str]]:
        from growmos.documents.library import Library
        from growmos.projections.snapshots import snapshot

        warnings: list[str] = []
        library = Library(store.warning_into(warnings), snapshot(store))
        return summarise(library), warnings

    summary: T
    if store.at is None:
        shape_with_warnings: Any = GenericAlias(tuple, (shape, list[str]))
        summary, warnings = cached(store, name, shape_with_warnings, compute, given)
    else:
        summary, warnings = compute()
    store.warn(*warnings)
    return summary
