"""Ranks declarations for a task: by their passages, and then by the matches that they call and are called by."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from growmos.index.calls import Calls, Link
from growmos.index.passages import Passage
from growmos.index.symbols import Declared, Index
from growmos.languages.extract import TYPES
from growmos.retrieval.code import weights
from growmos.retrieval.ranking import scoring

_SEEDS = 8
_CANDIDATES = 40
# So many of the best are chosen first, whatever their length.
_LEADING = 3

Scores = dict[Declared, float]


class Ranking(NamedTuple):
    # Best first.
    scores: Scores
    # Of the task's terms. A rare one weighs more.
    weights: dict[str, float]
    # The task's terms that each declaration holds.
    matched: dict[Declared, set[str]]


def _best_first(scores: Scores) -> list[Declared]:
    return sorted(scores, key=lambda symbol: (-scores[symbol], symbol.id))


def _declared_in(index: Index, passage: Passage) -> list[Declared]:
    """Return the outermost declarations that the passage opens, or else the innermost that it is a part of."""
    opened = {}
    around = []
    for symbol in index.in_file(passage.id).values():
        if symbol.kind == "file":
            continue
        if passage.start_line <= symbol.start_line <= passage.end_line:
            opened[symbol.n] = symbol
        elif symbol.start_line < passage.start_line <= symbol.end_line:
            around.append(symbol)
    return [symbol for symbol in opened.values() if symbol.parent not in opened] or around[-1:]


def _by_passages(index: Index, ranked: scoring.Ranking) -> Ranking:
    scores: Scores = {}
    matched: dict[Declared, set[str]] = defaultdict(set)
    for found in ranked.found:
        for symbol in _declared_in(index, found.passage):
            scores.setdefault(symbol, found.score + weights.OWN_PASSAGE * found.own)
            matched[symbol].update(found.matched)
    # A function is read with the functions inside it.
    for symbol in sorted(scores, key=lambda each: -each.n):
        outer = index.symbol(symbol.parent)
        if outer.kind in ("function", "method"):
            worse, better = sorted([scores.get(outer, 0), scores[symbol]])
            scores[outer] = better + weights.INNER_FUNCTION * worse
    for symbol in scores:
        scores[symbol] *= weights.KINDS.get(symbol.kind, 1)
    return Ranking(scores, ranked.weights, matched)


def calls_from(calls: Calls, symbol: Declared) -> list[Link]:
    """Return the calls that a declaration makes, with those of the functions inside it but not of a type's methods."""
    links = list(calls.outgoing(symbol))
    if symbol.kind not in TYPES:
        for inner in filter(symbol.holds, calls.index.in_file(symbol.path).values()):
            links += calls.outgoing(inner)
    return links


def _seeds(scores: Scores) -> list[Declared]:
    """Return the best matches, without those that are inside a better function."""
    seeds: list[Declared] = []
    for symbol in _best_first(scores)[: 4 * _SEEDS]:
        if not any(seed.holds(symbol) and seed.kind not in TYPES for seed in seeds):
            seeds.append(symbol)
    return seeds[:_SEEDS]


def _lift_neighbours(calls: Calls, scores: Scores) -> None:
    """An answer is a few declarations that call each other, so a good match lifts its callers and callees."""
    seeds = _seeds(scores)
    gains: dict[Declared, list[float]] = defaultdict(list)
    for seed in seeds:
        strength = weights.NEIGHBOUR * scores[seed] ** 2 / scores[seeds[0]]
        callees = {link.target: link for link in calls_from(calls, seed)}
        callers = {link.source: link for link in calls.incoming(seed) if seed.aside or not link.source.aside}
        for neighbours in (callees, callers):
            crowd = (1 + len(neighbours) / weights.CROWD) ** weights.CROWD_POWER
            namesakes = Counter(each.name for each in neighbours)
            for other, link in neighbours.items():
                if other == seed or seed.holds(other) or other.kind == "file":
                    continue
                gain = strength / crowd
                if link.guessed:
                    gain /= namesakes[other.name]
                gains[other].append(gain)
    for symbol, its_gains in gains.items():
        best = max(its_gains)
        lift = best + weights.FURTHER_NEIGHBOURS * min(sum(its_gains) - best, best)
        if symbol.aside and not seeds[0].aside:
            lift *= weights.TEST_NEIGHBOUR
        scores[symbol] = scores.get(symbol, 0) + lift


def _discount_twins(scores: Scores) -> None:
    seen: Counter[tuple[str, str, int]] = Counter()
    for symbol in sorted(scores, key=lambda symbol: (-scores[symbol], symbol.path, symbol.n)):
        size = round(math.log(symbol.end_line - symbol.start_line + 1, 1.5))
        scores[symbol] *= weights.TWIN ** seen[symbol.path, symbol.name, size]
        seen[symbol.path, symbol.name, size] += 1


def rank_symbols(calls: Calls, ranked: scoring.Ranking) -> Ranking:
    """Turn a ranking of passages into one of declarations."""
    ranking = _by_passages(calls.index, ranked)
    scores = ranking.scores
    _lift_neighbours(calls, scores)
    _discount_twins(scores)
    return ranking._replace(scores={symbol: scores[symbol] for symbol in _best_first(scores)})


def in_order_of_choice(scores: Scores) -> list[Declared]:
    """Return the declarations that are worth showing, in the order in which they get room."""
    best = max(scores.values(), default=0)
    wanted = [symbol for symbol in list(scores)[:_CANDIDATES] if scores[symbol] >= weights.FLOOR * best]
    # When several files match about as well, each gets its best in before one of them takes all the room.
    rivals: dict[str, Declared] = {}
    for symbol in wanted:
        if scores[symbol] >= weights.RIVAL_FILE * best:
            rivals.setdefault(symbol.path, symbol)
    leading = list(dict.fromkeys(list(rivals.values())[:_LEADING] + wanted[:_LEADING]))

    # After those, a long declaration has to earn the room that several short ones would fill.
    def worth(symbol: Declared) -> float:
        return scores[symbol] / math.pow(
            symbol.end_line - symbol.start_line + weights.LENGTH_OFFSET, weights.LENGTH_POWER
        )

    rest = [symbol for symbol in wanted if symbol not in leading]
    return leading + sorted(rest, key=worth, reverse=True)
