"""Whether the best passages answer a question, or are only the nearest."""

from growmos.base import terms
from growmos.lessons.passages import lesson_of
from growmos.retrieval.ranking.scoring import Found, Match, Ranking

# The least score for a strong match and for a weak one: where meaning counted, and where only words did.
_BY_MEANING, _BY_WORDS = (5.3, 1.8), (2.85, 0.5)
# Among few texts most words are unknown, and a cosine says more.
_SURELY_CLOSE, _PERHAPS_CLOSE = 0.55, 0.25
# The cosine from which a lesson bears on a prompt, and what the whole of the prompt's words would add to it.
_WORTH_INTERRUPTING, _WORDS_ADD = 0.35, 0.3


def match_of(ranking: Ranking) -> Match:
    """The best score, less the share of the question that nothing in the repository has a word for."""
    if not ranking.found:
        return "none"
    cosines = [each.cosine for each in ranking.found if each.cosine is not None]
    strong, weak = _BY_MEANING if cosines else _BY_WORDS
    score, closest = ranking.found[0].score * ranking.known, max(cosines, default=0)
    is_high = score >= strong and not ranking.names_a_stranger
    if is_high or closest >= _SURELY_CLOSE or ranking.share(ranking.found[0]) == 1:
        return "strong"
    return "weak" if score >= weak or closest >= _PERHAPS_CLOSE else "none"


def bears_on(ranking: Ranking, lesson: Found) -> bool:
    """Whether a lesson is worth putting before an agent that did not ask."""
    shared, asked = len(lesson.matched), len(ranking.weights)
    if lesson.cosine is not None:
        return asked > 1 and lesson.cosine + _WORDS_ADD * ranking.share(lesson) * (shared > 1) >= _WORTH_INTERRUPTING
    own = set(terms.content_terms(lesson_of(lesson.passage).summary))
    return shared >= 2 and (shared >= asked / 2 or len(own.intersection(lesson.matched)) >= len(own) / 3)
