"""A question's words as the index is asked for them: terms, pairs, exact names, and guesses at slips."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from growmos.base import terms
from growmos.index.shards import Shard

if TYPE_CHECKING:
    from spellchecker import SpellChecker

MOST_TERMS = 64
_SHORTEST_CORRECTED = 4
_MOST_CORRECTED = 8
# 3.1.2, OPS-2291, max_retries, Queue::take and lib/queue.rb, but not "all-or-nothing".
_JOINED = re.compile(r"[^\W_]+(?:(?:[._/]+|::|#|-(?=\d)|(?<=\d)-)[^\W_]+)+")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)*[?!]?")
_LOOKS_LIKE_CODE = re.compile(r"[`_#(]|\w(\.|::)\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        self.pieces = terms.pieces(text)[: 4 * MOST_TERMS]
        self.words = [word for word in self.pieces if word.lower() not in terms.STOP_WORDS] or self.pieces
        in_order = [term for word in self.words for term in terms.piece_terms(word)][:MOST_TERMS]
        self.terms = list(dict.fromkeys(in_order))
        self.fragments = terms.fragments(self.pieces)
        # Terms that must stand in this order to count.
        joined = (terms.content_terms(each) for each in _JOINED.findall(text)[:8])
        self.exact = list(dict.fromkeys(" ".join(each) for each in joined if len(each) > 1))
        parts = [part for word in self.words for part in terms.parts(word)][: MOST_TERMS // 4]
        self.pairs = list(dict.fromkeys(pairwise(parts)))

    def identifiers(self) -> dict[str, float]:
        """The names that are written as code, and how surely each is what is asked for. One word is always a name."""
        words = self.text.split()[: 4 * MOST_TERMS]
        marked = (word for word in words if len(words) == 1 or _LOOKS_LIKE_CODE.search(word))
        spelled = (name for word in marked for name in _DOTTED.findall(re.sub("::|#", ".", word)))
        names = {form for name in spelled for form in (name, name.rstrip("?!"))}
        loosely = {form: 0.4 for name in names for form in (name.lower(), name.rpartition(".")[2].lower())}
        return loosely | {name.rpartition(".")[2]: 0.7 for name in names} | dict.fromkeys(names, 1.0)


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker()


def corrections(words: Iterable[str], shards: Sequence[Shard]) -> dict[str, list[str]]:
    """For each of these words that no passage holds, the terms that are one slip away, or two if it is long.

    A word of the dictionary is no slip: "mass" does not mean sass, nor "reach" react.
    """
    close = {}
    doubtful = [word.casefold() for word in words if len(word) >= _SHORTEST_CORRECTED and word.isalpha()]
    for word in [word for word in doubtful if not terms.is_unspaced(word)][:_MOST_CORRECTED]:
        from rapidfuzz import process
        from rapidfuzz.distance import DamerauLevenshtein

        stem = terms.stem(word)
        known = sorted({term for shard in shards for term in shard.terms_from(stem[0]) if len(term) >= 4})
        most = 1 if len(word) < 9 else 2
        found = sorted(
            (slips, term)
            for form in {word, stem}
            for term, slips, _ in process.extract(form, known, scorer=DamerauLevenshtein.distance, score_cutoff=most)
        )
        if found and word not in _dictionary():
            close[stem] = list(dict.fromkeys(term for slips, term in found if slips == found[0][0]))[:3]
    return close
