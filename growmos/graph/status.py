"""`status`: the graph's shape, and the work that waits."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from growmos.graph.domains import Domain
from growmos.graph.unchanged import kept_summary
from growmos.result import Result
from growmos.store import Store
from growmos.text import counted

if TYPE_CHECKING:
    from growmos.documents.library import Library


class Health(Result):
    nodes: int
    edges: int
    components: int
    largest_component: int
    density: float
    isolated: int
    surface_forms: int
    compression_ratio: float
    provisional: int

    def is_scattered(self) -> bool:
        return self.nodes >= 10 and self.largest_component < 0.8 * self.nodes


class Point(msgspec.Struct):
    commit: str
    date: str
    health: Health


class Status(Health):
    sources: int
    pending_sources: int
    stale_profiles: int
    schema_version: int
    events: int
    uncommitted_events: int
    signals: list[str] = []
    domains: list[Domain] = []
    trend: list[Point] = []

    def render(self) -> str:
        lines = [
            f"{counted(self.nodes, 'entity')}, {counted(self.edges, 'edge')}, {counted(self.sources, 'source')}, "
            f"{counted(self.events, 'event')} (schema v{self.schema_version})",
            f"{counted(self.components, 'component')} (largest {self.largest_component:,}), "
            f"{self.isolated:,} isolated, density {self.density}, "
            f"{counted(self.surface_forms, 'name')} ({self.compression_ratio} per entity)",
        ]
        lines += [f"records in {domain}" for domain in self.domains[:20]]
        if len(self.trend) > 1:
            moves = (
                f"{label} {' → '.join(f'{getattr(point.health, key):,}' for point in self.trend)}"
                for key, label in (("nodes", "entities"), ("edges", "edges"), ("components", "components"))
            )
            lines.append(f"over the last {len(self.trend)} commits that changed it: {'; '.join(moves)}")
        return "\n".join(lines + [f"! {signal}" for signal in self.signals])


def status(store: Store) -> Status:
    def measured(library: Library) -> Status:
        from growmos.graph.health import drift_signals, status_of, trend

        found = status_of(library)
        found.signals += drift_signals(library)
        found.trend = trend(store)
        return found

    return kept_summary(store, "status", Status, measured)
