"""`status`: the graph's shape, and the work that waits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from growmos.base.store import Store
from growmos.events.files import is_as_committed
from growmos.events.manifests import SUFFIX
from growmos.health.reports import Status
from growmos.health.summaries import cached_summary

if TYPE_CHECKING:
    from growmos.documents.library import Library


def status(store: Store) -> Status:
    """Return the store's status, from the cache if nothing has changed."""

    def measure(library: Library) -> Status:
        from growmos.health.measures import drift_signals, status_of, trend

        found = status_of(library)
        found.signals += drift_signals(library)
        found.trend = trend(store)
        return found

    if not any(store.cache.glob(f"*{SUFFIX}")) and is_as_committed(store):
        from growmos.health.measures import trend

        trend(store)  # A fresh clone then reads the log once: today's snapshot grows from those of the trend.
    return cached_summary(store, "status", Status, measure)
