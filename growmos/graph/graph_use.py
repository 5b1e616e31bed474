"""Whether a team keeps a graph, and so wants to hear of documents to extract."""

from typing import Literal

from growmos.base.cache import cached
from growmos.base.store import Store

# "always" mentions documents to extract. "auto" does so once the team has begun a graph.
GraphMode = Literal["always", "auto"]

# `harvest` needs no agent, and `record --about` only names a topic, so neither begins a graph.
_BEGUN = """SELECT 1 FROM live_log
    WHERE kind IN ('link', 'extraction', 'source') OR (kind = 'remember' AND (data ->> 'source') <> 'records')
    LIMIT 1"""


def has_begun_graph(store: Store) -> bool:
    """Whether anyone has extracted or added a document, or stated a fact."""

    def look() -> bool:
        from growmos.projections.snapshots import snapshot

        return bool(snapshot(store).value(_BEGUN))

    return cached(store, "graph-begun", bool, look) if store.at is None else look()


def wants_documents(store: Store, graph: GraphMode) -> bool:
    return graph == "always" or has_begun_graph(store)
