"""Tells how likely each repository is to be the one that a question is about, by the words that it uses.

A hit's score says how well it answers if the answer is in that repository at all. This supplies the other half, and
costs one look-up for each term, so that of many repositories only the likely ones need be ranked.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from growmos.base.store import Store
from growmos.index.database import mending
from growmos.retrieval.ranking.sources import open_shards

# How much of a term's frequency in a repository is its own. The rest is its frequency in all of them.
_OWN_SHARE = 0.8
# So many passages of that general wording are mixed into each repository, lest a few words decide for a tiny one.
_PRIOR_PASSAGES = 200
# A question's terms are far from independent, so their evidence is taken at this power. It was chosen on the
# tuning half of `benchmarks.scopes`.
_EVIDENCE = 0.07


class Usage(NamedTuple):
    """How many passages a repository has, and how many of them hold each term."""

    passages: int
    holders: dict[str, int]


@mending
def usage(store: Store, terms: Sequence[str]) -> Usage:
    with open_shards(store, all_scopes=True) as shards:
        holders = {term: sum(shard.holders(term) for shard in shards.values()) for term in terms}
        return Usage(sum(shard.size for shard in shards.values()), holders)


def likelihoods(usages: Mapping[str, Usage]) -> dict[str, float]:
    """For each repository, how likely its wording is to give the question, where the likeliest has 1."""
    everything = sum(each.passages for each in usages.values()) or 1
    logs = dict.fromkeys(usages, 0.0)
    for term in {term for each in usages.values() for term, count in each.holders.items() if count}:
        general = sum(each.holders[term] for each in usages.values()) / everything
        for name, each in usages.items():
            own = (each.holders[term] + _PRIOR_PASSAGES * general) / (each.passages + _PRIOR_PASSAGES)
            logs[name] += math.log(_OWN_SHARE * own + (1 - _OWN_SHARE) * general)
    best = max(logs.values(), default=0)
    return {name: math.exp(_EVIDENCE * (log - best)) for name, log in logs.items()}
