"""The status and the brief as results. They are read back from the cache, so this imports no DuckDB."""

import msgspec

from growmos.base.result import Result
from growmos.base.text import counted
from growmos.graph.shape import Health
from growmos.lessons.domains import Domain


class Point(msgspec.Struct):
    """The graph's shape at one commit."""

    commit: str
    date: str
    health: Health


class Status(Health):
    """The graph's shape, with counts of the store and notices of the work that waits."""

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
        lines += [f"lessons in {domain}" for domain in self.domains[:20]]
        if len(self.trend) > 1:
            moves = []
            for key, label in (("nodes", "entities"), ("edges", "edges"), ("components", "components")):
                counts = [f"{getattr(point.health, key):,}" for point in self.trend]
                moves.append(f"{label} {' → '.join(counts)}")
            lines.append(f"over the last {len(self.trend)} commits that changed it: {'; '.join(moves)}")
        return "\n".join(lines + [f"! {signal}" for signal in self.signals])


class Brief(Result):
    """What an agent is told when its session starts."""

    text: str
    tokens: int
    # The hashes of the blocks that await extraction, by document.
    pending: dict[str, list[str]]
    # The ids of the lessons that it gives.
    lessons: list[str] = []

    def render(self) -> str:
        return self.text
