"""Finds a question's seeds and paths, by words and then by meaning, and says how well they match."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from growmos.index.meaning import Meaning
from growmos.index.shards import Shard
from growmos.projections.snapshots import Snapshot
from growmos.retrieval.facts import weights
from growmos.retrieval.facts.paths import Ranking, Walker
from growmos.retrieval.facts.question import Question
from growmos.retrieval.facts.seeds import Seed, candidates, starting_points
from growmos.retrieval.ranking.scoring import Match

# The match is judged by this many of the best paths.
_PATHS_JUDGED = 5


class Retrieved(NamedTuple):
    # Every entity that was considered, and those that the paths start from.
    candidates: list[Seed]
    seeds: list[Seed]
    ranking: Ranking
    match: Match = "none"


def retrieve(
    graph: Snapshot,
    text: str,
    shards: Mapping[str, Shard],
    meaning: Meaning,
    *,
    given: Sequence[str],
    hops: int,
    most: int,
    pad: bool,
) -> Retrieved:
    """Return the paths for a question, which start at the `given` entities if there are any. Off-topic, it has none."""
    question = Question(graph, text, shards, guess_names=not given)

    def walk(possible: list[Seed], meaning: Meaning | None) -> Retrieved:
        seeds = [msgspec.structs.replace(seed, weight=1.0, share=1.0) for seed in possible if seed.id in given]
        seeds = seeds or starting_points(possible)
        return Retrieved(possible, seeds, Walker(graph, question, possible, most).rank(seeds, hops, meaning, pad=pad))

    possible = candidates(graph, question, given)
    found = walk(possible, None)
    paths = found.ranking.paths
    is_settled = bool(paths) and question.share(paths[0].covered) == 1
    # The model is slow to load, so it is only for what the words leave open.
    if meaning and not is_settled and question.entities.size:
        if "predicates" in shards:  # They have the first call on what can be embedded on the spot.
            meaning.to_passages(text, shards["predicates"])
        # To the model, all Chinese and Japanese texts are alike.
        if not given and not question.is_unspaced and not any(seed.is_named for seed in possible):
            possible = candidates(graph, question, given, meaning)
        found = walk(possible, meaning)

    match = _match(question, found, meaning)
    if match == "none":
        return Retrieved(possible, [], Ranking([], 0))
    return found._replace(match=match)


def _match(question: Question, found: Retrieved, meaning: Meaning) -> Match:
    named = [seed for seed in found.seeds if seed.is_named]
    misspelt = question.mask(question.guessed)
    if named and all(seed.share < 1 and seed.named & misspelt for seed in named):
        # In "Gerald Wilson", Gerald is no misspelling of Herald.
        return "none" if question.has_unknown_proper_noun() else "weak"

    covered = max((question.share(path.covered) for path in found.ranking.paths[:_PATHS_JUDGED]), default=0)
    if named:
        is_only_a_name = question.share(found.seeds[0].named) == 1
        return "strong" if covered > weights.STRONG_IF_NAMED or is_only_a_name else "weak"
    if covered > weights.STRONG_IF_DESCRIBED and not misspelt:
        return "strong"
    if (found.seeds or found.ranking.paths) and _is_on_topic(question, found, meaning):
        return "weak"
    return "none"


def _is_on_topic(question: Question, found: Retrieved, meaning: Meaning) -> bool:
    """Whether a question that names no entity is about the graph.

    The fewer of its words the graph has, the closer in meaning an entity must be.
    """
    has_cosines = meaning and question.entities not in meaning.waiting and not question.is_unspaced
    cosine = max((seed.cosine for seed in found.candidates), default=0)
    if question.share(question.known) > 0.5 and (not has_cosines or cosine > weights.CHANCE_COSINE):
        return True
    if question.has_unknown_proper_noun() or not question.known:
        return False
    has_part_of_name = any(seed.named for seed in found.seeds)
    if question.is_unspaced:  # Its words cannot be counted.
        return has_part_of_name
    if len(question.unknown_words()) > 1:
        return cosine > weights.CLOSE_COSINE
    if has_cosines:
        return cosine > weights.NEAR_COSINE or any(seed.named & question.capitalised for seed in found.seeds)
    return has_part_of_name
