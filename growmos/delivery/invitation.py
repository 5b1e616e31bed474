"""Tells when a prompt corrects the agent or lays down a rule, which is when a lesson is cheapest to keep."""

import re

INVITATION = (
    "If this corrects you or sets a rule that will hold next week, keep it once you have dealt with it: "
    '`growmos record DOMAIN "…" --files A` or the tool growmos_record. That is for the whole team: '
    "for this user's own taste or set-up add `--personal`, and `--everywhere` if it holds in any repository."
)
# A person writes before and after what they paste, and a pasted page's own rules are not theirs.
_CHARS_AT_EACH_END = 1000
_PASTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*|\"[^\"\n]*\"", re.DOTALL | re.MULTILINE)
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]?")
_CORRECTS_OR_RULES = re.compile(
    r"^\W*(?:(?:please|and|also|but) )*(?:"
    r"(?:no|nope|wrong)(?:[,:;]| [-–—])\s+(?!thanks|thank you|that's (?:all|fine|it))\w|never(?! mind)\s|always\s"
    r"|remember(?: that| to|:)|stop \w+ing|(?:don't|do not) (?:ever|use)\b|you (?:should|must) (?:always|never|not)\b)"
    r"|\b(?:from now on|going forward|in (?:the )?future,|I (?:already |just )?told you|as a rule"
    r"|that(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|how|what I))"
    r"|we (?:always|never|don't use|do not use|no longer use)|our (?:convention|rule|policy) is"
    r"|you (?:forgot|keep \w+ing|should(?:n't| not)? have)|(?:must|should) (?:always|never))\b",
    re.IGNORECASE,
)


def invites_a_record(prompt: str) -> bool:
    own = _PASTED.sub("", prompt.replace("’", "'"))
    if len(own) > 2 * _CHARS_AT_EACH_END:
        own = f"{own[:_CHARS_AT_EACH_END]}\n{own[-_CHARS_AT_EACH_END:]}"
    sentences = _SENTENCE.findall(own)
    return any(_CORRECTS_OR_RULES.search(each) for each in sentences if not each.endswith("?"))
