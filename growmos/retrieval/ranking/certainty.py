"""Whether the best passages answer a question, or are only the nearest."""

import re

from growmos.base import terms
from growmos.index.meaning import Meaning
from growmos.lessons.passages import lesson_of
from growmos.retrieval.ranking.scoring import Found, Match, Ranking

# The least score for a strong match and for a weak one: where meaning counted, and where only words did.
_BY_MEANING, _BY_WORDS = (5.3, 1.8), (2.85, 0.5)
# Among few texts most words are unknown, and a cosine says more.
_SURELY_CLOSE, _PERHAPS_CLOSE = 0.55, 0.25
# The cosine from which a lesson bears on a prompt, and what the whole of the prompt's words would add to it.
_WORTH_INTERRUPTING, _WORDS_ADD = 0.35, 0.3
# Two texts in a language that the model hardly knows come near this by chance.
_WORTH_INTERRUPTING_IF_FOREIGN = 0.55
_SHORTEST_TELLING_WORD = 6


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


def _has_a_telling_word(matched: list[str]) -> bool:
    """Length stands in for stop words: one long word tells, or two pairs of characters that are no grammar."""
    pairs = [term for term in matched if terms.is_unspaced(term) and not re.search("[\u3040-\u309f]", term)]  # hiragana
    return len(pairs) >= 2 or any(len(term) >= _SHORTEST_TELLING_WORD for term in matched)


def bears_on(prompt: str, ranking: Ranking, lesson: Found, meaning: Meaning) -> bool:
    """Whether a lesson is worth putting before an agent that did not ask."""
    shared, asked = len(lesson.matched), len(ranking.weights)
    if lesson.cosine is not None:
        closeness = lesson.cosine
        if shared > 1:
            closeness += _WORDS_ADD * ranking.share(lesson)
        if asked <= 1 or closeness < _WORTH_INTERRUPTING:
            return False
        if meaning.is_foreign(lesson.passage.gist()) and meaning.is_foreign(prompt):
            return closeness >= _WORTH_INTERRUPTING_IF_FOREIGN and _has_a_telling_word(lesson.matched)
        return True
    own = set(terms.content_terms(lesson_of(lesson.passage).summary))
    return shared >= 2 and (shared >= asked / 2 or len(own.intersection(lesson.matched)) >= len(own) / 3)
