"""Drops the chatter, groups what was said more than once, and ranks the groups."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import nsmallest
from math import log2
from typing import NamedTuple

from growmos.base import terms
from growmos.base.store import Store
from growmos.mining import wording
from growmos.mining.collection import Collection
from growmos.pipeline.shortlist import Group, Remark

# Two remarks say the same if this share of their terms, weighed by rarity, is common to both.
_SAME = 0.6
# These bound the work for one remark, so that the time grows only with their number.
_RAREST_TERMS = 6
_MOST_HOLDERS = 40
_MOST_COMPARED = 3
_SHOWN = 3
_LEAST_SIZE = 100
# What each doubling of the occasions adds to a group's score, and the most that they can add.
_REPETITION = 1.0
_MOST_FROM_REPETITION = 2.5
# A remark for which its source speaks this strongly is no chatter, however short it is.
_WEIGHT_OF_A_SIGN = 1.0
# A rule file or a commit that repeats another is a copy of it.
_SPOKEN = ("reviews", "conversations")


class _Scored(NamedTuple):
    remark: Remark
    words: tuple[str, ...]
    # None for chatter, which is kept only if it was said on several occasions.
    score: float | None


def _scored(store: Store, collection: Collection, judged: set[str]) -> list[_Scored]:
    found = []
    for remark in store.track(collection.remarks, "ranking"):
        if remark.key() in judged:
            collection.left_out["read before"] += 1
            continue
        prose = wording.prose_of(remark.text)
        if remark.source == "rules":  # Their reader has dropped what is no rule.
            found.append(_Scored(remark, (), wording.signs(prose) + remark.weight))
            continue
        words = terms.content_terms(prose)
        if wording.is_empty_talk(prose, words):
            collection.left_out["chatter"] += 1
            continue
        score = wording.score(prose)
        if score is None and remark.weight >= _WEIGHT_OF_A_SIGN:
            score = 0
        distinct = tuple(map(sys.intern, dict.fromkeys(words))) if remark.source in _SPOKEN else ()
        found.append(_Scored(remark, distinct, None if score is None else score + remark.weight))
    # The sort is stable, so among equals the source's own order holds.
    return sorted(found, key=lambda each: (each.score is None, -(each.score or 0)))


def _grouped(scored: list[_Scored]) -> list[list[_Scored]]:
    """Each remark joins the group whose first remark says the same, or starts one."""
    holders = Counter(word for each in scored for word in each.words)
    size = max(len(scored), _LEAST_SIZE)
    rarity = {word: terms.rarity(count, size) for word, count in holders.items()}

    def weight(words: Iterable[str]) -> float:
        return sum(rarity[word] for word in words)

    groups: list[list[_Scored]] = []
    by_key: dict[str, int] = {}
    by_word: dict[str, list[int]] = defaultdict(list)
    for each in scored:
        rarest = nsmallest(_RAREST_TERMS, (word for word in each.words if holders[word] > 1), key=holders.__getitem__)
        number = by_key.get(each.remark.key())
        if number is None:
            own = set(each.words)
            sharing = Counter(other for word in rarest for other in by_word[word])
            for other, _ in sharing.most_common(_MOST_COMPARED):
                theirs = groups[other][0].words
                if weight(own.intersection(theirs)) >= _SAME * weight(own.union(theirs)):
                    number = other
                    break
        if number is None:
            number = len(groups)
            groups.append([])
            for word in rarest:
                if len(by_word[word]) < _MOST_HOLDERS:
                    by_word[word].append(number)
        groups[number].append(each)
        by_key[each.remark.key()] = number
    return groups


def ranked(store: Store, collection: Collection, judged: set[str]) -> list[Group]:
    """The groups that may hold a lesson, best first. What is dropped is counted in the collection."""
    found = []
    for members in _grouped(_scored(store, collection, judged)):
        best = members[0]
        occasions = len({each.remark.occasion for each in members})
        if best.score is None and occasions == 1:
            collection.left_out["chatter"] += len(members)
            continue
        wordings: dict[str, Remark] = {}
        for each in members:
            wordings.setdefault(each.remark.key(), each.remark)
        score = (best.score or 0) + min(_REPETITION * log2(occasions), _MOST_FROM_REPETITION)
        found.append((score, Group(list(wordings.values())[:_SHOWN], list(wordings), occasions)))
    found.sort(key=lambda each: -each[0])
    return [group for _, group in found]
