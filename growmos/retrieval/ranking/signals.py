"""The signals that a question's words and meaning give to passages and files. Each runs from 0 to 1.

| Signal | Of a passage | With `file_`, of its file |
|---|---|---|
| words | BM25 | The mean of its best passages |
| terms | | The share of the question's terms that it holds anywhere |
| exact | A version or an identifier as it was typed | |
| defines | It is the definition of a name in the question | |
| name | | The share of its name that the question holds |
| meaning | The cosine, above chance | The mean of its best passages |
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

from growmos.base import terms
from growmos.index.shards import SOURCE_SHIFT, Shard
from growmos.retrieval.ranking.weights import CHANCE_COSINE, GUESSED_SPELLING, SHORTENED_WORD
from growmos.retrieval.ranking.wording import Wording, corrections

# By the number of a passage or of a file.
Scores = Mapping[int, float]
# By the signal's name. Those that start with `file_` are of files.
Signals = dict[str, Scores]

_BEST_OF_FILE = 3
# A file with such a name goes by its folder's.
_NAMELESS = ("__init__", "index", "mod", "init", "readme", "lib", "main")


def holds_files(shard: Shard) -> bool:
    return next(iter(shard.sources.values())).kind in ("code", "document")


def file_shift(shard: Shard) -> int:
    """The shift that turns a passage's number into its file's. Outside the files' shard, a passage is its own file."""
    return SOURCE_SHIFT if holds_files(shard) else 0


def best_by_file(values: Scores, shift: int, *, padded: bool) -> Scores:
    """The mean of each file's best values. `padded` counts zeros for those that a file lacks."""
    if not shift:
        return values
    by_file = defaultdict(list)
    for n, value in values.items():
        by_file[n >> shift].append(value)
    means = {}
    for file, every in by_file.items():
        best = sorted(every)[-_BEST_OF_FILE:]
        means[file] = sum(best) / (_BEST_OF_FILE if padded else len(best))
    return means


def above_chance(cosines: Scores) -> Scores:
    return {n: cosine - CHANCE_COSINE for n, cosine in cosines.items() if cosine > CHANCE_COSINE}


@lru_cache(50_000)
def _name_parts(path: str) -> frozenset[str]:
    """The terms of a file's name."""
    folder, _, name = path.rpartition("/")
    name = name.rpartition(".")[0] or name
    if folder and name.lower() in _NAMELESS:
        name = folder.rpartition("/")[2]
    parts: set[str] = set()
    for piece in terms.pieces(name):
        if piece.lower() not in terms.STOP_WORDS:
            parts.update(terms.parts(piece))
    return frozenset(parts)


class TermMatches:
    """Which passages hold each of some terms, and how much each term weighs."""

    def __init__(self, emphasis: Mapping[str, float], shards: Sequence[Shard], misspelled: Iterable[str] = ()) -> None:
        """`emphasis` has a factor for each term. A word of `misspelled` that nothing holds may stand for a near one."""
        self.emphasis = emphasis
        self.holding = {}
        for term in emphasis:
            self.holding[term] = {shard: shard.holding(term) for shard in shards}
        self._correct([word for word in misspelled if not self._count(terms.stem(word))], shards)
        size = sum(shard.size for shard in shards)
        # A rare term weighs more, and one that nothing holds most.
        self.weights = {term: factor * terms.rarity(self._count(term), size) for term, factor in emphasis.items()}
        held = {term: weight for term, weight in self.weights.items() if self._count(term)}
        total = sum(held.values())
        self.shares = {term: weight / total for term, weight in held.items()}
        # The share of the weights that any passage holds.
        self.known = total / (sum(self.weights.values()) or 1)
        self._fit_of_part = cache(self._fit_of_name_part)

    def _correct(self, unknown: list[str], shards: Sequence[Shard]) -> None:
        for typed, meant in corrections(unknown, shards).items():
            if typed not in self.holding:
                continue
            for shard in shards:
                for term in meant:
                    self.holding[typed][shard] |= {n: GUESSED_SPELLING * fit for n, fit in shard.holding(term).items()}

    def _count(self, term: str) -> int:
        return sum(map(len, self.holding.get(term, {}).values()))

    def held_by(self, shard: Shard, n: int) -> list[str]:
        return [term for term in self.weights if n in self.holding[term][shard]]

    def words(self, shard: Shard, fragments: Iterable[str] = ()) -> dict[int, float]:
        """Each passage's BM25. A fragment, such as the 2 of OAuth2, counts only beside another term."""
        scores: dict[int, float] = defaultdict(float)
        weak = self.shares.keys() & fragments
        for term, share in self.shares.items():
            if term not in weak:
                for n, fit in self.holding[term][shard].items():
                    scores[n] += share * fit
        for term in sorted(weak):
            for n in scores.keys() & self.holding[term][shard].keys():
                scores[n] += self.shares[term] * self.holding[term][shard][n]
        return scores

    def file_terms(self, shard: Shard, shift: int) -> Scores:
        scores: dict[int, float] = defaultdict(float)
        for term, share in self.shares.items():
            for file in {n >> shift for n in self.holding[term][shard]}:
                scores[file] += share
        return scores

    def exact(self, shard: Shard, phrases: Iterable[str]) -> Scores:
        scores: dict[int, float] = defaultdict(float)
        for phrase in phrases:
            share = sum(self.shares.get(term, 0) for term in set(phrase.split()))
            for n in shard.with_phrase(phrase):
                scores[n] += share
        return scores

    def file_name(self, path: str) -> float:
        parts = _name_parts(path)
        return sum(map(self._fit_of_part, parts)) / (len(parts) or 1)

    def _fit_of_name_part(self, part: str) -> float:
        """How far the terms have this part of a file's name. Names shorten words, and run them together."""
        if part in self.weights:
            return 1
        for term in self.weights:
            is_alike = term.startswith(part) or part.startswith(term) or (len(term) > 3 and term in part)
            if is_alike and min(len(part), len(term)) >= 3:
                return SHORTENED_WORD
        return 0


def defines(shard: Shard, wording: Wording) -> Scores:
    fits = wording.identifiers()
    scores: dict[int, float] = {}
    for label, n in shard.labelled(fits):
        scores[n] = max(fits[label], scores.get(n, 0))
    return scores
