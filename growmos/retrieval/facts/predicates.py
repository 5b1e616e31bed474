"""Whether two predicates say the same thing. English inflection, voice, tense and negation count; synonyms do not.

A search stemmer would be too eager here: it takes "manager" for "manages" and "container" for "contains".
"""

import re
from typing import NamedTuple

from growmos.events.ids import predicate_key

_IRREGULAR = """
    begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught choose:chose:chosen
    draw:drew:drawn drive:drove:driven feed:fed fly:flew:flown give:gave:given grow:grew:grown hide:hid:hidden
    hold:held keep:kept know:knew:known lead:led leave:left lose:lost make:made meet:met override:overrode:overridden
    oversee:oversaw:overseen pay:paid rebuild:rebuilt rewrite:rewrote:rewritten run:ran see:saw:seen sell:sold
    send:sent speak:spoke:spoken take:took:taken teach:taught tell:told throw:threw:thrown win:won write:wrote:written
"""
_PAST = {form: verb.split(":")[0] for verb in _IRREGULAR.split() for form in verb.split(":")[1:]}
_BE = {"is", "are", "am", "was", "were", "be", "been", "being", "gets", "got"}
_HELPERS = {*_BE, "do", "does", "did", "has", "have", "had"}
_FILLERS = {"a", "an", "the", "its", "their", "currently", "also", "still"}
_PREPOSITIONS = {"as", "at", "by", "for", "from", "in", "into", "of", "on", "through", "to", "via", "with"}
# These have no passive, so "depended on" can only be a past tense. "Deployed to" could be either.
_INTRANSITIVE = (
    "belong",
    "consist",
    "depend",
    "listen",
    "live",
    "occur",
    "rely",
    "respond",
    "subscribe",
    "talk",
    "work",
)
_NEGATION = re.compile(r"\b(?:no longer|not|never|no)\b|n['’]t\b|^(?:不再|没有|从不|不|没|未)")
_FORMERLY = re.compile(r"\b(?:formerly|previously|once|originally|initially)\b|^used to (?=\w)")
# What happens once stays done: "replaced" says what "replaces" does, while "built" does not say "builds".
_DEEDS = (
    "accept acquire adopt amend choose decide deprecate found introduce invent reject rename replace rule supersede"
)
_USING = "use, adopt, choose, depend on, rely on, run on, build on, build with, write in, base on, call, need, require"
_REJECTING = "reject, rule out, decide against, choose against, turn down"
# Each phrase, with the verb that it amounts to and whether it points the other way.
_PHRASES = {
    "owner of": ("own", False),
    "maintainer of": ("maintain", False),
    "dependent on": ("depend on", False),
    "dependency of": ("depend on", True),
    "replacement for": ("replace", False),
    "contains": ("part of", True),
    "has part": ("part of", True),
    "child of": ("parent of", True),
}


class Meaning(NamedTuple):
    words: tuple[str, ...]
    # "Is called" says something other than "calls".
    passive: bool
    inverse: bool
    negated: bool
    # It was so, which does not say that it is.
    past: bool = False
    # It was so, and is not any more.
    over: bool = False

    def is_among(self, phrases: str) -> bool:
        return not self.negated and self.words in map(_roots, phrases.split(","))

    @property
    def uses(self) -> bool:
        return self.is_among(_USING)

    @property
    def rejects(self) -> bool:
        return self.is_among(_REJECTING)

    def same_relation(self, other: "Meaning") -> bool:
        return bool(self.words) and (self.words, self.passive) == (other.words, other.passive)


def _root(word: str) -> str:
    """The same text for every inflection of a word. It need not be a word itself."""
    word = _PAST.get(word, word)
    if len(word) > 3:
        word = re.sub(r"(?<=..)(?:(?<!e)ed|ing)$|(?<=ee)d$|(?<![su])s$", "", word)
    return re.sub(r"y$", "i", re.sub(r"(?<=..)([b-df-hj-np-tv-z])\1$|(?<=[^e])e$", r"\1", word))


def _is_past(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and word not in ("need", "feed", "embed", "exceed", "succeed"))


def _roots(phrase: str) -> tuple[str, ...]:
    return tuple(map(_root, phrase.split()))


def meaning(predicate: str) -> Meaning:
    text, negations = _NEGATION.subn(" ", re.sub(r"(?<=\w)-(?=\w)", " ", predicate_key(predicate)))
    text, formerly = _FORMERLY.subn(" ", text)
    words = ["on" if word == "upon" else word for word in text.split() if word not in _FILLERS]
    after_be, helpers = False, []
    # "Has been built" loses its helpers; "has part" keeps its verb.
    while len(words) > 1 and words[0] in _HELPERS:
        if words[0] in ("has", "have", "had") and not (words[1] == "been" or _is_past(words[1])):
            break
        helpers.append(words.pop(0))
        after_be |= helpers[-1] in _BE
    if not words:
        return Meaning((), False, False, negations % 2 == 1)
    past = _is_past(words[0]) or (words[0] in ("run", "read", "set") and (after_be or words[-1] == "by"))
    inverse = past and len(words) > 1 and words[-1] == "by"
    roots = tuple(map(_root, words[:-1] if inverse else words))
    could_be_passive = words[1:2] and words[1] in _PREPOSITIONS and roots[0] not in map(_root, _INTRANSITIVE)
    passive = past and not inverse and (after_be or bool(could_be_passive))
    for phrase, (verb, turned) in _PHRASES.items():
        if roots == _roots(phrase) and not passive:
            roots, inverse = _roots(verb), inverse != turned
    if roots[0] in ("was", "wer"):
        roots, helpers = ("is", *roots[1:]), ["was"]
    was = helpers[0] in ("was", "were", "did", "had", "got") if helpers else past and not (passive or words[-1] == "by")
    is_deed = roots[0] in _roots(_DEEDS) and not passive
    return Meaning(roots, passive, inverse, negations % 2 == 1, bool(formerly) or (was and not is_deed), bool(formerly))


def is_told_as_past(predicate: str, quote: str) -> bool:
    """Whether a quote has the predicate's verb only as something that was so. Agents tend to restate it as present."""
    verb, words = meaning(predicate).words[:1], re.findall(r"[^\W\d_]+", quote.lower())
    leads = [" ".join(words[max(n - 3, 0) : n]) for n, word in enumerate(words) if (_root(word),) == verb]
    cue = r"(formerly|previously|once|originally|no longer|used to)( be)?"
    cue += "" if set(verb) <= set(_roots(_DEEDS)) else r"|(was|were|had been)( \w+ly)?"
    return bool(leads) and all(re.search(rf"\b({cue})$", lead) for lead in leads)
