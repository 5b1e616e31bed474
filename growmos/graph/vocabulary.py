"""Matches the words of a question to the terms that the graph holds, through typos."""

from collections.abc import Iterable, Sequence

from growmos.projections import terms
from growmos.projections.snapshots import Snapshot

MOST_TERMS = 64
_SHORTEST_CORRECTED = 4


def needle(term: str) -> str:
    """What to look for in a passage. One character of unspaced text lies inside the indexed pairs."""
    return term if len(term) == 1 and terms.is_unspaced(term) else f" {term} "


def spreads(graph: Snapshot, wanted: Sequence[str], where: str = "true") -> list[int]:
    """How many passages there are, then how many have each term."""
    counts = "".join(f", count_if(contains(names, ${n}) OR contains(text, ${n}))" for n in range(1, len(wanted) + 1))
    found = graph.rows(f"SELECT count(*){counts} FROM passages WHERE {where}", *map(needle, wanted))
    return [count or 0 for count in found[0]]


def corrections(graph: Snapshot, words: Iterable[str]) -> dict[str, list[str]]:
    """For each word that is in no passage, the terms of names that are one slip away, or two if it is long."""
    spelled = {
        terms.stem(word): word.casefold() for word in words if len(word) >= _SHORTEST_CORRECTED and word.isalpha()
    }
    stems = [stem for stem in spelled if not terms.is_unspaced(stem)][:MOST_TERMS]
    stems = [stem for stem, spread in zip(stems, spreads(graph, stems)[1:], strict=True) if not spread] if stems else []
    if not stems:
        return {}
    found = graph.rows(
        """WITH alike AS MATERIALIZED (
            SELECT stem, word, term
            FROM (SELECT unnest($1::VARCHAR[]) AS stem, unnest($2::VARCHAR[]) AS word),
                (SELECT DISTINCT unnest(string_split(names, ' ')) AS term FROM passages)
            WHERE length(term) >= 4 AND jaro_similarity(stem, term, 0.78) > 0
        )
        SELECT stem, term FROM (
            SELECT stem, term, length(word) AS size,
                least(damerau_levenshtein(stem, term), damerau_levenshtein(word, term)) AS slips
            FROM alike
        ) WHERE slips <= if(size < 9, 1, 2)
        QUALIFY slips = min(slips) OVER (PARTITION BY stem) ORDER BY ALL""",
        stems,
        [spelled[stem] for stem in stems],
    )
    close: dict[str, list[str]] = {}
    for stem, term in found:
        close.setdefault(stem, []).append(term)
    return {stem: meant[:3] for stem, meant in close.items()}


def query_terms(graph: Snapshot, text: str) -> dict[str, float]:
    """What to look for, and how much each term weighs."""
    typed = (terms.content_terms(text) or terms.terms(text))[:MOST_TERMS]
    words = [word for word in terms.pieces(text) if word.lower() not in terms.STOP_WORDS]
    guessed = [term for meant in corrections(graph, words).values() for term in meant]
    return {needle(term): 0.7 for term in guessed} | {needle(term): 1.0 for term in typed}
