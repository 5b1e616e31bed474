"""Resolves a cited edge id, which may be shortened or from before a merge, to the current one."""

import re

from growmos.base.errors import GrowmosError
from growmos.projections.snapshots import Snapshot

EDGE_ID = re.compile(r"r_[0-9a-f]{4,12}")

# Any id that the edge could have had while its ends were merged or renamed step by step.
_BY_FORMER_ID = """
    SELECT DISTINCT edge FROM claim_history AS claim
    LEFT JOIN identity AS tail ON tail.entity = claim.source
    LEFT JOIN identity AS head ON head.entity = claim.target
    WHERE starts_with('r_' || sha256(
        coalesce(tail.written, source) || '|' || predicate_key || '|' || coalesce(head.written, target)
    ), ?) LIMIT 2"""


def current_edge_id(graph: Snapshot, cited: str) -> str | None:
    """Return the current id of the one edge that has or had an id with this prefix. It may have ended."""
    found: list[str] = graph.column("SELECT id FROM relations WHERE starts_with(id, ?) LIMIT 2", cited)
    found = found or graph.column(_BY_FORMER_ID, cited)
    if len(found) > 1:
        raise GrowmosError(f"{cited} is the start of several edge ids", "give more of it")
    return found[0] if found else None


def find_edge_id(graph: Snapshot, cited: str) -> str:
    """Like `current_edge_id`, but raise if there is no such edge."""
    edge = current_edge_id(graph, cited) if EDGE_ID.fullmatch(cited) else None
    if edge is None:
        raise GrowmosError(f"no edge has the id {cited!r}", "`growmos show NAME` lists an entity's edges")
    return edge


def edge_ids(graph: Snapshot, entity: str) -> list[str]:
    """Return the ids of the edges that start or end at the entity."""
    return graph.column("SELECT id FROM relations WHERE source = $1 OR target = $1 ORDER BY id", entity)
