"""Whether two predicates say the same thing. English inflection, voice, tense and negation count; synonyms do not."""

import re
from typing import NamedTuple

from growmos.events.ids import predicate_key
from growmos.retrieval.facts import verbs

_BE = {"is", "are", "am", "was", "were", "be", "been", "being", "gets", "got"}
_HAVE = {"has", "have", "had"}
_AUXILIARIES = {*_BE, *_HAVE, "do", "does", "did"}
_PAST_AUXILIARIES = {"was", "were", "did", "had", "got"}
_FILLERS = {"a", "an", "the", "its", "their", "currently", "also", "still"}
_PREPOSITIONS = {"as", "at", "by", "for", "from", "in", "into", "of", "on", "through", "to", "via", "with"}
_CONTRACTIONS = {r"\bcan(?:not|['’]t)\b": "can not", r"\bwon['’]t\b": "will not", r"\bshan['’]t\b": "shall not"}
_NEGATION = re.compile(r"\b(?:no longer|not|never|no)\b|n['’]t\b|^(?:不再|没有|从不|不|没|未)")
_FORMERLY = re.compile(r"\b(?:formerly|previously|once|originally|initially)\b|^used to (?=\w)")
# What stands just before a verb in a quote that tells of the past.
_AFTER_FORMERLY = re.compile(r"\b(formerly|previously|once|originally|no longer|used to)( be)?$")
_AFTER_WAS = re.compile(r"\b(was|were|had been)( \w+ly)?$")

# These have no passive, so "depended on" can only be a past tense. "Deployed to" could be either.
_INTRANSITIVE = verbs.roots("belong consist depend listen live occur rely respond subscribe talk work")
# What happens once stays done: "replaced" says what "replaces" does, while "built" does not say "builds".
_ONE_TIME = verbs.roots(
    "accept acquire adopt amend choose decide deprecate founded introduce invent reject rename replace rule supersede"
)
# What goes on until it ends: "was owned by" says that it no longer is, while "was blamed on" only tells of an event.
_ONGOING = verbs.roots(
    "back base call handle head host lead maintain manage monitor need operate own part power process require run "
    "serve store support use"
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


class Predicate(NamedTuple):
    """A predicate's words as roots, with its grammar set apart."""

    words: tuple[str, ...]
    # "Is called" says something other than "calls".
    passive: bool
    # "Is called by" says "calls", from the other end.
    inverse: bool
    negated: bool
    # It was so, which does not say that it is.
    past: bool = False
    # It was so, and is not any more.
    over: bool = False

    def _is_among(self, phrases: str) -> bool:
        return not self.negated and self.words in map(verbs.roots, phrases.split(","))

    @property
    def uses(self) -> bool:
        return self._is_among(_USING)

    @property
    def rejects(self) -> bool:
        return self._is_among(_REJECTING)

    def same_relation(self, other: "Predicate") -> bool:
        return bool(self.words) and (self.words, self.passive) == (other.words, other.passive)


def _split_auxiliaries(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the leading auxiliaries, and the rest. "Has been built" has two; "has part" has none."""
    count = 0
    while count < len(words) - 1 and words[count] in _AUXILIARIES:
        following = words[count + 1]
        is_participle = following == "been" or verbs.is_past(following) or verbs.is_own_participle(following)
        if words[count] in _HAVE and not is_participle:
            break
        count += 1
    return words[:count], words[count:]


def parse_predicate(predicate: str) -> Predicate:
    """Read a predicate's verb, voice, tense and negation."""
    text = re.sub(r"(?<=\w)-(?=\w)", " ", predicate_key(predicate))
    for contraction, spelled_out in _CONTRACTIONS.items():
        text = re.sub(contraction, spelled_out, text)
    text, negations = _NEGATION.subn(" ", text)
    text, formerly = _FORMERLY.subn(" ", text)
    text = re.sub(r"\bupon\b", "on", text)
    negated = negations % 2 == 1
    auxiliaries, words = _split_auxiliaries([word for word in text.split() if word not in _FILLERS])
    if not words:
        return Predicate((), passive=False, inverse=False, negated=negated)

    after_be = not _BE.isdisjoint(auxiliaries)
    ends_in_by = words[-1] == "by"
    is_past_form = verbs.is_past(words[0]) or (verbs.is_own_participle(words[0]) and (after_be or ends_in_by))
    inverse = is_past_form and len(words) > 1 and ends_in_by
    roots = tuple(map(verbs.root, words))
    if inverse:
        roots = roots[:-1]
    could_be_passive = len(words) > 1 and words[1] in _PREPOSITIONS and roots[0] not in _INTRANSITIVE
    passive = is_past_form and not inverse and (after_be or could_be_passive)
    for phrase, (verb, is_reversed) in _PHRASES.items():
        if roots == verbs.roots(phrase) and not passive:
            roots = verbs.roots(verb)
            inverse = inverse != is_reversed

    if words[0] in ("was", "were"):
        roots = ("is", *roots[1:])
        is_past_tense = True
    elif auxiliaries:
        is_past_tense = auxiliaries[0] in _PAST_AUXILIARIES
    else:
        is_past_tense = is_past_form and not passive and not ends_in_by
    stays_done = roots[0] in _ONE_TIME and not passive
    over = formerly > 0
    return Predicate(roots, passive, inverse, negated, past=over or (is_past_tense and not stays_done), over=over)


def is_quoted_as_over(predicate: str, quote: str, claimed: str) -> bool:
    """Whether a quote has the predicate's verb only as something that is over. Agents tend to restate it as present.

    "Formerly" always says so. A bare "was" may only tell of an event, so against a claim in the edge's own words it
    counts only with an ongoing verb, or with "until".
    """
    parsed = parse_predicate(predicate)
    if not parsed.words:
        return False
    verb = parsed.words[0]
    words = re.findall(r"[^\W\d_]+", quote.lower())
    is_own_words = predicate_key(claimed) == predicate_key(predicate)
    was_counts = verb not in _ONE_TIME and (not is_own_words or verb in _ONGOING or "until" in words)
    places = [place for place, word in enumerate(words) if verbs.root(word) == verb]
    for place in places:
        before = " ".join(words[max(place - 3, 0) : place])
        if not (_AFTER_FORMERLY.search(before) or (was_counts and _AFTER_WAS.search(before))):
            return False
    return bool(places)
