"""Finds the seeds: the entities that a question names, describes or is close to, where its paths start."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from growmos.base import terms
from growmos.events.ids import slug
from growmos.index.meaning import Meaning
from growmos.index.passages import Passage
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot
from growmos.retrieval.facts import weights
from growmos.retrieval.facts.question import Question

_MOST_BY_WORDS = 60
_MOST_SEEDS = 12
_LONGEST_NAME_WORDS = 10


class Seed(msgspec.Struct):
    """An entity, and how well it fits the question."""

    id: str
    name: str
    type: str
    description: str
    weight: float = 0.0
    # The question's terms that its name holds, and those that its description or type holds.
    named: int = 0
    described: int = 0
    # The share of its best name that the question holds.
    share: float = 0.0
    cosine: float = 0.0

    @property
    def is_named(self) -> bool:
        """Whether the question holds its whole name, perhaps misspelt."""
        return self.share >= weights.MISSPELLING


def phrase_slugs(words: Sequence[str]) -> set[str]:
    """Return the slug of every run of words that is short enough to be a name."""
    slugs = set()
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME_WORDS, len(words)) + 1):
            slugs.add(slug(" ".join(words[start:end])))
    return slugs


def _best_by_words(question: Question) -> list[Passage]:
    """Return the entities' passages that hold the most of the question's rarest terms."""
    fragments = terms.fragments(question.words)
    scores: dict[int, float] = defaultdict(float)
    matching: set[int] = set()
    for term in question.bits:
        holding = question.holding(term)
        rarity = terms.rarity(len(holding), question.entities.size)
        for n, fit in holding.items():
            scores[n] += rarity * fit
        if term not in fragments:
            matching.update(holding)
    numbers = heapq.nsmallest(_MOST_BY_WORDS, matching, key=lambda n: (-scores[n], n))
    passages = question.entities.passages(numbers)
    return [passages[n] for n in numbers]


def candidates(
    graph: Snapshot, question: Question, given: Sequence[str] = (), meaning: Meaning | None = None
) -> list[Seed]:
    """Return the entities that share words or meaning with the question, and those `given`, best first."""
    entities = question.entities
    passages = _best_by_words(question)
    passages += entities.passages(n for _, n in entities.labelled(phrase_slugs(question.words))).values()
    cosines = {}
    if meaning:
        by_number = meaning.to_passages(question.text, entities)
        closest = heapq.nlargest(_MOST_SEEDS, by_number, key=by_number.__getitem__)
        for n, passage in entities.passages(closest).items():
            passages.append(passage)
            if passage.kind == "entity":
                cosines[passage.id] = by_number[n]
    texts = {passage.id: passage.text for passage in passages if passage.kind == "entity"}

    query = f"""SELECT id, name, entities.type, description, list(alias)
        FROM entities JOIN aliases ON entity = id WHERE {among("id", [*texts, *given])} GROUP BY ALL ORDER BY id"""
    seeds = []
    for *fields, aliases in graph.rows(query):
        seed = Seed(*fields)
        seed.weight, seed.share, seed.named = max(_match_name(question, alias) for alias in aliases)
        seed.described = question.mask(terms.content_terms(texts.get(seed.id, "")))
        seed.cosine = cosines.get(seed.id, 0)
        seeds.append(seed)
    _discount_inner_names(seeds)
    _credit_descriptions(question, seeds)
    for seed in seeds:
        seed.weight += weights.SEED_MEANING * max(seed.cosine - weights.CHANCE_COSINE, 0)
    return sorted(seeds, key=lambda seed: -seed.weight)


def _match_name(question: Question, name: str) -> tuple[float, float, int]:
    """Return the name's weight, the share of it that the question holds, and the mask of those terms."""
    words = terms.pieces(name)
    content_words = [word for word in words if word.lower() not in terms.STOP_WORDS] or words
    parts: list[str] = []
    for word in content_words:
        if terms.stem(word) in question.bits:  # The whole word stands in for each of its parts.
            parts += [terms.stem(word)] * len(terms.parts(word))
        else:
            parts += terms.parts(word)
    mask = question.mask(parts)
    if not mask:
        return 0.0, 0.0, 0
    matched = 0.0
    for part in parts:
        if part in question.guessed:
            matched += weights.MISSPELLING
        elif part in question.bits:
            matched += 1
    share = matched / len(parts)

    weight = share**weights.PARTIAL_NAME_POWER * question.weight(mask) ** 1.5
    if not mask & question.capitalised:
        if question.capitalised:
            weight *= weights.LOWER_CASE_NAME
        if not mask & ~question.relational:
            weight *= weights.PREDICATE_AS_NAME
    return weight, share, mask


def _discount_inner_names(seeds: list[Seed]) -> None:
    """In "Ledger API v2", neither "API" nor "Ledger API v1" is meant."""
    named = [seed for seed in seeds if seed.is_named]
    for seed in seeds:
        for other in named:
            is_within = not seed.named & ~other.named
            if is_within and (seed.named != other.named or seed.share < other.share):
                seed.weight *= weights.INNER_NAME
                break


def _credit_descriptions(question: Question, seeds: list[Seed]) -> None:
    """An entity that the question describes, in words that name nothing, is a seed too, but behind a named one."""
    named = 0
    for seed in seeds:
        if seed.is_named:
            named |= seed.named
    worth = weights.DESCRIPTION
    if named:
        worth *= weights.DESCRIPTION_BESIDE_NAME
    for seed in seeds:
        covered = question.weight((seed.described | seed.named) & ~named & ~question.relational)
        # Where nothing is named, a part of a name describes too: "Which teams are there?"
        if covered and (seed.described & ~seed.named or not named):
            seed.weight += worth * covered**2 / question.weight(question.all_terms)


def starting_points(seeds: Sequence[Seed]) -> list[Seed]:
    """Return the best few candidates, without those that match by chance."""
    return [seed for seed in seeds[:_MOST_SEEDS] if seed.weight > weights.WEAKEST_SEED * seeds[0].weight]
