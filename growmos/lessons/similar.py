"""Finds the lessons that may repeat or oppose each other.

No score tells agreement from contradiction, so this only picks the pairs that an agent is asked about.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from heapq import nlargest
from math import sqrt
from typing import TYPE_CHECKING, NamedTuple

from growmos.base import terms
from growmos.base.cache import Table
from growmos.base.paths import covers
from growmos.base.store import Store
from growmos.graph.passages import Knowledge
from growmos.index.database import mending
from growmos.index.meaning import Meaning
from growmos.index.passages import Passage, gist_key
from growmos.index.shards import Shard
from growmos.lessons.passages import lesson_of, lesson_shard

if TYPE_CHECKING:
    from growmos.index.model import Vector
    from growmos.projections.snapshots import Snapshot

# A score is the cosine plus half the share of words in common; with no vectors, one and a half times that share.
ALIKE = 0.6
_RUNNER_UP_WITHIN = 0.1
# Lessons of one import have stood side by side already, and `records compact` is the way to thin them.
_ALIKE_IN_ONE_IMPORT = 1.2
_SAME_CODE = 0.05
_OTHER_CODE = -0.1
LEAST_COSINE = 0.3
_CANDIDATES = 6
_RAREST_TERMS = 8
_MOST_HOLDERS = 100
# In a small store every word would be rare or common by chance, and one word in common is never most of a lesson.
_LEAST_SIZE = 100
_LEAST_WEIGHT = 8
_ROWS_AT_ONCE = 256


class LessonText(NamedTuple):
    """A lesson, as it is compared."""

    id: str
    summary: str
    files: Sequence[str]
    directories: Sequence[str]


def _location_bonus(one: LessonText, other: LessonText) -> float:
    """Return what to add to a pair's score: a bonus for a shared file, a penalty for unrelated code."""
    if not set(one.files).isdisjoint(other.files):
        return _SAME_CODE
    own = [*one.files, *one.directories]
    others = [*other.files, *other.directories]
    if not own or not others:
        return 0
    for directories, paths in ((one.directories, others), (other.directories, own)):
        if any(covers((), directories, path) for path in paths):
            return 0
    return _OTHER_CODE


def _closest(scores: dict[str, float]) -> list[str]:
    """Return the best id if it is similar enough, and the second best if that is close behind."""
    best = nlargest(2, scores, key=lambda key: (scores[key], key))
    return [key for key in best if scores[key] >= max(ALIKE, scores[best[0]] - _RUNNER_UP_WITHIN)]


def _matrix(vectors: Sequence[bytes]) -> Vector:
    """Stack vectors, stored as 16-bit floats, into the rows of a matrix."""
    import numpy

    return numpy.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), -1).astype("f4")


class Lessons:
    """Compares the lessons in force with each other or with new text. Each is keyed by its passage's number."""

    def __init__(self, shard: Shard, meaning: Meaning) -> None:
        self.shard = shard
        self.meaning = meaning
        self.gists = shard.gists()
        self.said: dict[int, LessonText] = {}
        passages = {n: each for n, each in shard.passages(self.gists).items() if not each.role}
        for n, lesson in zip(passages, map(lesson_of, passages.values()), strict=True):
            self.said[n] = LessonText(lesson.id, lesson.summary, lesson.files, lesson.directories)
        held = meaning.held(shard, self.gists)
        self.vectors = {n: held[self.gists[n]] for n in self.said if self.gists[n] in held}
        self._passages_with = cache(shard.with_phrase)
        self._weights = cache(self._term_weights)
        self._vector_once = cache(self._vector)

    def _term_weights(self, summary: str) -> dict[str, float]:
        size = max(self.shard.size, _LEAST_SIZE)
        return {term: terms.rarity(len(self._passages_with(term)) or 1, size) for term in terms.content_terms(summary)}

    def _word_similarity(self, one: str, other: str) -> float:
        """Score the shared words by rarity. Half is their share of the shorter text, which may be one clause."""
        own = self._weights(one)
        others = self._weights(other)
        shared = sum(weight for term, weight in own.items() if term in others)
        less, more = sorted([sum(own.values()), sum(others.values())])
        if not shared:
            return 0
        return (shared / sqrt(less * more) + shared / max(less, _LEAST_WEIGHT)) / 2

    def by_words(self, summary: str) -> dict[int, float]:
        """Score the lessons against a summary by words. Only those with one of its rarest words are compared."""
        weights = self._weights(summary)
        rarest = nlargest(_RAREST_TERMS, filter(self._passages_with, weights), key=weights.__getitem__)
        sharing: Counter[int] = Counter()
        for term in rarest:
            sharing.update(n for n in self._passages_with(term)[:_MOST_HOLDERS] if n in self.said)
        return {
            n: 1.5 * self._word_similarity(summary, self.said[n].summary)
            for n, _ in sharing.most_common(_CANDIDATES + 1)
        }

    def by_meaning(self, asked: Sequence[tuple[str, bytes]]) -> Iterator[dict[int, float]]:
        """For each summary with its vector, the scores of the lessons that are nearest to it."""
        import numpy

        numbers = list(self.vectors)
        known = _matrix(list(self.vectors.values()))
        rows = _matrix([vector for _, vector in asked])
        most = min(_CANDIDATES + 1, len(numbers))
        for start in range(0, len(asked), _ROWS_AT_ONCE):
            cosines = rows[start : start + _ROWS_AT_ONCE] @ known.T
            nearest = numpy.argpartition(cosines, -most)[:, -most:].tolist()
            for (summary, _), row, places in zip(asked[start:], cosines, nearest, strict=False):
                close = ((numbers[place], float(row[place])) for place in places if row[place] >= LEAST_COSINE)
                yield {n: cosine + self._word_similarity(summary, self.said[n].summary) / 2 for n, cosine in close}

    def _vector(self, summary: str) -> Vector | None:
        gist = Passage("lesson", "", summary).gist()
        kept = self.meaning.of_texts([gist]).get(gist_key(gist))
        if kept is None:
            return self.meaning.of(gist)
        import numpy

        return numpy.frombuffer(kept, "<f2").astype("f4")

    def scores(self, summary: str, others: Mapping[str, str]) -> dict[str, float]:
        """How like the summary each of the others is, by id. They need not be in force."""
        own = self._vector_once(summary)
        scores = {}
        for key, other in others.items():
            share = self._word_similarity(summary, other)
            vector = self._vector_once(other)
            if own is None or vector is None:
                scores[key] = 1.5 * share
            else:
                scores[key] = float(own @ vector) + share / 2
        return scores

    def close_to(self, new: LessonText, apart_from: Sequence[str] = ()) -> list[str]:
        """The ids of the one or two lessons that a new one may repeat or oppose."""
        if not self.said:
            return []
        scores = self.by_words(new.summary)
        gist = Passage("lesson", new.id, new.summary).gist()
        vector = self.meaning.of_texts([gist]).get(gist_key(gist)) if self.vectors else None
        if vector:
            scores = {n: score for n, score in scores.items() if n not in self.vectors}
            scores |= next(self.by_meaning([(new.summary, vector)]))
        by_id = {}
        for n, score in scores.items():
            other = self.said[n]
            if other.id != new.id and other.id not in apart_from:
                by_id[other.id] = score + _location_bonus(new, other)
        return _closest(by_id)

    def _neighbours(
        self, store: Store, numbers: Iterable[int], *, by_meaning: bool
    ) -> Iterator[tuple[int, int, float]]:
        """Yield (number, other number, score) for similar lessons. Scores are cached until a rewording."""
        names = {n: f"{said.id} {self.gists[n]}" for n, said in self.said.items()}
        named = {name: n for n, name in names.items()}
        model = self.meaning.vectors.model.key() if by_meaning and self.meaning.vectors else "words"
        table = Table(store, f"alike-{model}", dict[str, dict[str, float]])
        kept = table.find("") or {}
        # What left and comes back, as on a switch of branches, has not met what arrived meanwhile.
        found = {name: scores for name, scores in kept.items() if name in named}
        new = [n for n in numbers if names[n] not in found]
        if new:
            asked = [(self.said[n].summary, self.vectors.get(n, b"")) for n in new]
            compared = self.by_meaning(asked) if by_meaning else (self.by_words(summary) for summary, _ in asked)
            for n, scores in zip(new, compared, strict=True):
                found[names[n]] = {names[m]: score for m, score in scores.items() if score >= ALIKE - _SAME_CODE}
        if new or len(found) != len(kept):
            with table:
                table.put("", found, {})
        for name, kept_scores in found.items():
            for other, score in kept_scores.items():
                if other != name and other in named:
                    yield named[name], named[other], score

    def scored_pairs(self, store: Store) -> Iterator[tuple[LessonText, LessonText, float]]:
        """Return the similar pairs with their scores: by meaning, or by words where a lesson has no vector yet."""
        pairs = list(self._neighbours(store, self.vectors, by_meaning=True)) if self.vectors else []
        lacking = [n for n in self.said if n not in self.vectors]
        if lacking:
            by_words = self._neighbours(store, lacking, by_meaning=False)
            pairs += [(n, m, score) for n, m, score in by_words if n not in self.vectors or m not in self.vectors]
        return ((self.said[n], self.said[m], score) for n, m, score in pairs)


@mending
def lesson_pairs(store: Store, graph: Snapshot) -> list[tuple[str, str]]:
    """Pair each lesson with the one or two most similar earlier ones. Best pairs first, each sorted by id."""
    query = """SELECT records.id, clock, if(starts_with(log.author, 'import:'), log.author, records.id)
        FROM records JOIN log ON log.id = event WHERE status = 'active'"""
    origins = {key: (clock, origin) for key, clock, origin in graph.rows(query)}
    if len(origins) < 2:
        return []
    meaning = Meaning(store)
    earlier: dict[str, dict[str, float]] = defaultdict(dict)
    with lesson_shard(Knowledge(store, graph)) as shard:
        for one, other, score in Lessons(shard, meaning).scored_pairs(store):
            if origins[one.id][1] != origins[other.id][1] or score >= _ALIKE_IN_ONE_IMPORT:
                old, new = sorted([one.id, other.id], key=origins.__getitem__)
                earlier[new][old] = max(earlier[new].get(old, 0), score + _location_bonus(one, other))
        meaning.catch_up()
    chosen = []
    for new, scores in earlier.items():
        for old in _closest(scores):
            chosen.append((-scores[old], old, new))
    return [(min(old, new), max(old, new)) for _, old, new in sorted(chosen)]
