"""From ranked passages to declarations, which are then lifted by those that they call and are called by."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from growmos.base.terms import STOP_WORDS, piece_terms, pieces
from growmos.index.calls import Calls, Link
from growmos.index.passages import Passage
from growmos.index.symbols import Declared, Index
from growmos.languages.extract import TYPES
from growmos.retrieval.ranking import scoring

_SEEDS = 8
# Declarations that hold no behaviour seldom say how something works.
_PRIOR = {"interface": 0.6, "type": 0.5, "constant": 0.7, "module": 0.5, "route": 0.8, "test": 0.5}
# The choice here is among the parts of a file too, so what a passage says by itself counts again.
_OWN = 2


class Ranking(NamedTuple):
    scores: dict[Declared, float]  # best first
    weights: dict[str, float]  # of the task's terms; a rare one weighs more
    matched: dict[int, set[str]]


def _declared_in(index: Index, passage: Passage) -> list[Declared]:
    """The outermost declarations that the passage opens, or else the innermost that it is a part of."""
    first, last = passage.start_line, passage.end_line
    symbols = [each for each in index.in_file(passage.id).values() if each.kind != "file"]
    opened = [each for each in symbols if first <= each.start_line <= last]
    around = [each for each in symbols if each.start_line < first <= each.end_line]
    numbers = {each.n for each in opened}
    return [each for each in opened if each.parent not in numbers] or around[-1:]


def _by_passages(index: Index, ranked: scoring.Ranking) -> Ranking:
    own: dict[Declared, float] = {}
    matched: dict[int, set[str]] = defaultdict(set)
    for found in ranked.found:
        for symbol in _declared_in(index, found.passage):
            own.setdefault(symbol, found.score + _OWN * found.own)
            matched[symbol.n].update(found.matched)
    # A function is read with the functions inside it.
    for symbol in sorted(own, key=lambda each: -each.n):
        outer = index.symbol(symbol.parent)
        if outer.kind in ("function", "method"):
            own[outer] = max(own.get(outer, 0), own[symbol]) + 0.2 * min(own.get(outer, 0), own[symbol])
    scores = {symbol: score * _PRIOR.get(symbol.kind, 1) for symbol, score in own.items()}
    return Ranking(scores, ranked.weights, matched)


def reach(calls: Calls, symbol: Declared) -> list[Link]:
    """What a symbol uses, the functions inside it included. A type's methods speak for themselves."""
    inner = [] if symbol.kind in TYPES else filter(symbol.holds, calls.index.in_file(symbol.path).values())
    return [link for each in (symbol, *inner) for link in calls.outgoing(each)]


def rank_symbols(calls: Calls, ranked: scoring.Ranking) -> Ranking:
    plain, weights, matched = _by_passages(calls.index, ranked)
    order = sorted(plain, key=lambda symbol: (-plain[symbol], symbol.id))
    seeds: list[Declared] = []
    for symbol in order[: 4 * _SEEDS]:
        if len(seeds) < _SEEDS and not any(seed.holds(symbol) and seed.kind not in TYPES for seed in seeds):
            seeds.append(symbol)
    # An answer is a few declarations that call each other, so a good match lifts its neighbours.
    lifts: dict[Declared, list[float]] = defaultdict(list)
    for seed in seeds:
        strength = plain[seed] ** 2 / plain[seeds[0]]
        callees = {link.target: link for link in reach(calls, seed)}
        callers = {link.source: link for link in calls.incoming(seed) if seed.aside or not link.source.aside}
        for neighbours in (callees, callers):
            crowd = (1 + len(neighbours) / 8) ** 0.5
            names = Counter(each.name for each in neighbours)
            for other, link in neighbours.items():
                if other != seed and not seed.holds(other) and other.kind != "file":
                    lifts[other].append(0.5 * strength / crowd / (names[other.name] if link.guessed else 1))
    scores = dict(plain)
    for symbol, gains in lifts.items():
        own, lift = plain.get(symbol, 0), max(gains) + 0.2 * min(sum(gains) - max(gains), max(gains))
        scores[symbol] = own + lift * (0.3 if symbol.aside and not seeds[0].aside else 1)
    # A twin, such as the async form of a method, says little that the first does not.
    twins: Counter[tuple[str, str, int]] = Counter()
    for symbol in sorted(scores, key=lambda symbol: (-scores[symbol], symbol.path, symbol.n)):
        twin = symbol.path, symbol.name, round(math.log(symbol.end_line - symbol.start_line + 1, 1.5))
        scores[symbol] *= 0.7 ** twins[twin]
        twins[twin] += 1
    return Ranking(dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0].id))), weights, matched)


def missing_words(task: str, covered: set[str]) -> list[str]:
    words = dict.fromkeys(piece for piece in pieces(task) if piece.lower() not in STOP_WORDS)
    return [word for word in words if covered.isdisjoint(piece_terms(word))]
