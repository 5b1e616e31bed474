"""Reads a question: which of its terms matter, and which entities it starts from."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from growmos.base import terms
from growmos.events.ids import slug
from growmos.index.meaning import Meaning
from growmos.index.passages import Passage
from growmos.index.shards import Shard
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot
from growmos.retrieval.ranking.wording import MOST_TERMS, corrections

_CANDIDATES = 60
_MOST_SEEDS = 12
_LONGEST_NAME_WORDS = 10
_TYPO = 0.85
_COMMON_NOUN = 0.3
_MEANING_GAIN = 4
CHANCE_COSINE = 0.4
# Below this share of the strongest seed, a match is chance.
_WEAKEST_SHARE = 0.03
# What a question word asks for, as a pattern of the answer's id.
_ASKS_FOR = {
    r"^\W*when\b|\b(what|which) (year|date|day|month|time)\b|\bhow (many|much|long|old)\b"
    r"|\bwhen\W*$|何时|多少": re.compile(r"\d"),
    r"\bwho(m|se)?\b|谁|誰": re.compile("^(person|organization)/"),
    r"^\W*where\b|哪里": re.compile("^location/"),
}


class Question:
    """A question's terms. Sets of them are bit masks, and each term weighs its rarity in the graph."""

    def __init__(self, graph: Snapshot, text: str, shards: Mapping[str, Shard]) -> None:
        self.text = text
        self.entities = shards["entities"]
        self.words = terms.pieces(text)[: 2 * MOST_TERMS]
        meaningful = [word for word in self.words if word.lower() not in terms.STOP_WORDS] or self.words
        self.terms = list(dict.fromkeys(part for word in meaningful for part in terms.parts(word)))[:MOST_TERMS]
        self.everything = (1 << len(self.terms)) - 1
        self.repeats = len({word.lower() for word in meaningful}) < len(meaningful)
        self.bits = {term: 1 << index for index, term in enumerate(self.terms)}
        for word in meaningful:  # "ScanLagHigh" is also one term, for names that spell it "scanlaghigh"
            self.bits.setdefault(terms.stem(word), self.mask(terms.parts(word)))
        index = graph.remembered("predicates", lambda: _predicates_by_term(graph))
        holders = {term: self.entities.holding(term) for term in self.bits}
        unknown = {term for term in self.bits if not holders[term] and term not in index}
        unknown = {term for term in unknown if not any(shard.holding(term) for shard in shards.values())}
        guesses = corrections((word for word in meaningful if terms.stem(word) in unknown), [self.entities])
        self.guessed = {meant for each in guesses.values() for meant in each} - self.bits.keys()
        for typed, each in guesses.items():
            self.bits.update({meant: self.bits.get(typed, 0) for meant in each if meant not in self.bits})
        size = self.entities.size
        counts = [len(holders.get(term) or self.entities.holding(term)) for term in self.bits]
        self.in_names: dict[str, int] = defaultdict(int)
        for term, bits in self.bits.items():
            for entity in self.entities.naming(term):
                self.in_names[entity] |= bits
        self.predicates: dict[str, int] = {}
        for term, bits in self.bits.items():
            for predicate, _ in index.get(term, ()):
                self.predicates[predicate] = self.predicates.get(predicate, 0) | bits
        # A description that says "owned by" must not use up the word before the edge "owns" is reached.
        self.predicated = self.mask(term for term in self.bits if term in index)
        # In "What imports X?" and "Which services call X?", the answer stands before the verb.
        lowered = [word.lower() for word in self.words]
        verb = {"who": 1, "what": 1, "which": 2}.get(lowered[0] if lowered else "", len(lowered))
        self.subject_asked = self.mask(map(terms.stem, lowered[verb : verb + 1])) & self.predicated
        self.fragments = terms.fragments(self.words)
        # Words that the graph uses to relate things, and not to name them: "located", "author".
        self.relational = self.mask(
            term
            for term, spread in zip(self.bits, counts, strict=True)
            if sum(n for _, n in index.get(term, ())) > spread / 2
        )
        # Where someone troubles to write capitals, they mark the names.
        self.capitalised = self.mask(
            part for word in meaningful if word[0].isupper() and word != self.words[0] for part in terms.parts(word)
        )
        if self.capitalised:  # The first word has a capital either way, and gets the benefit of the doubt.
            self.capitalised |= self.mask(terms.parts(self.words[0]))
        self.wanted = next((kind for cue, kind in _ASKS_FOR.items() if re.search(cue, text, re.IGNORECASE)), None)
        rarest = math.log(2 + size)
        self.rarity = [0.0] * len(self.terms)
        for bits, spread in zip(self.bits.values(), counts, strict=True):
            for place in range(len(self.terms)):
                if spread and bits >> place & 1 and not self.rarity[place]:
                    self.rarity[place] = math.log(1 + (size + 1) / spread) / rarest
        # The terms that the graph has at all.
        self.known = self.predicated | self.mask(term for term, n in zip(self.bits, counts, strict=True) if n)
        # A term that no entity has may still name a predicate, and otherwise counts against a chance match.
        self.rarity = [rarity or 0.7 for rarity in self.rarity]
        self._weights: dict[int, float] = {}

    def mask(self, found: Iterable[str]) -> int:
        bits = 0
        for term in found:
            bits |= self.bits.get(term, 0)
        return bits

    def best(self, shard: Shard, limit: int) -> list[Passage]:
        """The passages that hold the most of its rarest terms."""
        scores: dict[int, float] = defaultdict(float)
        real: set[int] = set()
        for term in self.bits:
            holding = shard.holding(term)
            rarity = terms.rarity(len(holding), shard.size)
            real.update(() if term in self.fragments else holding)
            for n, share in holding.items():
                scores[n] += rarity * share
        numbers = heapq.nsmallest(limit, real, key=lambda n: (-scores[n], n))
        return list(map(shard.passages(numbers).__getitem__, numbers))

    def rest(self, told: int) -> str:
        """What is left of it without these terms."""
        return " ".join(word for word in self.words if not self.mask(terms.parts(word)) & told)

    def weight(self, mask: int) -> float:
        if mask not in self._weights:
            self._weights[mask] = sum(rarity for index, rarity in enumerate(self.rarity) if mask >> index & 1)
        return self._weights[mask]

    def share(self, mask: int) -> float:
        """How much of the question these terms are."""
        return self.weight(mask) / (self.weight(self.everything) or 1)


def runs(words: Sequence[str]) -> set[str]:
    """The slug of every run of words."""
    return {
        slug(" ".join(words[start:end]))
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_NAME_WORDS, len(words)) + 1)
    }


def _predicates_by_term(graph: Snapshot) -> dict[str, list[tuple[str, int]]]:
    index: dict[str, list[tuple[str, int]]] = {}
    for predicate, uses in graph.rows("SELECT predicate, count(*) FROM relations GROUP BY ALL"):
        for term in terms.content_terms(predicate):
            index.setdefault(term, []).append((predicate, uses))
    return index


class Seed(msgspec.Struct):
    id: str
    name: str
    type: str
    description: str
    weight: float = 0.0
    # The question's terms that its name, and its description or type, account for.
    named: int = 0
    described: int = 0
    # The share of its best name that the question holds.
    share: float = 0.0
    cosine: float = 0.0

    @property
    def is_named(self) -> bool:
        return self.share >= _TYPO


def candidates(
    graph: Snapshot, question: Question, given: Sequence[str] = (), meaning: Meaning | None = None
) -> list[Seed]:
    """The entities that share words or meaning with the question, each weighed as a starting point."""
    phrases = runs(question.words)
    labelled = question.entities.passages(n for _, n in question.entities.labelled(phrases)).values()
    cosines = meaning.to_passages(question.text, question.entities) if meaning else {}
    close = question.entities.passages(heapq.nlargest(_MOST_SEEDS, cosines, key=cosines.__getitem__))
    closeness = {passage.id: cosines[n] for n, passage in close.items() if passage.kind == "entity"}
    passages = [*question.best(question.entities, _CANDIDATES), *labelled, *close.values()]
    texts = {passage.id: passage.text for passage in passages if passage.kind == "entity"}
    query = f"""SELECT id, name, entities.type, description, list(alias)
        FROM entities JOIN aliases ON entity = id WHERE {among("id", [*texts, *given])} GROUP BY ALL ORDER BY id"""
    seeds = []
    for *fields, aliases in graph.rows(query):
        seed = Seed(*fields)
        seed.weight, seed.share, seed.named = max(_name_match(question, alias, phrases) for alias in aliases)
        seed.described = question.mask(terms.content_terms(texts.get(seed.id, "")))
        seeds.append(seed)
    _discount_fragments(seeds)
    _credit_descriptions(question, seeds)
    for seed in seeds:
        seed.cosine = closeness.get(seed.id, 0)
        seed.weight += _MEANING_GAIN * max(seed.cosine - CHANCE_COSINE, 0)
    return sorted(seeds, key=lambda seed: -seed.weight)


def _name_match(question: Question, alias: str, phrases: set[str]) -> tuple[float, float, int]:
    words = terms.pieces(alias)
    mask, matched, size = 0, 0.0, 0
    for word in [word for word in words if word.lower() not in terms.STOP_WORDS] or words:
        parts = terms.parts(word)
        size += len(parts)
        for part in [terms.stem(word)] * len(parts) if terms.stem(word) in question.bits else parts:
            if part in question.bits:
                mask |= question.bits[part]
                matched += _TYPO if part in question.guessed else 1
    if not mask:
        return 0.0, 0.0, 0
    share = matched / size
    fit = 1.0 if size == 1 or slug(" ".join(words)) in phrases else 0.8
    if not mask & question.capitalised:
        fit *= (_COMMON_NOUN if question.capitalised else 1) * (1 if mask & ~question.relational else _COMMON_NOUN)
    return share**3 * fit * question.weight(mask) ** 1.5, share, mask


def _discount_fragments(seeds: list[Seed]) -> None:
    """In "Ledger API v2", neither "API" nor "Ledger API v1" is meant."""
    whole = [(seed.named, seed.share) for seed in seeds if seed.is_named]
    for seed in seeds:
        if any(seed.named | named == named and (seed.named != named or seed.share < share) for named, share in whole):
            seed.weight *= 0.2


def _credit_descriptions(question: Question, seeds: list[Seed]) -> None:
    """An entity that the question describes, in words that name nothing, is a seed too, but behind a named one."""
    named = 0
    for seed in seeds:
        if seed.is_named:
            named |= seed.named
    everything = question.weight(question.everything)
    for seed in seeds:
        told = question.weight((seed.described | seed.named) & ~named & ~question.relational)
        if told and seed.described & ~seed.named:
            seed.weight += (_COMMON_NOUN if named else 1) * 0.8 * told * told / everything


def starting_points(seeds: Sequence[Seed]) -> list[Seed]:
    return [seed for seed in seeds[:_MOST_SEEDS] if seed.weight > _WEAKEST_SHARE * seeds[0].weight]
