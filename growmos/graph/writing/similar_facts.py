"""Finds the facts between two entities that may repeat or oppose each other."""

import re

from growmos.base import terms
from growmos.base.store import Store
from growmos.base.text import arrow
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot

_ALIKE_PREDICATES = 0.55
_DENIAL = re.compile(r"\b(not|never|no longer|cannot|avoids?|forbids?|prohibits?|bans?)\b|n['’]t\b", re.IGNORECASE)


def _are_alike_in_words(predicate: str, other: str) -> bool:
    """Whether two predicates share a word, or exactly one of them is a negation."""
    shared = set(terms.content_terms(predicate)).intersection(terms.content_terms(other))
    return bool(shared) or bool(_DENIAL.search(predicate)) != bool(_DENIAL.search(other))


def facts_like(graph: Snapshot, source: str, predicate: str, target: str) -> list[str]:
    """The known edges that a new one may repeat or oppose, by words alone: `link` loads no model."""
    ends = [source, target]
    query = f"""SELECT edge.id, tail.name, predicate, head.name FROM relations AS edge
        JOIN entities AS tail ON tail.id = source JOIN entities AS head ON head.id = target
        WHERE {among("source", ends)} AND {among("target", ends)} AND (source <> target OR $1) ORDER BY 1"""
    found = []
    for key, tail, its_predicate, head in graph.rows(query, source == target):
        if its_predicate == predicate or _are_alike_in_words(predicate, its_predicate):
            found.append(f"{arrow(tail, its_predicate, head)}  [{key}]")
    return found


def fact_pairs(store: Store, graph: Snapshot) -> list[tuple[str, str]]:
    """Return pairs of edges between the same two entities, either way round, with similar predicates.

    The ids of a pair are sorted. Two facts from one source are no disagreement, and nor are two harvested facts.
    """
    from growmos.index.meaning import Meaning

    query = """WITH doubled AS (
            SELECT id, predicate, least(source, target) AS low, greatest(source, target) AS high FROM relations
            QUALIFY count(*) OVER (PARTITION BY low, high) > 1
        ), told AS (
            SELECT edge AS id, list(if(kind = 'link' AND NOT starts_with(author, 'import:'), event, ref)) AS tellers,
                bool_and(kind = 'harvest') AS harvested
            FROM claims WHERE edge IN (SELECT id FROM doubled) GROUP BY edge
        ), edges AS (FROM doubled JOIN told USING (id))
        SELECT a.predicate, b.predicate, list((a.id, b.id)) FROM edges AS a JOIN edges AS b USING (low, high)
        WHERE a.id < b.id AND NOT list_has_any(a.tellers, b.tellers) AND NOT (a.harvested AND b.harvested)
        GROUP BY ALL ORDER BY 1, 2"""
    rows = graph.rows(query)
    unlike = [(one, other) for one, other, _ in rows if one != other and not _are_alike_in_words(one, other)]
    cosines = Meaning(store).between(unlike) if unlike else {}
    apart = {pair for pair in unlike if cosines.get(pair, 0) < _ALIKE_PREDICATES}
    similar = []
    for one, other, pairs in rows:
        if (one, other) not in apart:
            similar += pairs
    return sorted(similar)
