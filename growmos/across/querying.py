"""`query`, over this repository's graph or over several joined."""

from collections.abc import Sequence
from functools import partial

from growmos.base.store import Store
from growmos.retrieval.facts import query as one_query


def query(
    store: Store,
    question: str,
    *,
    seeds: Sequence[str] = (),
    hops: int | None = None,
    max_triples: int | None = None,
    budget: int | None = None,
    triples_only: bool = False,
    repos: Sequence[str] = (),
) -> one_query.Answer:
    """Answer with cited facts from this repository's graph, joined with those of `repos`."""
    walk = partial(
        one_query.query, seeds=seeds, hops=hops, max_triples=max_triples, budget=budget, triples_only=triples_only
    )
    if not repos:
        return walk(store, question)
    from growmos.across.joining import joined_graph

    joined = joined_graph(store, repos)
    return walk(joined.store, question, cite=joined.cite)
