"""Turns text into search terms. The index is made with this, so a change here rebuilds it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Scripts written without spaces: Thai, Lao, kana, Han; and Hangul, whose particles join the word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
# Compiled on first use, which ASCII text never makes: these ranges take as long as a query.
_PIECE = rf"[{_UNSPACED}]+|{_LETTER}+(?:\+\+|#(?!\w))?"
_ASCII_PIECE = re.compile(r"[A-Za-z0-9]+(?:\+\+|#(?!\w))?")
_IDENTIFIER_PART = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_CONTRACTION = re.compile(r"['’](?<=\w.)(?:[smd]|ll|re|ve)\b")


_STOP_WORDS = """
    a about all also am an and any anything are as at be been being both but by can could did do does doing for from
    had has have he her him his how i if in into is it its me my no not of on one or our out s she should so some
    something still such t than that the their them then there these they thing things this those to up us was we
    were what whatever when where which while who whom whose why will with would you your
    aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def _stem_in_python(word: str) -> str:
    """The same algorithm as PyStemmer's, for where that has no wheel."""
    from snowballstemmer.english_stemmer import EnglishStemmer

    stemmed: str = EnglishStemmer().stemWord(word)  # A new one each time, since it is not thread-safe.
    return stemmed


try:
    from Stemmer import Stemmer

    _stem_word = Stemmer("english", 0).stemWord
except ImportError:
    _stem_word = _stem_in_python


def is_unspaced(term: str) -> bool:
    """Whether the term is in a script that is written without spaces."""
    return not term.isascii() and re.match(f"[{_UNSPACED}]", term) is not None


def pieces(text: str) -> list[str]:
    """The words of a text as they are spelled. A run of a script without spaces is one piece."""
    if text.isascii():
        if "'" in text:
            text = _CONTRACTION.sub("", text)
        return _ASCII_PIECE.findall(text)
    return re.findall(_PIECE, _CONTRACTION.sub("", unicodedata.normalize("NFKC", text)))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Return a word's English stem, in lower case and without accents."""
    if word.isdigit():
        return word.lstrip("0") or "0"
    word = word.casefold()
    if not word.isascii():
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
        word = unicodedata.normalize("NFC", bare)
    stemmed: str = _stem_word(word)
    return stemmed


@lru_cache(maxsize=200_000)
def spelled_parts(piece: str) -> Sequence[str]:
    """What a piece is made of: the words of an identifier, or the character pairs of unspaced text."""
    if is_unspaced(piece):
        return tuple(piece[index : index + 2] for index in range(max(len(piece) - 1, 1)))
    if piece.isascii() and piece.isalnum():
        words = _IDENTIFIER_PART.findall(piece)
        if 1 < len(words) <= 8:  # With more, it is something like a commit hash.
            return tuple(map(str.casefold, words))
    return (piece.casefold(),)


@lru_cache(maxsize=200_000)
def parts(piece: str) -> tuple[str, ...]:
    """Return the stems of a piece's parts."""
    return tuple(map(stem, spelled_parts(piece)))


@lru_cache(maxsize=200_000)
def piece_terms(piece: str) -> tuple[str, ...]:
    """Return a piece's terms. An identifier gives its whole stem as well as its parts'."""
    found = parts(piece)
    if len(found) == 1 or is_unspaced(piece):
        return found
    return (stem(piece), *found)


def terms(text: str) -> list[str]:
    """Return all the terms of a text, in order."""
    found: list[str] = []
    for piece in pieces(text):
        found += piece_terms(piece)
    return found


def content_terms(text: str) -> list[str]:
    """Return the terms of a text, without those of stop words."""
    found: list[str] = []
    for piece in pieces(text):
        if piece.lower() not in STOP_WORDS:
            found += piece_terms(piece)
    return found


class _Spaced(dict[str, str]):
    """A cache of each piece's terms, joined by spaces. It is quicker than `lru_cache`."""

    def __missing__(self, piece: str) -> str:
        if len(self) > 200_000:
            self.clear()
        found = "" if piece.lower() in STOP_WORDS else " ".join(piece_terms(piece))
        self[piece] = found
        return found


_spaced = _Spaced().__getitem__


def spaced(text: str) -> str:
    """`content_terms` with spaces between, at the speed that a whole repository needs."""
    return " ".join(map(_spaced, pieces(text)))


def fragments(words: Sequence[str]) -> set[str]:
    """The digits and lone letters that were cut out of identifiers. The 2 of OAuth2 is no match by itself."""
    cut: set[str] = set()
    for word in filter(str.isascii, words):
        cut.update(part for part in parts(word) if part.isdigit() or len(part) == 1)
    return cut.difference(map(stem, words))


def rarity(holders: int, total: int) -> float:
    """BM25's weight for a term that so many of the texts hold."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))
