"""The numbers of the ranking and of its confidence. `python -m benchmarks.asking_fit` fits them again.

A passage's score is the weighted sum of its signals and its file's, times a factor for each trait of its source.
Signals and traits run from 0 to 1. `signals.py` and `report_signals.py` say what each signal is.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Weights(NamedTuple):
    signals: Mapping[str, float]
    traits: Mapping[str, float]


QUESTION = Weights(
    signals={
        "words": 3.2,
        "exact": 4.2,
        "defines": 4.0,
        "meaning": 6.9,
        "file_words": 5.0,
        "file_terms": 1.4,
        "file_name": 1.4,
        "file_meaning": 7.2,
    },
    traits={"lesser": 0.44, "markup": 0.88, "asked_for": 1.5},
)

REPORT = Weights(
    signals={
        "words": 1.6,
        "exact": 0.9,
        "defines": 1.2,
        "meaning": 2.5,
        "body_words": 1.7,
        "frame": 1.9,
        "message": 1.0,
        "file_words": 1.8,
        "file_terms": 1.0,
        "file_name": 0.4,
        "file_meaning": 2.5,
        "file_body_words": 1.7,
        "file_body_terms": 1.3,
        "file_body_defines": 1.8,
        "file_mentioned": 0.9,
        "file_history": 1.0,
    },
    traits={"lesser": 0.5, "markup": 0.9, "asked_for": 1.5},
)

# The log-odds that one of the first three sources answers. `certainty.py` says what each clue is.
CONFIDENCE = {
    "words": {"base": -6.8, "score": 2.4, "lead": 6.0, "known": 2.3, "unknown_name": -3.4},
    "meaning": {"base": -4.0, "lead": 3.5, "known": 1.8, "cosine": 5.3, "unknown_name": -2.5},
    "report": {"base": -0.5, "lead": 5.3},
}
# The least confidence of a strong match.
STRONG = 0.8

# The rest is set by hand, since the sets have too few such cases to fit it.

# A commit tells what was, and an entity's description is a digest of passages that can be cited.
KIND_FACTORS = {"commit": 0.75, "entity": 0.65, "lesson": 1.15, "note": 1.1}
# A lesson or note is a few sentences: the model reads all of it, and a task seldom has its words.
SHORT_TEXT_WORDS = 0.55
SHORT_TEXT_MEANING = 1.6
# The cosine of texts that have nothing to do with each other.
CHANCE_COSINE = 0.15
# What a guessed spelling counts for, and a shortened word in a file's name.
GUESSED_SPELLING = 0.7
SHORTENED_WORD = 0.5
# What a name counts for without its qualifier, and in another letter case.
UNQUALIFIED_NAME = 0.7
OTHER_CASE_NAME = 0.4
# What is left of a passage's score for each better passage of the same file, or each better commit.
REPEATED_SOURCE = 0.3
# Below this share of the best score, a passage is noise.
NOISE = 0.25
# The least score of a weak match, with the model and without.
WEAK_SCORE = {"meaning": 1.8, "words": 0.5, "report": 0.2}
# Or the least cosine: among few texts most words are unknown, and a cosine says more than a score.
WEAK_COSINE = 0.25
# The cosine from which the prompt hook gives a lesson, and what sharing all of the prompt's words adds to it.
HOOK_COSINE = 0.35
HOOK_WORDS = 0.3
# Two texts in a language that the model hardly knows come near this by chance.
HOOK_COSINE_IF_FOREIGN = 0.55
