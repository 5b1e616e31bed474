"""The graph's size and shape."""

from __future__ import annotations

from typing import TYPE_CHECKING

from growmos.base.result import Result

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot


class Health(Result):
    """Counts that describe the graph: the row of the SQL table `health`."""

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
        """Whether a graph of some size has more than a fifth of its nodes outside its largest component."""
        return self.nodes >= 10 and self.largest_component < 0.8 * self.nodes


def health(graph: Snapshot) -> Health:
    return graph.remembered("health", lambda: graph.structs(Health, "FROM health")[0])
