"""Reads a question against the graph: its terms, how rare each is, and the names and predicates that hold them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from growmos.base import terms
from growmos.index.shards import Shard
from growmos.projections.snapshots import Snapshot
from growmos.retrieval.facts import weights
from growmos.retrieval.ranking.wording import MOST_TERMS, corrections

# For each term, the predicates that hold it and the number of edges of each.
_PredicateIndex = dict[str, list[tuple[str, int]]]

# What a question word asks for, as a pattern of the answer's id.
_ASKS_FOR = {
    r"^\W*when\b|\b(what|which) (year|date|day|month|time)\b|\bhow (many|much|long|old)\b"
    r"|\bwhen\W*$|何时|多少": re.compile(r"\d"),
    r"\bwho(m|se)?\b|谁|誰": re.compile("^(person|organization)/"),
    r"^\W*where\b|哪里": re.compile("^location/"),
}
# In "What imports X?" and "Which services call X?" the answer is the subject of the word at this place.
_VERB_PLACE = {"who": 1, "what": 1, "which": 2}
_HIRAGANA = re.compile("[\u3040-\u309f]")
_SHORTEST_MISSPELT_NAME = 4
# From this length a name may have two letters wrong.
_LONG_NAME = 7
_MOST_MISSPELT_NAMES = 4


def _index_predicates(graph: Snapshot) -> _PredicateIndex:
    index: _PredicateIndex = {}
    for predicate, uses in graph.rows("SELECT predicate, count(*) FROM relations GROUP BY ALL ORDER BY 1"):
        for term in terms.content_terms(predicate):
            index.setdefault(term, []).append((predicate, uses))
    return index


def _answer_pattern(text: str) -> re.Pattern[str] | None:
    for question_word, pattern in _ASKS_FOR.items():
        if re.search(question_word, text, re.IGNORECASE):
            return pattern
    return None


def _similar_names(word: str, entities: Shard) -> list[str]:
    """Return the terms of entities' names that are spelled most like the word, if any is close."""
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    vocabulary = entities.terms_from("")
    by_distance = defaultdict(set)
    for form in {word.casefold(), terms.stem(word)}:
        close = process.extract(form, vocabulary, scorer=DamerauLevenshtein.distance, score_cutoff=2, limit=20)
        for term, distance, _ in close:
            allowed = 2 if max(len(form), len(term)) >= _LONG_NAME else 1
            if distance <= allowed and len(term) >= _SHORTEST_MISSPELT_NAME and entities.naming(term):
                by_distance[distance].add(term)
    return sorted(by_distance[min(by_distance, default=0)])


class Question:
    """A question's terms. A set of them is a bit mask, and each term weighs its rarity in the graph."""

    def __init__(self, graph: Snapshot, text: str, shards: Mapping[str, Shard], *, guess_names: bool = True) -> None:
        self.text = text
        self.entities = shards["entities"]
        self._index = graph.cached("predicate-terms", _PredicateIndex, lambda: _index_predicates(graph))
        self._holding: dict[str, dict[int, float]] = {}
        self._weights: dict[int, float] = {}

        self.words = terms.pieces(text)[: 2 * MOST_TERMS]
        self._content_words = [word for word in self.words if word.lower() not in terms.STOP_WORDS] or self.words
        self._proper_nouns = [word for word in self._content_words if word[0].isupper() and word != self.words[0]]
        self.repeats_a_word = len(set(map(str.lower, self._content_words))) < len(self._content_words)
        self.is_unspaced = any(map(terms.is_unspaced, self.words))
        self.answer_pattern = _answer_pattern(text)

        self.terms = self._terms()
        self.all_terms = (1 << len(self.terms)) - 1
        # The mask of each of the index's terms that stands for some of the question's.
        self.bits = {term: 1 << place for place, term in enumerate(self.terms)}
        for word in self._content_words:  # "ScanLagHigh" is also one term, for names that spell it "scanlaghigh"
            self.bits.setdefault(terms.stem(word), self.mask_of_word(word))
        # The terms that misspelt words were taken for.
        self.guessed: set[str] = set()
        self._guess_spellings(shards, guess_names)
        self._rarities = list(map(self._rarity, range(len(self.terms))))

        # The terms in each entity's name, and in each predicate.
        self.in_names: dict[str, int] = defaultdict(int)
        self.in_predicates: dict[str, int] = defaultdict(int)
        # The terms that any predicate has; that the graph has at all; and that it uses more to relate things than to
        # name them, such as "located" and "author".
        self.predicate_terms = 0
        self.known = 0
        self.relational = 0
        for term, bits in self.bits.items():
            self._look_up(term, bits)
        self.capitalised = self._capitalised()
        self.verb_of_answer = self._verb_of_answer()

    def holding(self, term: str) -> dict[int, float]:
        """Return the entities' passages that hold the term, and how much each is about it."""
        if term not in self._holding:
            self._holding[term] = self.entities.holding(term)
        return self._holding[term]

    def _terms(self) -> list[str]:
        found: list[str] = []
        for word in self._content_words:
            found += terms.parts(word)
        return [term for term in dict.fromkeys(found) if not self._is_grammar(term)][:MOST_TERMS]

    def _is_grammar(self, term: str) -> bool:
        """Japanese writes its particles and endings in hiragana. They count only in a name or a predicate."""
        return bool(_HIRAGANA.search(term)) and term not in self._index and not self.entities.naming(term)

    def _guess_spellings(self, shards: Mapping[str, Shard], guess_names: bool) -> None:
        """Let each word that the graph lacks stand for the terms that it may be a misspelling of."""
        unknown = []
        for word in self._content_words:
            term = terms.stem(word)
            if term in self._index or self.holding(term):
                continue
            if not any(shard.holding(term) for shard in shards.values()):
                unknown.append(word)
        guesses = corrections(unknown, [self.entities])
        if guess_names:
            # A capital marks a name, so it may be misspelt even if it is a word of the dictionary.
            names = [word for word in unknown if word in self._proper_nouns and word.isalpha() and word.istitle()]
            for name in names[:_MOST_MISSPELT_NAMES]:
                if len(name) >= _SHORTEST_MISSPELT_NAME and terms.stem(name) not in guesses:
                    guesses[terms.stem(name)] = _similar_names(name, self.entities)
        for typed, candidates in guesses.items():
            for meant in candidates:
                if meant not in self.bits:
                    self.guessed.add(meant)
                    self.bits[meant] = self.bits.get(typed, 0)

    def _rarity(self, place: int) -> float:
        size = self.entities.size
        for term, bits in self.bits.items():
            if bits >> place & 1 and self.holding(term):
                return math.log(1 + (size + 1) / len(self.holding(term))) / math.log(2 + size)
        return weights.UNKNOWN_TERM

    def _look_up(self, term: str, bits: int) -> None:
        for entity in self.entities.naming(term):
            self.in_names[entity] |= bits
        edges = 0
        for predicate, uses in self._index.get(term, ()):
            self.in_predicates[predicate] |= bits
            self.predicate_terms |= bits
            edges += uses
        if edges or self.holding(term):
            self.known |= bits
        if edges > len(self.holding(term)) / 2:
            self.relational |= bits

    def _capitalised(self) -> int:
        """Where someone troubles to write capitals, they mark the names."""
        bits = 0
        for word in self._proper_nouns:
            bits |= self.mask_of_word(word)
        if bits:  # The first word has a capital either way, and gets the benefit of the doubt.
            bits |= self.mask_of_word(self.words[0])
        return bits

    def _verb_of_answer(self) -> int:
        """Return the predicate's term whose subject is asked for, if there is one."""
        if not self.words or self.words[0].lower() not in _VERB_PLACE:
            return 0
        place = _VERB_PLACE[self.words[0].lower()]
        return self.mask(map(terms.stem, self.words[place : place + 1])) & self.predicate_terms

    def unknown_words(self) -> list[str]:
        """Return the words of which the graph has no part."""
        return [word for word in self._content_words if not self.mask_of_word(word) & self.known]

    def has_unknown_proper_noun(self) -> bool:
        return any(word in self._proper_nouns for word in self.unknown_words())

    def mask(self, found: Iterable[str]) -> int:
        """Return the mask of those of the terms that the question has."""
        bits = 0
        for term in found:
            bits |= self.bits.get(term, 0)
        return bits

    def mask_of_word(self, word: str) -> int:
        return self.mask(terms.parts(word))

    def without(self, mask: int) -> str:
        """Return the question's text without these terms."""
        return " ".join(word for word in self.words if not self.mask_of_word(word) & mask)

    def weight(self, mask: int) -> float:
        """Return the summed rarity of these terms."""
        if mask not in self._weights:
            self._weights[mask] = sum(rarity for place, rarity in enumerate(self._rarities) if mask >> place & 1)
        return self._weights[mask]

    def share(self, mask: int) -> float:
        """Return how much of the question's weight these terms have."""
        return self.weight(mask) / (self.weight(self.all_terms) or 1)
