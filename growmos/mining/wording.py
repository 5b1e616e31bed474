"""How much a remark's wording sounds like a standing rule. The words are English; other text ranks by its length."""

import re
from math import log2

from growmos.base import terms

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^\s*>[^\n]*|https?://\S+|<!--.*?-->", re.DOTALL | re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_SENTENCE = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
_COURTESY = re.compile(
    r"\W*(?:thanks?|thx|lgtm|done|fixed|addressed|updated|ok(?:ay)?|(?:ut|re-?)?ack|agreed?|sure|yes|yep|yeah|oops|nice"
    r"|great|perfect|cool|good (?:catch|point|idea|call)|looks (?:good|great|fine)|will do|makes sense|sounds good"
    r"|same (?:here|as above)|ditto|continue|go (?:on|ahead))\b"
)
# Each kind of sign counts once, with its weight.
_SIGNS = {
    # It reaches beyond the lines in hand. What "is always" so only describes them.
    re.compile(
        r"\b(?:(?<!\bis )(?<!'s )(?<!are )(?<!will )(?<!can )(?<!not )(?:always|never)(?! mind)"
        r"|every(?:where|thing)?|anywhere|any(?:thing)? (?:new|time|we|that|\w+ we)"
        r"|whe(?:re|n)ever|in general|generally|usually|as a rule|from now on|going forward|in (?:the )?future"
        r"|same (?:goes )?for|goes for|all (?:new|our)|new (?:code|ones?)|elsewhere|throughout|across the)\b"
    ): 2.0,
    # It names a custom.
    re.compile(
        r"\b(?:conventions?|policy|guidelines?|(?:our|house|code|coding) (?:style|rule|practice)|consisten\w+"
        r"|we (?:\w+ly |also |only |just )?(?:don't|do not|never|always|use|prefer|avoid|require|keep|try|tend))\b"
    ): 1.5,
    # It tells someone what to do.
    re.compile(
        r"\b(?:must|should(?:n't)?|needs?|has to|have to|please|don't|do not|avoid|prefer\w*|instead|rather than"
        r"|make sure|careful|not allowed|only)\b|(?:^|[.:,] )(?:so )?(?:use|no|put|keep|stop)\b"
    ): 1.0,
    # It gives a reason.
    re.compile(r"\b(?:because|since|otherwise|so that|or else|the reason|that way|which means)\b|, so\b"): 1.0,
    # It tells of harm, or of people outside the code.
    re.compile(
        r"\b(?:breaks?|broke|crash\w*|leak\w*|unsafe|insecure|security|vulnerab\w+|races?|deadlock\w*|corrupt\w*"
        r"|silently|undefined behaviou?r|compatib\w+|outage|incident|prod(?:uction)?|customers?|clients|vendors?"
        r"|downstream|legal|complian\w+|audit\w*|ops)\b"
    ): 1.0,
    # It speaks for the team.
    re.compile(r"\b(?:we|our)\b"): 0.5,
}
# Doubt, a personal view, or a matter of the moment.
_DOUBT = re.compile(
    r"\b(?:maybe|perhaps|probably|seems?|not sure|i(?!\.e)|me|my|hm+|nit|typo|this pr|follow-?up|for now"
    r"|just this once|this time)\b"
)
_DOUBT_WEIGHT = 0.5
_FEWEST_TERMS = 2
# With no sign at all, a remark needs this many terms to be worth reading.
_FEWEST_TERMS_WITHOUT_A_SIGN = 7
_MOST_TERMS_COUNTED = 24
_USUAL_MOST_TERMS = 32


def prose_of(text: str) -> str:
    """The writer's own words: no code block, quotation or link."""
    return _NOT_PROSE.sub(" ", text).replace("’", "'").strip()


def signs(prose: str) -> float:
    """The weight of the signs of a rule, in the sentences that are no questions."""
    sentences = _SENTENCE.split(_CODE_SPAN.sub("code", prose).lower())
    stated = " ".join(" ".join(each.split()) for each in sentences if not each.rstrip().endswith("?"))
    return sum(weight for sign, weight in _SIGNS.items() if sign.search(stated))


def is_empty_talk(prose: str, words: list[str]) -> bool:
    """Whether it says nothing, however often it is said."""
    if len(words) < _FEWEST_TERMS:
        return True
    return bool(_COURTESY.match(prose.lower())) and signs(prose) < 1


def score(prose: str) -> float | None:
    """None for chatter: a question, or a few words with no sign of a rule."""
    count = len(set(terms.content_terms(prose)))
    found = signs(prose)
    is_question = all(each.rstrip().endswith("?") for each in _SENTENCE.split(prose))
    if not found and (count < _FEWEST_TERMS_WITHOUT_A_SIGN or (is_question and not signs(prose.replace("?", ".")))):
        return None
    doubts = min(len(_DOUBT.findall(prose.lower())), 4)
    # A long text holds signs by chance.
    excess = log2(max(count / _USUAL_MOST_TERMS, 1))
    return found + min(count / _MOST_TERMS_COUNTED, 1) - _DOUBT_WEIGHT * doubts - 1.5 * excess
