"""Finds the string literal that made a pasted message, although its values are filled in and a log wraps it."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from growmos.base import terms
from growmos.index.passages import Passage
from growmos.index.shards import SOURCE_SHIFT, Shard
from growmos.retrieval.ranking.frames import Place

_MOST_LINES = 4
_LONGEST_LINE = 600
_MOST_PHRASES = 120
_MOST_FETCHED = 200
_MOST_CANDIDATES = 20
# A match is certain with so many words, or so many characters of an error, or else with the fewest and a further sign.
_TELLING_WORDS = 5
_TELLING_CHARACTERS = 14
_FEWEST_WORDS = 3
_CHARACTERS_PER_WORD = 3
_FEW_TERMS = 12
# What a literal counts for in a test or an example, and outside quotes, where it may be a heredoc or documentation.
_SECOND_HAND = 0.5
# What it counts for more, beside a call that raises or logs.
_RAISED = 1.2

_SOUNDS_LIKE_AN_ERROR = re.compile(
    r"(?:Error|Exception|Warning)\b|\b(?:ERROR|WARN|WARNING|FATAL|CRITICAL|panic)\b|\b(?:error|fatal|warning|err):"
    r"|\d\d:\d\d:\d\d|\"(?:msg|message|error)\": ?\"|\bmsg="
)
_RAISES = re.compile(r"raise|throw|err|panic|bail|fail|warn|fatal|abort|die\b|exception|log", re.I)
_COMMENT = re.compile(r"\s*(?://|/\*|\*|#(?!\[)|--\s|;;)")
_INTERPOLATION = re.compile(r"[#$]\{[^{}]*\}|\\\([^()]*\)")
# A literal that is not closed goes on in the next line.
_LITERAL = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)(?:\1|\\?$)""")
_PLACEHOLDER = re.compile(
    r"\0|\{[^{}]*\}|%(?:\(\w+\)|\d\$|\[\d\]|<\w+>)?[-+#.*\d]*l{0,2}[a-zA-Z]|\$\w+(?:->\w+)*|\\[nrt]"
)
_WORD = re.compile(r"[^\W\d_]+")
_WORD_PAIR = re.compile(r"\b(?=([^\W\d_]++[^\w\n]{1,3}[^\W\d_]++))")


class Message(NamedTuple):
    """A line of source whose literals are in the pasted text."""

    place: Place
    score: float
    # The pasted line that it explains.
    pasted: str


def _words(text: str) -> str:
    """The words in lower case, with one space before and after each."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _fixed_parts(literal: str) -> list[str]:
    parts = (re.sub(r"\\(.)", r"\1", part) for part in _PLACEHOLDER.split(literal))
    return [part for part in parts if part.strip()]


class _PastedLine:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\\+(.)", r"\1", text)
        self.words = _words(self.text)
        self.is_error = _SOUNDS_LIKE_AN_ERROR.search(text) is not None

    def _agreement(self, literal: str) -> tuple[int, int]:
        """How many words and characters of the literal are here: none, unless all its fixed parts are, in order."""
        position = words = characters = 0
        for part in _fixed_parts(literal):
            wanted = _words(part)
            if wanted.strip():
                position = self.words.find(wanted, position)
                if position < 0:
                    return 0, 0
                position += len(wanted) - 1
                words += sum(_WORD.search(each) is not None for each in part.split())
            # Letter case and punctuation tell like messages apart.
            characters += len(part) if part in self.text else len(wanted) // 2 - 1
        return words, characters

    def match(self, line: str) -> float:
        """Score a line of source: 0 unless so much of it is here that it is hardly chance."""
        line = _INTERPOLATION.sub("\0", line)
        literals = [text for _, text in _LITERAL.findall(line)]
        words = characters = 0
        for literal in literals or [line.strip()]:
            some_words, some_characters = self._agreement(literal)
            if some_words > 1:  # One word is more likely a key or a name.
                words += some_words
                characters += some_characters
        if not literals:
            least = _TELLING_WORDS if self.is_error else 2 * _TELLING_WORDS
            return _SECOND_HAND * characters if words >= least and self._is_certain(words, characters) else 0
        # "reading config: %w" in "reading config: no such file"
        is_wrapping = ": " in self.text and any(": " in literal for literal in literals)
        return characters if self._is_certain(words, characters, is_wrapping=is_wrapping) else 0

    def _is_certain(self, words: int, characters: int, *, is_wrapping: bool = False) -> bool:
        """Whether so much agreement is more than a question and a literal would have by chance."""
        if characters < _CHARACTERS_PER_WORD * words:  # The words agree, but are not spelled the same.
            return False
        if words >= _TELLING_WORDS or ((self.is_error or is_wrapping) and characters >= _TELLING_CHARACTERS):
            return True
        is_most_of_the_line = 2 * words > len(self.text.split())
        return words >= _FEWEST_WORDS and (is_most_of_the_line or ": " in self.text)


def _sharing_terms(shard: Shard, lines: Sequence[str]) -> list[int]:
    """The passages of code that share most of the lines' rare terms, and pairs of terms."""
    phrases: dict[str, None] = {}
    for line in lines:
        in_order = [term for term in terms.content_terms(line) if not term.isdigit()]
        phrases |= dict.fromkeys([*in_order, *map(" ".join, pairwise(in_order))])
    counts = shard.counts(phrase for phrase in phrases if " " not in phrase)
    # Common terms are slow to look up, so they serve only a short message, which has little else.
    is_short = len(counts) <= _FEW_TERMS and not all(line.endswith("?") for line in lines)
    scores: dict[int, float] = defaultdict(float)
    for phrase in list(phrases)[:_MOST_PHRASES]:
        rarest = min(counts.get(term, 0) for term in phrase.split())
        if rarest and (rarest < shard.size or is_short):
            holders = shard.with_phrase(phrase)
            rarity = terms.rarity(len(holders), shard.size)
            for n in holders:
                scores[n] += rarity
    ranked = {}
    for n, score in scores.items():
        source = shard.sources[n >> SOURCE_SHIFT]
        if source.kind == "code":
            ranked[n] = _SECOND_HAND * score if source.role else score
    return heapq.nlargest(_MOST_FETCHED, ranked, key=ranked.__getitem__)


def _candidates(shard: Shard, lines: Sequence[str]) -> dict[int, Passage]:
    """The passages that hold most of the lines' neighbouring words as spelled. The index lacks such as "no such"."""
    pairs = list(dict.fromkeys(_WORD_PAIR.findall("\n".join(lines).lower())))[:_MOST_PHRASES]
    numbers = _sharing_terms(shard, lines)
    passages = shard.passages(numbers)
    held = {}
    for n in numbers:
        text = passages[n].text.lower()
        held[n] = sum(len(pair) for pair in pairs if pair in text)
        if passages[n].role:
            held[n] //= 2
    return {n: passages[n] for n in heapq.nlargest(_MOST_CANDIDATES, held, key=held.__getitem__)}


def _matches(shard: Shard, lines: Sequence[str]) -> Iterator[Message]:
    pasted = {line: _PastedLine(line) for line in lines}
    vocabulary = set(_words(" ".join(lines)).split())
    for n, passage in _candidates(shard, lines).items():
        source = passage.text.split("\n")
        for index, line in enumerate(source):
            line = line[:_LONGEST_LINE]
            if _COMMENT.match(line) or len(vocabulary.intersection(_WORD.findall(line.lower()))) < 2:
                continue
            score, explained = max((each.match(line), text) for text, each in pasted.items())
            if not score:
                continue
            if passage.role:
                score *= _SECOND_HAND
            if _RAISES.search(" ".join(source[max(index - 1, 0) : index + 1])):
                score *= _RAISED
            yield Message(Place(n, passage.start_line + index), score, explained)


def messages_in(shard: Shard, lines: Sequence[str]) -> list[Message]:
    """The lines of source that could have made one of these pasted lines, the likeliest first."""
    distinct = dict.fromkeys(line.strip()[:_LONGEST_LINE] for line in lines)
    worded = [line for line in distinct if len(_WORD.findall(line)) > 1]
    errors = [line for line in worded if _SOUNDS_LIKE_AN_ERROR.search(line)]
    # In a long log, the error that ended it is last.
    chosen = errors[::-1] if errors and len(worded) > _MOST_LINES else [*errors[::-1], *worded]
    found = _matches(shard, list(dict.fromkeys(chosen))[:_MOST_LINES])
    return sorted(found, key=lambda message: (-message.score, message.place))
