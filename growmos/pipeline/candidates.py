"""An index that finds likely variants of a name without comparing it with every known name."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from growmos.base import terms
from growmos.events.ids import slug

LIKELY = 0.55
SAME_NAME = 1.0
# A feature that more names share than this says little, and would make a look-up cost as much as a scan.
_MAX_NAMES_PER_FEATURE = 300
_ACRONYM_SCORE = 0.7
_OTHER_NUMBER_PENALTY = 0.5


def _words(name: str) -> list[str]:
    words: list[str] = []
    for piece in terms.pieces(name):
        words += terms.spelled_parts(piece)
    return words


def _features(words: list[str]) -> set[str]:
    """Return a name's words and letter trigrams, so that spaces and typos matter little. Versions are left out."""
    words = [word for word in words if not word.isdigit()] or words
    joined = f"^{''.join(words)}$"
    features = {f" {word}" for word in words}
    for index in range(len(joined) - 2):
        features.add(joined[index : index + 3])
    return features


def _acronyms(words: list[str]) -> set[str]:
    """Return a name's initials: of all words, without the first (often a vendor), and without stop words."""
    spelled = [word for word in words if word.isalpha()]
    runs = [spelled, spelled[1:], [word for word in spelled if word not in terms.STOP_WORDS]]
    acronyms = set()
    for run in runs:
        if len(run) >= 2:
            acronyms.add("".join(word[0] for word in run))
    return acronyms


class NameIndex:
    """An inverted index of entity names.

    Its keys are the features of each name, `=` and its slug, `!` and its words joined, and `@` and each of its
    acronyms.
    """

    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        """`named` pairs each entity with each of its names."""
        self.named = list(named)
        words = [_words(name) for _, name in self.named]
        features = list(map(_features, words))
        name_counts: Counter[str] = Counter()
        for each in features:
            name_counts.update(each)
        self.weights = {feature: math.log(1 + len(words) / count) ** 2 for feature, count in name_counts.items()}
        self.sizes = [math.fsum(self.weights[feature] for feature in each) for each in features]
        self.postings: dict[str, list[int]] = defaultdict(list)
        for index, (_, name) in enumerate(self.named):
            keys = [
                *features[index],
                f"={slug(name)}",
                f"!{''.join(words[index])}",
                *(f"@{a}" for a in _acronyms(words[index])),
            ]
            for key in keys:
                self.postings[key].append(index)

    def _names_with(self, key: str) -> list[int]:
        """Return the positions of the names that have this key, or none if the key is too common."""
        found = self.postings.get(key, [])
        return found if len(found) <= _MAX_NAMES_PER_FEATURE else []

    def candidates(self, name: str, limit: int = 10) -> list[tuple[str, float]]:
        """Return the most similar entities with their scores, best first. Only an identical name scores 1."""
        from rapidfuzz.distance import Indel

        words = _words(name)
        features = sorted(_features(words))
        shared: dict[int, float] = defaultdict(float)
        for feature in features:
            for index in self._names_with(feature):
                shared[index] += self.weights[feature]
        size = sum(self.weights.get(feature, math.log(1 + len(self.named)) ** 2 / 2) for feature in features)
        # Variants tend to add words, so the share of the known name that is matched counts for more.
        scores = {index: 0.99 * weight / (size**0.4 * self.sizes[index] ** 0.6) for index, weight in shared.items()}
        whole = "".join(words)
        spelled_out = [(f"@{word}", len(word), word == whole) for word in words]
        shortened = [(f"!{acronym}", len(acronym), True) for acronym in _acronyms(words)]
        for key, letters, entire in spelled_out + shortened:
            for index in self._names_with(key):
                strength = _ACRONYM_SCORE
                if not entire:
                    strength *= 0.7
                if letters <= 2:
                    strength *= 0.7
                scores[index] = max(scores.get(index, 0), strength)
        best: dict[str, float] = {}
        for index in heapq.nsmallest(5 * limit, scores, key=lambda index: (-scores[index], index)):
            entity, known = self.named[index]

            score = scores[index]
            if len(best) < limit:
                # In a short name one typo spoils most of the trigrams, so compare the spelling too.
                spelling = Indel.normalized_similarity(whole[:60], "".join(_words(known))[:60])
                if spelling > 0.8:
                    score = max(score, spelling**3)
            score = min(score, 0.99)
            if _differ_in_number(name, known):
                score *= _OTHER_NUMBER_PENALTY
            best[entity] = max(best.get(entity, 0), score)
        for index in self._names_with(f"={slug(name)}"):
            best[self.named[index][0]] = SAME_NAME
        return sorted(best.items(), key=lambda item: (-item[1], item[0]))[:limit]


def _differ_in_number(one: str, other: str) -> bool:
    """Whether the first numbers in two names differ. ADR-0004 and ADR-0007 look alike, but are two things."""
    first = re.search("[0-9]+", one)
    second = re.search("[0-9]+", other)
    if not (first and second):
        return False
    return first[0].lstrip("0") != second[0].lstrip("0")
