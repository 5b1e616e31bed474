"""Scores lessons against new code by words and meaning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest
from math import log, sqrt
from typing import NamedTuple

from growmos.base import terms
from growmos.base.store import Store
from growmos.index.shards import Shard
from growmos.languages.roles import is_test
from growmos.lessons.passages import Lesson
from growmos.triggers.new_lines import Line
from growmos.triggers.patterns import is_source

# A score is the cosine plus this much of the share of the lesson's words that the code holds.
WORDS_WEIGHT = 1.0
# Without a model, the score is this many times the share.
_WORDS_ALONE_WEIGHT = 2.0
# The best of many stretches scores higher by chance, so this much of the logarithm of their number is taken off.
_CHANCE_WEIGHT = 0.06
# A test repeats the words of the code that it tests, and is seldom where a lesson is broken.
_TEST_PENALTY = 0.15
_STRETCHES_FOR_A_LESSON = 3
_MARKED_PENALTY = 0.08
_STRETCH_LINES = 30
_LINE_CHARS = 300
_WORDS_EMBEDDED = 64
# Only the stretches that share most words with some lesson are embedded.
_MOST_EMBEDDED = 8
# In a small store every word would be rare or common by chance.
_LEAST_SIZE = 100


class Likeness(NamedTuple):
    """How much a change is like a lesson."""

    score: float
    lesson: Lesson
    # In each of the closest stretches, the line that holds most of the lesson's words. The likeliest is first.
    lines: list[Line]


def _stretches(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of new lines of source that are near each other, each about the size of a function."""
    stretch: list[Line] = []
    for line in lines:
        if line.moved_from or not is_source(line.path):
            continue
        if stretch and (line.path != stretch[0].path or line.number >= stretch[0].number + _STRETCH_LINES):
            yield stretch
            stretch = []
        stretch.append(line)
    if stretch:
        yield stretch


def _terms(line: Line) -> set[str]:
    return {term for term in terms.content_terms(line.text[:_LINE_CHARS]) if len(term) > 1}


def _as_plain_words(stretch: Sequence[Line]) -> str:
    """The code as the plain words that its names are made of, which is what the model understands."""
    pieces = terms.pieces(
        " ".join([stretch[0].path.rpartition(".")[0], *(each.text[:_LINE_CHARS] for each in stretch)])
    )
    words = dict.fromkeys(word for piece in pieces for word in terms.spelled_parts(piece) if len(word) > 1)
    return " ".join(list(words)[:_WORDS_EMBEDDED])


class _Words:
    """How much of each lesson's wording a piece of code holds, with rare words counting most."""

    def __init__(self, shard: Shard, lessons: Sequence[Lesson]) -> None:
        size = max(shard.size, _LEAST_SIZE)
        self.lessons_by_term: dict[str, list[str]] = defaultdict(list)
        self.of_lesson = {lesson.id: set(terms.content_terms(lesson.text)) for lesson in lessons}
        for key, its_terms in self.of_lesson.items():
            for term in its_terms:
                self.lessons_by_term[term].append(key)
        self.weight = cache(lambda term: terms.rarity(len(self.lessons_by_term[term]), size))
        self._total = cache(lambda key: sum(map(self.weight, self.of_lesson[key])))

    def shares(self, stretch: Sequence[Line]) -> dict[str, float]:
        """Return each lesson's similarity to the code by words, from 0 to 1."""
        own = set().union(*map(_terms, stretch))
        shared: dict[str, list[float]] = defaultdict(list)
        for term in own.intersection(self.lessons_by_term):
            for key in self.lessons_by_term[term]:
                shared[key].append(self.weight(term))
        own_total = sum(map(self.weight, own.intersection(self.lessons_by_term)))
        # One word in common is chance.
        return {key: sum(its) / sqrt(self._total(key) * own_total) for key, its in shared.items() if len(its) > 1}

    def best_line(self, lesson: Lesson, stretch: Sequence[Line]) -> Line:
        return max(stretch, key=lambda line: sum(map(self.weight, _terms(line) & self.of_lesson[lesson.id])))


def _handicap(stretch: Sequence[Line]) -> float:
    return _TEST_PENALTY if is_test(stretch[0].path) else 0


def _score(lesson: Lesson, share: float, cosine: float | None) -> float:
    score = _WORDS_ALONE_WEIGHT * share if cosine is None else cosine + WORDS_WEIGHT * share
    return score - _MARKED_PENALTY if lesson.marks else score


def closest(
    store: Store, shard: Shard, lessons: Sequence[Lesson], lines: Sequence[Line], *, least: float, most: int
) -> list[Likeness]:
    """The `most` lessons that score best on any stretch of the new code, if they reach `least`. Best first."""
    words = _Words(shard, lessons)
    by_id = {lesson.id: lesson for lesson in lessons}
    by_words = []
    for stretch in _stretches(lines):
        shares = words.shares(stretch)
        if shares:
            by_words.append((stretch, shares))
    by_words = nlargest(_MOST_EMBEDDED, by_words, key=lambda each: max(each[1].values()) - _handicap(each[0]))
    if not by_words:
        return []
    from growmos.index.meaning import Meaning  # Most edits share no words with a lesson, and are spared this.

    meaning = Meaning(store)
    ids = shard.ids()
    chance = _CHANCE_WEIGHT * log(len(by_words))
    scored: dict[str, list[tuple[float, list[Line]]]] = defaultdict(list)
    for stretch, shares in by_words:
        cosines = {ids[n]: cosine for n, cosine in meaning.to_passages(_as_plain_words(stretch), shard).items()}
        for key in (shares.keys() | cosines.keys()) & by_id.keys():
            lesson = by_id[key]
            score = _score(lesson, shares.get(key, 0), cosines.get(key)) - chance
            if score >= least and (not lesson.triggers.scope or lesson.triggers.covers(stretch[0].path)):
                scored[key].append((score, stretch))
    meaning.catch_up()
    best = {key: max(score for score, _ in its) for key, its in scored.items()}
    found = []
    for key in nlargest(most, best, key=lambda key: (best[key], key)):
        likeliest = nlargest(_STRETCHES_FOR_A_LESSON, scored[key], key=lambda each: each[0] - _handicap(each[1]))
        places = [words.best_line(by_id[key], stretch) for _, stretch in likeliest]
        found.append(Likeness(best[key], by_id[key], places))
    return found
