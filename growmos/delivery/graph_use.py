"""Whether a team keeps a graph, and so wants to hear of documents to extract."""

from typing import Literal

from growmos.base.store import Store

# "always" mentions documents to extract. "auto" does so once the team has begun a graph.
GraphMode = Literal["always", "auto"]

# `harvest` needs no agent, and `record --about` only names a topic, so neither begins a graph.
_BEGUN = """SELECT 1 FROM live_log
    WHERE kind IN ('link', 'extraction', 'source') OR (kind = 'remember' AND (data ->> 'source') <> 'records')
    LIMIT 1"""


def has_begun_graph(store: Store) -> bool:
    """Whether anyone has extracted or added a document, or stated a fact."""
    from growmos.projections.snapshots import snapshot

    return bool(snapshot(store).value(_BEGUN))


def wants_documents(store: Store, graph: GraphMode) -> bool:
    return graph == "always" or has_begun_graph(store)
