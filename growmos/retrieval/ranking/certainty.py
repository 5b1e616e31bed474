"""Whether the best passages answer a question, or are only the nearest."""

import math
import re

from growmos.base import terms
from growmos.index.meaning import Meaning
from growmos.lessons.passages import lesson_of
from growmos.retrieval.ranking import weights
from growmos.retrieval.ranking.scoring import Found, Match, Ranking

_SHORTEST_TELLING_WORD = 6
_HIRAGANA = "[\u3040-\u309f]"


def clues(ranking: Ranking) -> dict[str, float]:
    """What a ranking, which must not be empty, says about whether its first hits are right."""
    best = ranking.found[0]
    by_source: dict[str, float] = {}
    for each in ranking.found:
        by_source.setdefault(each.passage.id, each.score)
    scores = [*by_source.values(), 0, 0, 0, 0, 0]
    return {
        "base": 1,
        "score": math.log(1 + best.score),
        # The share of the question that the repository has words for.
        "known": ranking.known,
        # How far the first hit stands above the sources that follow the first three.
        "lead": 1 - (scores[3] + scores[4]) / 2 / (best.score or 1),
        "cosine": max(each.cosine or 0 for each in ranking.found),
        "unknown_name": ranking.has_unknown_proper_noun,
    }


def confidence(ranking: Ranking, mode: str) -> float:
    """The chance that one of the first three sources answers the question."""
    if not ranking.found:
        return 0
    seen = clues(ranking)
    log_odds = sum(weight * seen[clue] for clue, weight in weights.CONFIDENCE[mode].items())
    return 1 / (1 + math.exp(-log_odds))


def match_of(ranking: Ranking, mode: str) -> Match:
    if not ranking.found:
        return "none"
    closest = max(each.cosine or 0 for each in ranking.found)
    if ranking.found[0].score * ranking.known < weights.WEAK_SCORE[mode] and closest < weights.WEAK_COSINE:
        return "none"
    # In a small repository any hit stands clear of the rest, and then only the name shows that it is the wrong one.
    if mode == "words" and ranking.has_unknown_proper_noun:
        return "weak"
    return "strong" if confidence(ranking, mode) >= weights.STRONG else "weak"


def _has_a_telling_word(matched: list[str]) -> bool:
    """Length stands in for stop words: one long word tells, or two pairs of characters that are not grammar."""
    pairs = [term for term in matched if terms.is_unspaced(term) and not re.search(_HIRAGANA, term)]
    return len(pairs) >= 2 or any(len(term) >= _SHORTEST_TELLING_WORD for term in matched)


def bears_on(prompt: str, ranking: Ranking, lesson: Found, meaning: Meaning) -> bool:
    """Whether a lesson is worth putting before an agent that did not ask."""
    shared = len(lesson.matched)
    asked = len(ranking.weights)
    if lesson.cosine is None:
        own = set(terms.content_terms(lesson_of(lesson.passage).summary))
        return shared >= 2 and (shared >= asked / 2 or len(own.intersection(lesson.matched)) >= len(own) / 3)
    closeness = lesson.cosine
    if shared > 1:
        closeness += weights.HOOK_WORDS * ranking.share(lesson)
    if asked <= 1 or closeness < weights.HOOK_COSINE:
        return False
    if meaning.is_foreign(lesson.passage.gist()) and meaning.is_foreign(prompt):
        return closeness >= weights.HOOK_COSINE_IF_FOREIGN and _has_a_telling_word(lesson.matched)
    return True
