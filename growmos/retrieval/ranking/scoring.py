"""The one ranking: a weighted sum of a few signals of each passage and of its file, times what its kind is worth.

The weights were fitted on the tuning halves of `benchmarks.asking`. Each signal runs from 0 to 1.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import msgspec

from growmos.base import terms
from growmos.index.meaning import Meaning
from growmos.index.passages import Passage
from growmos.index.shards import SOURCE_SHIFT, Shard, Source
from growmos.languages.roles import is_markup
from growmos.retrieval.ranking.wording import Wording, corrections

Match = Literal["strong", "weak", "none"]
# Whether a source, given its key and kind, may be among the hits.
Filter = Callable[[str, str], bool]
Scores = Mapping[int, float]

# Of the passage: BM25, a version or identifier as it was typed, being that name's definition, and the cosine.
_WORDS, _EXACT, _DEFINES, _MEANING = 3.0, 4.0, 2.7, 7.3
# Of its file: BM25 and the cosine of its best passages, the share of the question's terms and of its pairs of
# neighbouring terms that it holds anywhere, and the share of its name that the question holds.
_FILE_WORDS, _FILE_MEANING, _FILE_TERMS, _FILE_PAIRS, _FILE_NAME = 3.5, 7.2, 2.8, 2.7, 2.2
_BEST_OF_FILE = 3
# A lesson or note is a few sentences: the model reads all of it, and a task seldom has its words.
_SHORT_TEXT_WORDS, _SHORT_TEXT_MEANING = 0.55, 1.6
# The cosine of texts that have nothing to do with each other.
_CHANCE = 0.15
# What a guessed spelling, and a shortened word in a file's name, count for.
_GUESS, _SHORTENED = 0.7, 0.5

_LESSER = 0.5
# A commit tells what was, and an entity's description is a digest of passages that can be cited.
_WORTH = {"commit": 0.75, "entity": 0.65, "lesson": 1.15, "note": 1.1}
_MARKUP, _AT_THE_TOP, _ASKED_FOR = 0.9, 0.18, 1.15
_ASKS_FOR = {
    "test": r"\b(tests?|testing|specs?|fixtures?)\b",
    "changelog": r"\b(change ?logs?|release notes|what changed|wh(ich|at) (version|release)|v?\d+\.\d+)\b",
    "translation": r"\b(translat\w+|locales?|i18n)\b|[^\x00-\u036f\u2000-\u2bff]{2}",
    "example": r"\b(examples?|samples?|benchmarks?)\b",
    "migration": r"\b(migrat\w+|schema)\b",
    "licence": r"\b(licen[cs]\w+|copyright|authors)\b",
    "data": r"\b(csv|tsv|jsonl)\b",
}
_ASKS_FOR_CODE = re.compile(
    r"\b(wh(ich|at) (code|function|class|module|file)|where (is|are|do we|does)|implement\w*)\b", re.I
)
# Reasons and advice are written down in prose.
_ASKS_FOR_PROSE = re.compile(r"\b(why|should|I|we|you|my|our)\b", re.I)
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_NAMELESS = ("__init__", "index", "mod", "init", "readme", "lib", "main")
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


class Ranking(NamedTuple):
    # Best first.
    found: list[Found]
    # Of each term. A rare one weighs more, and one that nothing holds most.
    weights: dict[str, float]
    # The share of those weights that any passage holds.
    known: float
    # Whether the question has a proper name that nothing holds.
    names_a_stranger: bool = False

    def share(self, found: Found) -> float:
        """How much of the question the passage holds."""
        return sum(map(self.weights.__getitem__, found.matched)) / (sum(self.weights.values()) or 1)


class _Scored(msgspec.Struct, gc=False):
    n: int
    prior: float
    own: float
    file: float
    cosine: float | None
    # What meaning adds to each of the two.
    own_lift: float = 0.0
    file_lift: float = 0.0


def _best_by_file(values: Mapping[int, float], shift: int, *, padded: bool) -> dict[int, float]:
    """The mean of each file's best values. `padded` takes a file with too few to have zeros besides."""
    by_file = defaultdict(list)
    for n, value in values.items():
        by_file[n >> shift].append(value)
    best = {file: sorted(some)[-_BEST_OF_FILE:] for file, some in by_file.items()}
    return {file: sum(some) / (_BEST_OF_FILE if padded else len(some)) for file, some in best.items()}


@lru_cache(50_000)
def _name_parts(path: str) -> frozenset[str]:
    folder, _, name = path.rpartition("/")
    name = name.rpartition(".")[0] or name
    name = (folder.rpartition("/")[2] or name) if name.lower() in _NAMELESS else name
    pieces = (piece for piece in terms.pieces(name) if piece.lower() not in terms.STOP_WORDS)
    return frozenset(part for piece in pieces for part in terms.parts(piece))


class _Ranker:
    def __init__(self, wording: Wording, shards: list[Shard], slips: bool, limit: int) -> None:
        self.most_files = max(limit, _MOST_FILES)
        self.wording = wording
        self.holding = {term: {shard: shard.holding(term) for shard in shards} for term in wording.terms}
        unknown = [word for word in wording.words if slips and not self._spread(terms.stem(word))]
        for typed, meant in corrections(unknown, shards).items():
            for shard in shards if typed in self.holding else ():
                self.holding[typed][shard] = {
                    n: _GUESS * fit for term in meant for n, fit in shard.holding(term).items()
                }
        size = sum(shard.size for shard in shards)
        self.weights = {term: terms.rarity(self._spread(term), size) for term in wording.terms}
        total = sum(weight for term, weight in self.weights.items() if self._spread(term)) or 1
        self.known = total / sum(self.weights.values()) if any(map(self._spread, self.weights)) else 0
        self.shares = {term: weight / total for term, weight in self.weights.items() if self._spread(term)}
        self.wanted = {role for role, cue in _ASKS_FOR.items() if re.search(cue, wording.text, re.IGNORECASE)}
        self.wants_code = bool(_ASKS_FOR_CODE.search(wording.text))
        self.wants_prose = not self.wants_code and bool(_ASKS_FOR_PROSE.search(wording.text))
        self._asked = cache(self._is_asked)

    def _spread(self, term: str) -> int:
        return sum(map(len, self.holding.get(term, {}).values()))

    def _is_asked(self, part: str) -> float:
        """How far the question has this part of a name. Names shorten words, and run them together."""
        alike = (
            term.startswith(part) or part.startswith(term) or (len(term) > 3 and term in part)
            for term in self.weights
            if min(len(part), len(term)) >= 3
        )
        return 1 if part in self.weights else _SHORTENED * any(alike)

    def _named(self, path: str) -> float:
        parts = _name_parts(path)
        return sum(map(self._asked, parts)) / (len(parts) or 1)

    def _prior(self, source: Source, is_file: bool) -> float:
        prior = (_LESSER if source.role and source.role not in self.wanted else 1) * _WORTH.get(source.kind, 1)
        if is_file:
            prior *= (1 + _AT_THE_TOP / (1 + source.key.count("/"))) * (_MARKUP if is_markup(source.key) else 1)
        return prior * (_ASKED_FOR if (self.wants_code if source.kind == "code" else self.wants_prose) else 1)

    def _words(self, shard: Shard) -> dict[int, float]:
        words: dict[int, float] = defaultdict(float)
        for term in sorted(self.shares, key=self.wording.fragments.__contains__):
            share, counts_alone = self.shares[term], term not in self.wording.fragments
            for n, fit in self.holding[term][shard].items():
                if counts_alone or n in words:
                    words[n] += share * fit
        return words

    def _exactly(self, shard: Shard) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for phrase in self.wording.exact:
            share = sum(self.shares.get(term, 0) for term in set(phrase.split()))
            for n in shard.with_phrase(phrase):
                scores[n] += _EXACT * share
        defined: dict[int, float] = {}
        for label, fit in self.wording.identifiers().items():
            defined.update({n: max(fit, defined.get(n, 0)) for _, n in shard.labelled([label])})
        for n, fit in defined.items():
            scores[n] += _DEFINES * fit
        return scores

    def _held(self, shard: Shard, shift: int) -> dict[int, float]:
        """What each file gets for the terms and pairs that it holds anywhere."""
        scores: dict[int, float] = defaultdict(float)
        for term, share in self.shares.items():
            for file in {n >> shift for n in self.holding[term][shard]}:
                scores[file] += _FILE_TERMS * share
        for pair in self.wording.pairs:
            if all(term in self.shares and self.holding[term][shard] for term in pair):
                for file in {n >> shift for n in shard.with_phrase(" ".join(pair))}:
                    scores[file] += _FILE_PAIRS * sum(self.shares[term] for term in pair) / 2
        return scores

    def _likeliest(
        self, shard: Shard, shift: int, held: Scores, words: Scores, exact: Scores, admits: Filter | None
    ) -> set[int]:
        """The files that are worth the dearer signals, by their terms and their best passage."""
        best = {n >> shift: words[n] for n in sorted(words, key=words.__getitem__)}
        rough = {}
        for file, score in best.items():
            source = shard.sources[file << shift >> SOURCE_SHIFT]
            if not admits or admits(source.key, source.kind):
                is_lesser = source.role and source.role not in self.wanted
                rough[file] = (held.get(file, 0) + (_WORDS + _FILE_WORDS) * score) * (_LESSER if is_lesser else 1)
        return {*heapq.nlargest(self.most_files, rough, key=rough.__getitem__), *(n >> shift for n in exact)}

    def scored(self, shard: Shard, meaning: Meaning | None, admits: Filter | None) -> list[_Scored]:
        sources = shard.sources
        # In the other shards, a passage is its own file.
        is_files = next(iter(sources.values())).kind in ("code", "document")
        shift = SOURCE_SHIFT if is_files else 0
        words, exact = self._words(shard), self._exactly(shard)
        held = self._held(shard, shift)
        if len(held) > self.most_files:
            likeliest = self._likeliest(shard, shift, held, words, exact, admits)
            words = {n: score for n, score in words.items() if n >> shift in likeliest}
        by_words = heapq.nlargest(_MOST_COMPARED, words, key=words.__getitem__)
        cosines = meaning.to_passages(self.wording.text, shard, by_words) if meaning else {}
        lifts = {n: cosine - _CHANCE for n, cosine in cosines.items() if cosine > _CHANCE}
        file_words = _best_by_file(words, shift, padded=True) if is_files else words
        file_lifts = _best_by_file(cosines, shift, padded=False) if is_files else cosines

        @cache
        def of_source(n: int) -> tuple[float, float]:
            source = sources[n]
            if admits and not admits(source.key, source.kind):
                return 0, 0
            return self._prior(source, is_files), _FILE_NAME * self._named(source.key) if is_files else 0

        scored = []
        for n in words.keys() | exact.keys() | set(heapq.nlargest(_MOST_COMPARED, lifts, key=lifts.__getitem__)):
            prior, named = of_source(n >> SOURCE_SHIFT)
            if prior:
                own = _WORDS * words.get(n, 0) + exact.get(n, 0)
                file = _FILE_WORDS * file_words.get(n >> shift, 0) + held.get(n >> shift, 0) + named
                file_lift = _FILE_MEANING * max(file_lifts.get(n >> shift, 0) - _CHANCE, 0)
                each = _Scored(n, prior, own, file, cosines.get(n), _MEANING * lifts.get(n, 0), file_lift)
                if not is_files and each.cosine is not None:
                    each.file, each.file_lift = file * _SHORT_TEXT_WORDS, file_lift * _SHORT_TEXT_MEANING
                scored.append(each)
        return scored


def _lift_the_vectorless(scored: list[_Scored]) -> None:
    """A passage without a vector gains by as much, for its words, as the best of those that have one."""
    best = heapq.nlargest(
        20, (each for each in scored if each.cosine is not None), key=lambda each: each.own + each.file
    )
    if by_words := sum(each.own + each.file for each in best):
        gain = min(sum(each.own_lift + each.file_lift for each in best) / by_words, 1)
        for each in scored:
            if each.cosine is None:
                each.own_lift, each.file_lift = gain * each.own, gain * each.file


def rank(
    wording: Wording,
    shards: Iterable[Shard],
    meaning: Meaning | None = None,
    admits: Filter | None = None,
    *,
    limit: int = 200,
    per_file: int | None = None,
    slips: bool = True,
) -> Ranking:
    """The best passages. With `slips`, a word that nothing holds may stand for one that is spelled much like it."""
    filled = [shard for shard in shards if shard.size]
    ranker = _Ranker(wording, filled, slips, limit)
    by_shard = {shard: ranker.scored(shard, meaning, admits) for shard in filled}
    _lift_the_vectorless([each for scored in by_shard.values() for each in scored])
    found = []
    for shard, scored in by_shard.items():
        totals = {each.n: each.prior * (each.own + each.own_lift + each.file + each.file_lift) for each in scored}
        chosen: dict[int, _Scored] = {}
        taken: dict[int, int] = defaultdict(int)
        for each in sorted(scored, key=lambda each: (-totals[each.n], each.n)):
            if len(chosen) == limit:
                break
            taken[each.n >> SOURCE_SHIFT] += 1
            is_file = shard.sources[each.n >> SOURCE_SHIFT].kind in ("code", "document")
            if not (per_file and is_file and taken[each.n >> SOURCE_SHIFT] > per_file):
                chosen[each.n] = each
        for n, passage in shard.passages(chosen).items():
            each, matched = chosen[n], [term for term in ranker.weights if n in ranker.holding[term][shard]]
            own = each.prior * (each.own + each.own_lift)
            found.append(Found(passage, totals[n], own, matched, each.cosine))
    found.sort(key=lambda each: (-each.score, each.passage.id, each.passage.start_line))
    names = map(terms.stem, _PROPER_NAME.findall(wording.text))
    is_strange = any(name in ranker.weights and name not in ranker.shares for name in names)
    return Ranking(found, ranker.weights, ranker.known, is_strange)
