"""Finds lessons of which one plainly denies the other: "Always flush before a read" and "Never flush before a read".

A disputed lesson forbids nothing, so a false match costs much. Only the same words in the same order count, and
opposites in other words are left to pair packets.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from growmos.base import globs, terms
from growmos.base.paths import covers

_LONGEST_RULE = 300
# A rule ends where its reason, or the next sentence, begins.
_RULE_END = re.compile(r"[.!;:](?:\s|$)|\s[-–—→]+\s|,? (?:because|since|so that)\b|, (?:so|as|or else)\b")
# A "not" after one of these says when the rule applies, and not what to do.
_CONDITION = re.compile(r"\b(?:if|when|whenever|unless|until|where|while|that|which|who)\b")
_DENIAL = re.compile(r"\b(?:never|not(?! always| only| just)|no longer|avoid)\b")
# A quick test: no rule without one of these denies anything.
_MAY_DENY = re.compile(r"never|not|n['’]t|no longer|avoid|instead of|rather than|prefer")
_DIRECTIVE = re.compile(r"^(?:always|never|do not|avoid)\b|\b(?:must|should)\b")
_CHOICE = re.compile(
    r"(?P<verb>\w+) (?P<chosen>.+?)(?:,? instead of|,? rather than|, not|, never| and not) (?P<refused>.+?)"
    r"(?P<rest>(?:,| (?:in|for|on|when|to|with|at|if) ).*)?"
)
_FILLER = frozenset(["a", "an", "the", "always", "ever", "do", "does", "must", "should", "please", "we", "you"])
# A pitfall or a failure may describe the very thing that it warns of.
_STATING_TYPES = ("convention", "decision", "learning")


class Claim(NamedTuple):
    words: tuple[str, ...]
    holds: bool


def _rule(text: str) -> str:
    """The first clause, with its contractions written out."""
    rule = _RULE_END.split(text[:_LONGEST_RULE].strip().lower().replace("’", "'"), maxsplit=1)[0]
    rule = re.sub(r"\bcan(?:no|')t\b", "can not", rule).replace("n't", " not")
    return re.sub(r"^prefer (.+?) (?:over|to) ", r"use \1, not ", rule)


def _words(clause: str) -> tuple[str, ...]:
    """Signs are kept, since `==` is not `===`, nor `--force` `force`."""
    words = (word.strip("`'\",") for word in clause.split())
    return tuple(terms.stem(word) if word.isalpha() else word for word in words if word and word not in _FILLER)


def claims_of(text: str) -> set[Claim]:
    """What a rule says to do or not to do. "Use A, not B" says both."""
    rule = _rule(text)
    condition = _CONDITION.search(rule)
    cut = condition.start() if condition else len(rule)
    choice = _CHOICE.fullmatch(rule)
    if choice and choice.start("refused") < cut and not _DENIAL.search(rule[: choice.end("chosen")]):
        verb = choice["verb"]
        rest = choice["rest"] or ""
        return {
            Claim(_words(f"{verb} {choice['chosen']} {rest}"), holds=True),
            Claim(_words(f"{verb} {choice['refused']} {rest}"), holds=False),
        }
    main, denials = _DENIAL.subn(" ", rule[:cut])
    words = _words(main + rule[cut:])
    return {Claim(words, holds=not denials)} if words and denials <= 1 else set()


def _text_of(fields: Mapping[str, Any]) -> str:
    return str(fields.get("content") or fields.get("title") or fields.get("description") or "")[:_LONGEST_RULE]


def _claims_in(fields: Mapping[str, Any]) -> set[Claim]:
    text = _text_of(fields)
    if fields.get("type") in _STATING_TYPES or _DIRECTIVE.search(_rule(text)):
        return claims_of(text)
    return set()


def _places(fields: Mapping[str, Any]) -> list[str]:
    """A scope says where a lesson holds, and its files then only where it came from."""
    for names in (["scope"], ["files", "directories"]):
        lists = [fields[name] for name in names if isinstance(fields.get(name), list)]
        places = [str(place) for each in lists for place in each]
        if places:
            return places
    return []


def _overlap(own: list[str], others: list[str]) -> bool:
    """Whether some file is under both lessons. One that names no place is about all."""
    if not own or not others or not set(own).isdisjoint(others):
        return True
    for wider, narrower in ((own, others), (others, own)):
        if any(covers(wider, wider, place) for place in narrower if not globs.is_glob(place)):
            return True
    return False


def opposite_pairs(lessons: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Given each lesson's fields by id, the pairs that say opposite things of the same code. Ids are in order."""
    deniers = defaultdict(list)
    for key, fields in lessons.items():
        if _MAY_DENY.search(_text_of(fields).lower()):
            for claim in _claims_in(fields):
                if not claim.holds:
                    deniers[claim.words].append(key)
    if not deniers:
        return
    for affirmer, fields in lessons.items():
        for claim in _claims_in(fields):
            if not claim.holds:
                continue
            for denier in deniers.get(claim.words, ()):
                if affirmer != denier and _overlap(_places(fields), _places(lessons[denier])):
                    yield min(affirmer, denier), max(affirmer, denier)
