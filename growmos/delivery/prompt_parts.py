"""Finds what is being asked in a long prompt, most of which was pasted.

The model reads a few sentences at a time, so a few parts are chosen from the whole, and each is matched alone.
"""

from collections import Counter
from functools import cache
from heapq import nlargest

from growmos.base import terms
from growmos.index.shards import Shard
from growmos.retrieval.ranking.mentioned import sentences_of

# A prompt up to this long is one part, and so is as much of a longer one's start.
_PART_CHARS = 1000
_MOST_PROSE = 3
_MOST_WORDED = 2
_LEAST_SHARE_OF_STOP_WORDS = 0.25
# A word that more lessons hold points to none of them.
_MOST_HOLDERS = 10
_LEAST_SHARED_WORDS = 3


def _prose(sentences: list[str]) -> list[str]:
    """The sentences that read most like a person's: questions first, then those nearest to either end."""
    scores = {}
    for place, sentence in enumerate(sentences):
        words = sentence.lower().split()
        stop_words = sum(word in terms.STOP_WORDS for word in words)
        is_english = len(words) > 3 and stop_words >= _LEAST_SHARE_OF_STOP_WORDS * len(words)
        if (is_english and sentence[0].isalpha()) or terms.is_unspaced(sentence):
            scores[sentence] = sentence.endswith(("?", "？")), abs(2 * place - len(sentences))
    return nlargest(_MOST_PROSE, scores, key=scores.__getitem__)


def _in_a_lessons_words(sentences: list[str], lessons: Shard) -> list[str]:
    """The sentences that are most made of one lesson's rare words."""
    vocabulary = set(lessons.terms_from(""))
    holders = cache(lessons.with_phrase)
    scores = {}
    for sentence in sentences:
        words = set(terms.content_terms(sentence))
        rare = [word for word in words & vocabulary if not word.isdigit() and len(holders(word)) <= _MOST_HOLDERS]
        if len(rare) >= _LEAST_SHARED_WORDS:
            shared = max(Counter(n for word in rare for n in holders(word)).values())
            if shared >= _LEAST_SHARED_WORDS and 2 * shared >= len(words):
                scores[sentence] = shared
    return nlargest(_MOST_WORDED, scores, key=scores.__getitem__)


def parts_of(prompt: str, lessons: Shard) -> list[str]:
    """The parts to match, with the likeliest to be the request first."""
    sentences = sentences_of(prompt)
    last_line = prompt.rstrip().rpartition("\n")[2][-_PART_CHARS:]
    if len(prompt) <= _PART_CHARS:
        is_after_a_paste = len(sentences) > _MOST_PROSE and "\n" in prompt.strip() and len(last_line.split()) > 3
        return [last_line, prompt] if is_after_a_paste else [prompt]
    ends = [last_line, *sentences[-1:], *sentences[:1]]
    chosen = [*ends, *_prose(sentences), *_in_a_lessons_words(sentences, lessons), prompt[:_PART_CHARS]]
    return list(dict.fromkeys(chosen))
