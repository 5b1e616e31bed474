"""Ids of entities, edges and sources. Each is a pure function of names, so branches agree on it."""

import re
import unicodedata
from hashlib import sha256

# A word keeps the marks that make it another name: C++, C#, A*. "PR#12" is "PR 12".
# _WORD reads a text in which each letter is "w" and each digit "d", since `\w` leaves out vowel signs.
_WORD = re.compile(r"[wd]+(?:(?:\++|#(?!d)|\*(?![*wd]))[wd]*)*")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:(?:\++|#(?![0-9])|\*(?![*a-z0-9]))[a-z0-9]*)*")


def _class_of(character: str) -> str:
    if character in "+#*":
        return character
    if "0" <= character <= "9":
        return "d"
    category = unicodedata.category(character)
    return "w" if category[0] in "LMN" or category == "So" else " "


def slug(name: str) -> str:
    """A name's case-folded words, joined by `-`."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    if folded.isascii():
        words = _ASCII_WORD.findall(folded)
    else:
        classes = "".join(map(_class_of, folded))
        words = [folded[word.start() : word.end()] for word in _WORD.finditer(classes)]
    # A name of punctuation alone, such as "=>", is told apart by that.
    return "-".join(words or folded.split())


def entity_id(type_: str, name: str) -> str:
    return f"{type_.lower()}/{slug(name)}"


def type_of(entity: str) -> str:
    return entity.partition("/")[0].upper()


def predicate_key(predicate: str) -> str:
    """A predicate as it is hashed: in lower case, with `_` as a space."""
    return " ".join(predicate.lower().replace("_", " ").split())


def edge_id(source: str, predicate: str, target: str) -> str:
    return "r_" + sha256(f"{source}|{predicate_key(predicate)}|{target}".encode()).hexdigest()[:12]


def source_id(ref: str) -> str:
    return "src_" + sha256(ref.encode()).hexdigest()[:12]


def short(event_id: str) -> str:
    """An event's id as messages show it."""
    return event_id[:12]
