"""Fits the numbers in growmos/retrieval/ranking/weights.py, on the tuning halves of `benchmarks.asking`.

    python -m benchmarks.asking_fit DATA CLONES [--embed NAME] [--samples FILE]

It asks each question once, and keeps the signals of the best passages. From those it prints new weights, what leaving
out each signal would cost, and the weights of the confidence. The fit starts from today's weights, and is pulled
towards them, so a signal that the sets seldom show stays as it is.
"""

import os
import pickle
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import msgspec
import numpy

from benchmarks import retrieval_sets as sets
from benchmarks.asking import WORDS_ONLY, parser_of
from growmos.base.store import open_repository
from growmos.index.meaning import Meaning
from growmos.retrieval.indexing import index
from growmos.retrieval.ranking import certainty, weights
from growmos.retrieval.ranking.inquiry import inquire
from growmos.retrieval.ranking.pasted import Pasted
from growmos.retrieval.ranking.scoring import Ranking
from growmos.retrieval.ranking.sources import open_shards

CANDIDATES = 200
# How hard the fit is pulled towards the weights that it started from, and the confidence's towards zero.
PULL = 0.03
CONFIDENCE_PULL = 0.05


class Sample(NamedTuple):
    group: str
    question: sets.Question
    mode: str
    ranking: Ranking


def tuning_sets(options):
    for root, questions in sets.code_questions(options.data, options.clones, options.work):
        yield "code", root, questions
    for folder in sets.own_word_folders(options.data).values():
        for root, questions in sets.own_words(folder, options.clones):
            yield "own words", root, questions
    for root, questions in sets.bug_reports(options.data, options.clones, options.work, tuning_only=True):
        yield "reports", root, questions


def samples_of(group, root, questions):
    store = open_repository(root).quiet()
    index(store)
    meaning = Meaning(store)
    with open_shards(store, ["files", "commits"]) as shards:
        for question in questions:
            pasted = Pasted(question.text)
            inquiry = inquire(store, pasted, shards, meaning, commits=shards["commits"], limit=CANDIDATES, explain=True)
            found = [each for each in inquiry.ranking.found if each.passage.path]
            if found and not inquiry.is_pinpointed:
                yield Sample(group, question, inquiry.mode, inquiry.ranking._replace(found=found))


def collect(options):
    samples = []
    for group, root, questions in tuning_sets(options):
        environments = [WORDS_ONLY]
        if not options.embed or root.name in options.embed:
            environments.append({})
        for environment in environments:
            with mock.patch.dict(os.environ, environment):
                samples += samples_of(group, root, [each for each in questions if not each.held_out])
    return samples


class Problem:
    """Samples as arrays, with a row for each sample and a column for each of its passages."""

    def __init__(self, samples, start):
        self.samples = samples
        self.names = [*start.signals, *start.traits]
        self.start = numpy.array([*start.signals.values(), *start.traits.values()])
        self.count = len(start.signals)
        shape = len(samples), CANDIDATES
        self.values = numpy.zeros((*shape, len(self.names)), "f4")
        self.is_answer = numpy.zeros(shape, bool)
        self.has_lines = numpy.zeros(shape, bool)
        self.is_real = numpy.zeros(shape, bool)
        for row, sample in enumerate(samples):
            for column, found in enumerate(sample.ranking.found):
                self.values[row, column] = [found.values.get(name, 0) for name in self.names]
                self.is_real[row, column] = True
                if found.passage.id in sample.question.answers:
                    self.is_answer[row, column] = True
                    self.has_lines[row, column] = any(line in found.passage.text for line in sample.question.lines)
        self.signals = self.values[..., : self.count].copy()
        self.traits = self.values[..., self.count :].copy()

    def scores(self, numbers):
        numbers = numbers.astype("f4")
        return (self.signals @ numbers[: self.count]) * numpy.exp(self.traits @ numpy.log(numbers[self.count :]))

    def loss(self, numbers, sharpness):
        """The surprise at the right passage, if each is drawn by its score beside the best. Scale does not matter."""
        scores = self.scores(numbers)
        odds = numpy.exp(sharpness * (scores / scores.max(1, keepdims=True).clip(1e-6) - 1)) * self.is_real
        right = numpy.where(self.has_lines.any(1, keepdims=True), self.has_lines, self.is_answer)
        chances = (odds * right).sum(1) / odds.sum(1)
        return -numpy.log(chances[right.any(1)] + 0.01).mean()

    def fit(self, without=None):
        """Change one number at a time, in ever smaller steps, while that lowers the loss."""
        numbers = self.start.copy()
        if without is not None:
            numbers[without] = 0 if without < self.count else 1
        sharpness = min(range(4, 30, 2), key=lambda each: self.loss(numbers, each))
        scale = numpy.where(numpy.arange(len(numbers)) < self.count, self.start[: self.count].mean(), 0.4)

        def cost(tried):
            return self.loss(tried, sharpness) + PULL * (((tried - self.start) / scale) ** 2).sum()

        least = cost(numbers)
        for step in (0.4, 0.4, 0.2, 0.2, 0.1, 0.05):
            for place in range(len(numbers)):
                for direction in (1, -1) if place != without else ():
                    tried = numbers.copy()
                    tried[place] = max(tried[place] + direction * step * scale[place], 0 if place < self.count else 0.1)
                    if cost(tried) < least:
                        numbers = tried
                        least = cost(tried)
        return numbers, self.loss(numbers, sharpness)

    def ranked(self, numbers):
        """The samples, each ranked by these numbers."""
        for sample, scores in zip(self.samples, self.scores(numbers).tolist(), strict=True):
            pairs = zip(sample.ranking.found, scores, strict=False)
            found = [msgspec.structs.replace(each, score=score) for each, score in pairs]
            yield sample._replace(ranking=sample.ranking._replace(found=sorted(found, key=lambda each: -each.score)))

    def summary(self, numbers):
        hits = defaultdict(list)
        for sample in self.ranked(numbers):
            if sample.question.answers:
                hits[f"{sample.group}, {sample.mode}"].append((is_right(sample, 1), is_right(sample, 5)))
        return "; ".join(f"{group}: {numpy.sum(each, 0)} of {len(each)}" for group, each in sorted(hits.items()))


def is_right(sample, count):
    files = list(dict.fromkeys(each.passage.id for each in sample.ranking.found))
    return not set(sample.question.answers).isdisjoint(files[:count])


def fit_ranking(title, samples, start, ablate):
    """Print the fitted weights, and return the samples as those rank them."""
    problem = Problem(samples, start)
    numbers, loss = problem.fit()
    print(f"\n{title}: first, and in five files\n  before: {problem.summary(problem.start)}")
    print(f"  after:  {problem.summary(numbers)}")
    for place, name in enumerate(problem.names):
        rise = f"  # without it, the loss rises by {problem.fit(without=place)[1] - loss:.3f}" if ablate else ""
        print(f'    "{name}": {numbers[place]:.2f},{rise}')
    return list(problem.ranked(numbers))


def fit_confidence(mode, samples):
    """Print a logistic regression on the clues. Return each sample's confidence, and whether it was right."""
    names = list(weights.CONFIDENCE[mode])
    every = [certainty.clues(each.ranking) for each in samples]
    clues = numpy.array([[each[name] for name in names] for each in every], float)
    right = numpy.array([is_right(each, 3) for each in samples])
    numbers = numpy.zeros(len(names))
    for _ in range(25):  # Newton's method
        chances = 1 / (1 + numpy.exp(-clues @ numbers))
        slope = clues.T @ (chances - right) + CONFIDENCE_PULL * numbers
        curve = (clues.T * chances * (1 - chances)) @ clues + CONFIDENCE_PULL * numpy.eye(len(names))
        numbers -= numpy.linalg.solve(curve, slope)
    print(f'    "{mode}": {dict(zip(names, numbers.round(1).tolist(), strict=True))},')
    return zip((1 / (1 + numpy.exp(-clues @ numbers))).tolist(), right.tolist(), strict=True)


def print_thresholds(judged):
    print("\nSTRONG: right among the strong, and strong among the right")
    for least in (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85):
        cells = []
        for group, pairs in sorted(judged.items()):
            strong = [right for chance, right in pairs if chance >= least]
            cells.append(f"{group} {sum(strong)}/{len(strong)}, {sum(strong)}/{sum(right for _, right in pairs)}")
        print(f"  {least}: {'; '.join(cells)}")


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--samples", type=Path, help="keep the signals in this file, and use them if it is there")
    parser.add_argument("--ablate", action="store_true", help="fit again without each signal")
    options = parser.parse_args()
    if options.samples and options.samples.exists():
        samples = pickle.loads(options.samples.read_bytes())
    else:
        samples = collect(options)
        if options.samples:
            options.samples.write_bytes(pickle.dumps(samples))

    ranked = []
    for title, start in (("QUESTION", weights.QUESTION), ("REPORT", weights.REPORT)):
        chosen = [each for each in samples if (each.mode == "report") == (title == "REPORT")]
        if chosen:
            ranked += fit_ranking(title, chosen, start, options.ablate)
    print("\nCONFIDENCE")
    judged = defaultdict(list)
    for mode in sorted({each.mode for each in ranked}):
        chosen = [each for each in ranked if each.mode == mode]
        for sample, pair in zip(chosen, fit_confidence(mode, chosen), strict=True):
            judged[f"{sample.group}, {mode}"].append(pair)
    print_thresholds(judged)


if __name__ == "__main__":
    main()
