"""A question's words as the index is asked for them: terms, exact names, and guesses at misspellings."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from growmos.base import terms
from growmos.index.shards import Shard
from growmos.retrieval.ranking.weights import OTHER_CASE_NAME, UNQUALIFIED_NAME

if TYPE_CHECKING:
    from spellchecker import SpellChecker

MOST_TERMS = 64
_MOST_EXACT = 8
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_SLIPS = 9
_MOST_CORRECTED = 8
# 3.1.2, OPS-2291, max_retries, Queue::take and lib/queue.rb, but not "all-or-nothing".
_JOINED = re.compile(r"[^\W_]++(?:(?:[._/]+|::|#|-(?=\d)|(?<=\d)-)[^\W_]++)*")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)*[?!]?")
_LOOKS_LIKE_CODE = re.compile(r"[`_#(]|\w(\.|::)\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
# Files with these roles rank low, unless the question has the cue.
_ROLE_CUES = {
    "test": r"\b(tests?|testing|specs?|fixtures?)\b",
    "changelog": r"\b(change ?logs?|release notes|what changed|wh(ich|at) (version|release)|v?\d+\.\d+)\b",
    "translation": r"\b(translat\w+|locales?|i18n)\b|[^\x00-\u036f\u2000-\u2bff]{2}",
    "example": r"\b(examples?|samples?|benchmarks?)\b",
    "migration": r"\b(migrat\w+|schema)\b",
    "licence": r"\b(licen[cs]\w+|copyright|authors)\b",
    "data": r"\b(csv|tsv|jsonl)\b",
}
_ASKS_FOR_CODE = re.compile(
    r"\b(wh(ich|at) (code|function|class|module|file)|where (is|are|do we|does)|implement\w*)\b", re.I
)
# Reasons and advice are written down in prose.
_ASKS_FOR_PROSE = re.compile(r"\b(why|should|I|we|you|my|our)\b", re.I)


class Wording:
    """What a short text asks for."""

    def __init__(self, text: str) -> None:
        self.text = text
        # What is compared by meaning.
        self.gist = text
        self.pieces = terms.pieces(text)[: 4 * MOST_TERMS]
        self.words = [word for word in self.pieces if word.lower() not in terms.STOP_WORDS] or self.pieces
        in_order: list[str] = []
        for word in self.words:
            in_order += terms.piece_terms(word)
        self.terms = list(dict.fromkeys(in_order[:MOST_TERMS]))
        self.fragments = terms.fragments(self.pieces)
        # Terms that must stand in this order to count.
        self.exact = _exact_phrases(text)
        self.wanted_roles = {role for role, cue in _ROLE_CUES.items() if re.search(cue, text, re.IGNORECASE)}
        # "code", "prose", or nothing.
        self.wants = ""
        if _ASKS_FOR_CODE.search(text):
            self.wants = "code"
        elif _ASKS_FOR_PROSE.search(text):
            self.wants = "prose"

    def identifiers(self) -> dict[str, float]:
        """The names that are written as code, and how surely each is what is asked for. One word is always a name."""
        words = self.text.split()[: 4 * MOST_TERMS]
        names = set()
        for word in words:
            if len(words) == 1 or _LOOKS_LIKE_CODE.search(word):
                for name in _DOTTED.findall(re.sub("::|#", ".", word)):
                    names |= {name, name.rstrip("?!")}
        unqualified = {name.rpartition(".")[2] for name in names}
        fits = dict.fromkeys(map(str.lower, names | unqualified), OTHER_CASE_NAME)
        return fits | dict.fromkeys(unqualified, UNQUALIFIED_NAME) | dict.fromkeys(names, 1.0)


def _exact_phrases(text: str) -> list[str]:
    joined = [each for each in _JOINED.findall(text) if not each.isalnum()]
    phrases = [terms.content_terms(each) for each in joined[:_MOST_EXACT]]
    return list(dict.fromkeys(" ".join(phrase) for phrase in phrases if len(phrase) > 1))


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker()


def _nearest_terms(word: str, shards: Sequence[Shard]) -> list[str]:
    """Up to three terms that are one slip away from the word, or two slips if it is long."""
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    stem = terms.stem(word)
    vocabulary: set[str] = set()
    for shard in shards:
        vocabulary.update(shard.terms_from(stem[0]))
    known = sorted(term for term in vocabulary if len(term) >= _SHORTEST_CORRECTED)
    most = 1 if len(word) < _SHORTEST_WITH_TWO_SLIPS else 2
    found = []
    for form in {word, stem}:
        for term, slips, _ in process.extract(form, known, scorer=DamerauLevenshtein.distance, score_cutoff=most):
            found.append((slips, term))
    found.sort()
    return list(dict.fromkeys(term for slips, term in found if slips == found[0][0]))[:3]


def corrections(words: Iterable[str], shards: Sequence[Shard]) -> dict[str, list[str]]:
    """For the stem of each of these words, which no passage holds, the terms that it may be a misspelling of.

    A word of the dictionary is no misspelling: "mass" does not mean sass, nor "reach" react.
    """
    doubtful = []
    for word in words:
        if len(word) >= _SHORTEST_CORRECTED and word.isalpha() and not terms.is_unspaced(word):
            doubtful.append(word.casefold())
    close = {}
    for word in doubtful[:_MOST_CORRECTED]:
        nearest = _nearest_terms(word, shards)
        if nearest and word not in _dictionary():
            close[terms.stem(word)] = nearest
    return close
