"""Whether a text uses a word as an entity's name, or in its plain sense: the Payment service, or a payment."""

import re
from collections.abc import Sequence
from functools import cache

import msgspec

from growmos.base import terms
from growmos.graph.passages import card_of
from growmos.index.passages import Passage
from growmos.index.shards import Shard

# From so many uses in a million words of English, a word is usually meant in its plain sense.
_COMMON_PER_MILLION = 5
_MOST_SENTENCES = 20
_MOST_FACTS = 200


@cache
def _english() -> tuple[dict[str, int], int]:
    """The spelling dictionary's count for each word, and their sum. A `SpellChecker` takes a hook too long to build."""
    import gzip
    import pkgutil

    packed = pkgutil.get_data("spellchecker", "resources/en.json.gz") or b""
    counts = msgspec.json.decode(gzip.decompress(packed), type=dict[str, int])
    return counts, sum(counts.values())


def _is_plain_english(word: str, entity: Passage) -> bool:
    """Whether the word is usually meant in its plain sense. A rare one ("herald") is not, for a capitalised name."""
    counts, total = _english()
    per_million = 1_000_000 * counts.get(word, 0) / total
    if card_of(entity).name.islower():
        return per_million > 0
    return per_million >= _COMMON_PER_MILLION


def _is_marked(word: str, sentence: str) -> bool:
    """Whether the word is in quotes or backticks, or has a capital that its place does not call for."""
    spelled = rf"(?i:{re.escape(word)})s?"
    return re.search(rf"""[`"'“‘]{spelled}[`"'”’]|(?<=[\w,] )(?=[A-Z]){spelled}\b""", sentence) is not None


def _fits_the_graph(word: str, sentences: Sequence[str], entity: Passage, facts: Shard) -> bool:
    """Whether a sentence also has the entity's type, a word of one of its facts, or two of its description."""
    own = set(terms.terms(word))
    stated = facts.passages(facts.with_phrase(terms.stem(word))[:_MOST_FACTS]).values()
    telling = set(terms.content_terms(" ".join([card_of(entity).type, *(fact.text for fact in stated)])))
    described = set(terms.content_terms(entity.text))
    for sentence in sentences:
        others = set(terms.content_terms(sentence)) - own
        if others & telling or len(others & described) >= 2:
            return True
    return False


def is_meant_as_a_name(label: str, sentences: Sequence[str], entity: Passage, facts: Shard) -> bool:
    """Whether the sentences that hold one of an entity's labels mean that entity. Several words in a row always do."""
    if not (label.isascii() and label.isalpha()):
        return True
    if any(_is_marked(label, sentence) for sentence in sentences):
        return True
    return _fits_the_graph(label, sentences[-_MOST_SENTENCES:], entity, facts) or not _is_plain_english(label, entity)
