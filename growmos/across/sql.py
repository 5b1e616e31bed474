"""`sql`, over this repository's graph or over several joined."""

import re
from collections.abc import Sequence

from growmos.base.parameters import SQL_LIMIT, SQL_TIMEOUT
from growmos.base.store import Store
from growmos.retrieval import sql as one_sql


def sql(
    store: Store,
    text: str,
    *,
    limit: int = SQL_LIMIT.default,
    seconds: float = SQL_TIMEOUT.default,
    attach: Sequence[str] = (),
    repos: Sequence[str] = (),
) -> one_sql.Table:
    """Run a query. With `repos` the tables are the joined graph's, and each repository's own are NAME.TABLE."""
    named: dict[str, Store] = {}
    if repos:
        from growmos.across.joining import joined_graph

        store, parts, _ = joined_graph(store, repos)
        for part in parts:  # A repository's own store comes before its harvest.
            named.setdefault(re.sub(r"\W", "_", part.name).lower(), part.store)
    return one_sql.sql(store, text, limit=limit, seconds=seconds, attach=attach, stores=named)
