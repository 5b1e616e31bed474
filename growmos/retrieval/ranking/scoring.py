"""Ranks passages: the weighted sum of a passage's signals and its file's, times what its source is worth."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

import msgspec

from growmos.base import terms
from growmos.index.meaning import Meaning
from growmos.index.passages import Passage
from growmos.index.shards import SOURCE_SHIFT, Shard, Source
from growmos.languages.roles import is_markup
from growmos.retrieval.ranking import signals
from growmos.retrieval.ranking.signals import Scores, Signals, TermMatches
from growmos.retrieval.ranking.weights import KIND_FACTORS, QUESTION, SHORT_TEXT_MEANING, SHORT_TEXT_WORDS, Weights
from growmos.retrieval.ranking.wording import Wording

Match = Literal["strong", "weak", "none"]
# Whether a source, given its key and kind, may be among the hits.
Filter = Callable[[str, str], bool]

_PROPER_NOUN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_MOST_COMPARED = 300
_MOST_FILES = 500


class Found(msgspec.Struct, gc=False):
    passage: Passage
    score: float
    # The part of the score that is not its file's.
    own: float
    # The question's terms that it holds.
    matched: list[str]
    cosine: float | None
    # The value of each signal and trait, if the ranking was asked to explain itself.
    values: dict[str, float] | None = None


class Ranking(NamedTuple):
    # Best first.
    found: list[Found]
    # Of each term. A rare one weighs more, and one that nothing holds most.
    weights: dict[str, float]
    # The share of those weights that any passage holds.
    known: float
    has_unknown_proper_noun: bool = False

    def share(self, found: Found) -> float:
        """How much of the question the passage holds."""
        return sum(self.weights[term] for term in found.matched) / (sum(self.weights.values()) or 1)


class _Scored(msgspec.Struct, gc=False):
    """A passage's score in parts: its own and its file's, by words and by meaning."""

    n: int
    factor: float
    cosine: float | None
    own: float
    file: float
    own_meaning: float
    file_meaning: float

    def total(self) -> float:
        return self.factor * (self.own + self.own_meaning + self.file + self.file_meaning)


class _ShardScorer:
    """Scores the passages of one shard."""

    def __init__(
        self, shard: Shard, wording: Wording, matches: TermMatches, weights: Weights, admits: Filter | None
    ) -> None:
        self.shard, self.wording, self.matches, self.weights, self.admits = shard, wording, matches, weights, admits
        self.shift = signals.file_shift(shard)
        self.signals: Signals = {}
        self.cosines: Scores = {}

    def _source(self, n: int) -> Source:
        return self.shard.sources[n >> SOURCE_SHIFT]

    def _is_admitted(self, source: Source) -> bool:
        return self.admits is None or self.admits(source.key, source.kind)

    def _is_lesser(self, source: Source) -> bool:
        return bool(source.role) and source.role not in self.wording.wanted_roles

    def _traits(self, source: Source) -> dict[str, float]:
        wanted = "code" if source.kind == "code" else "prose"
        traits: dict[str, float] = {"lesser": self._is_lesser(source), "asked_for": self.wording.wants == wanted}
        if self.shift:
            traits["markup"] = is_markup(source.key)
        return traits

    def _factor(self, source: Source) -> float:
        if not self._is_admitted(source):
            return 0
        factor = KIND_FACTORS.get(source.kind, 1.0)
        for trait, degree in self._traits(source).items():
            factor *= self.weights.traits.get(trait, 1) ** degree
        return factor

    def _sum(self, *, of_files: bool) -> dict[int, float]:
        """The weighted sum of the signals so far, of passages or of files."""
        sums: dict[int, float] = defaultdict(float)
        for name, values in self.signals.items():
            if name.startswith("file_") == of_files:
                weight = self.weights.signals[name]
                for n, value in values.items():
                    sums[n] += weight * value
        return sums

    def _shortlist(self, own: Scores, size: int) -> set[int]:
        """The files that are worth the expensive signals, by the cheap ones and their best passage."""
        of_files = self._sum(of_files=True)
        best = {n >> self.shift: own[n] for n in sorted(own, key=own.__getitem__)}
        rough = {}
        for file, score in best.items():
            source = self._source(file << self.shift)
            if self._is_admitted(source):
                # The best passage counts again, for the signals that its file will get from it.
                rough[file] = of_files[file] + 2 * score
                if self._is_lesser(source):
                    rough[file] *= self.weights.traits["lesser"]
        return set(heapq.nlargest(size, rough, key=rough.__getitem__))

    def score(self, meaning: Meaning | None, given: Signals, most_files: int) -> list[_Scored]:
        shard, shift, matches = self.shard, self.shift, self.matches
        words = matches.words(shard, self.wording.fragments)
        self.signals = given | {
            "words": words,
            "exact": matches.exact(shard, self.wording.exact),
            "defines": signals.defines(shard, self.wording),
            "file_terms": matches.file_terms(shard, shift),
        }
        own = self._sum(of_files=False)
        if len({n >> shift for n in own}) > most_files:
            shortlist = self._shortlist(own, most_files)
            own = {n: score for n, score in own.items() if n >> shift in shortlist}
            words = {n: score for n, score in words.items() if n in own}
        if meaning:
            by_words = heapq.nlargest(_MOST_COMPARED, own, key=own.__getitem__)
            self.cosines = meaning.to_passages(self.wording.gist, shard, by_words)
        closeness = signals.above_chance(self.cosines)
        candidates = own.keys() | heapq.nlargest(_MOST_COMPARED, closeness, key=closeness.__getitem__)
        factors = {source: self._factor(shard.sources[source]) for source in {n >> SOURCE_SHIFT for n in candidates}}
        self.signals["file_words"] = signals.best_by_file(words, shift, padded=True)
        if shift:
            self.signals["file_name"] = {file: matches.file_name(shard.sources[file].key) for file in factors}
        of_files = self._sum(of_files=True)
        file_closeness = signals.above_chance(signals.best_by_file(self.cosines, shift, padded=False))
        self.signals |= {"meaning": closeness, "file_meaning": file_closeness}

        scored = []
        for n in candidates:
            factor = factors[n >> SOURCE_SHIFT]
            if not factor:
                continue
            own_meaning = self.weights.signals["meaning"] * closeness.get(n, 0)
            file_meaning = self.weights.signals["file_meaning"] * file_closeness.get(n >> shift, 0)
            each = _Scored(
                n, factor, self.cosines.get(n), own.get(n, 0), of_files[n >> shift], own_meaning, file_meaning
            )
            if not shift and each.cosine is not None:
                each.file *= SHORT_TEXT_WORDS
                each.file_meaning *= SHORT_TEXT_MEANING
            scored.append(each)
        return scored

    def explain(self, n: int) -> dict[str, float]:
        values = self._traits(self._source(n))
        for name, scores in self.signals.items():
            values[name] = scores.get(n >> self.shift if name.startswith("file_") else n, 0)
        return values


def _estimate_missing_meaning(scored: list[_Scored]) -> None:
    """Give a passage with no vector as much for its words as the best passages with one gained for theirs."""
    embedded = [each for each in scored if each.cosine is not None]
    best = heapq.nlargest(20, embedded, key=lambda each: each.own + each.file)
    by_words = sum(each.own + each.file for each in best)
    if not by_words:
        return
    gain = min(sum(each.own_meaning + each.file_meaning for each in best) / by_words, 1)
    for each in scored:
        if each.cosine is None:
            each.own_meaning = gain * each.own
            each.file_meaning = gain * each.file


def _best(scored: list[_Scored], shift: int, limit: int, per_file: int | None) -> dict[int, _Scored]:
    chosen: dict[int, _Scored] = {}
    taken: Counter[int] = Counter()
    for each in sorted(scored, key=lambda each: (-each.total(), each.n)):
        if len(chosen) == limit:
            break
        taken[each.n >> shift] += 1
        if per_file is None or taken[each.n >> shift] <= per_file:
            chosen[each.n] = each
    return chosen


def rank(
    wording: Wording,
    shards: Iterable[Shard],
    meaning: Meaning | None = None,
    admits: Filter | None = None,
    *,
    limit: int = 200,
    per_file: int | None = None,
    slips: bool = True,
    weights: Weights = QUESTION,
    given: Mapping[Shard, Signals] | None = None,
    explain: bool = False,
) -> Ranking:
    """Return the best passages, up to `limit` from each shard.

    With `slips`, a word that nothing holds may stand for one that is spelled much like it. `given` has signals to add
    to those of the wording.
    """
    filled = [shard for shard in shards if shard.size]
    matches = TermMatches(dict.fromkeys(wording.terms, 1.0), filled, wording.words if slips else ())
    by_scorer = {}
    for shard in filled:
        scorer = _ShardScorer(shard, wording, matches, weights, admits)
        by_scorer[scorer] = scorer.score(meaning, (given or {}).get(shard, {}), max(limit, _MOST_FILES))
    _estimate_missing_meaning([each for scored in by_scorer.values() for each in scored])

    found = []
    for scorer, scored in by_scorer.items():
        chosen = _best(scored, scorer.shift, limit, per_file)
        for n, passage in scorer.shard.passages(chosen).items():
            each = chosen[n]
            own = each.factor * (each.own + each.own_meaning)
            values = scorer.explain(n) if explain else None
            found.append(Found(passage, each.total(), own, matches.held_by(scorer.shard, n), each.cosine, values))
    found.sort(key=lambda each: (-each.score, each.passage.id, each.passage.start_line))
    proper_nouns = set(map(terms.stem, _PROPER_NOUN.findall(wording.text)))
    unknown = matches.weights.keys() - matches.shares.keys()
    return Ranking(found, matches.weights, matches.known, bool(proper_nouns & unknown))
