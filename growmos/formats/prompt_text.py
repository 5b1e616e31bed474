"""Tells which words of a prompt a person typed, and whether they correct the agent or lay down a rule."""

import re

# What clients put where the person's words go: hooks' own text, and news of background tasks and other agents.
_MACHINE_TEXT = re.compile(
    r"\s*<((?:hook|session|environment)_context|[\w-]+[_-](?:notification|reminder)|teammate-message|ide_\w+"
    r"|command-(?:name|message)|(?:local-command|bash)-(?:stdout|stderr|input|caveat))(?:\s[^>]*)?>.*?</\1>\s*",
    re.DOTALL,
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


def after_machine_text(prompt: str) -> str:
    """The prompt without what a client put before the person's words."""
    start = 0
    while found := _MACHINE_TEXT.match(prompt, start):
        start = found.end()
    return prompt[start:]


def without_machine_text(message: str) -> str:
    """The same for a message in a transcript, where a client's text may also follow the person's."""
    typed = after_machine_text(message)
    return re.split(r"<(?:system[-_]reminder|hook_context)>", typed, maxsplit=1)[0]


def corrects_or_rules(prompt: str) -> bool:
    own = _PASTED.sub("", prompt.replace("’", "'"))
    if len(own) > 2 * _CHARS_AT_EACH_END:
        own = f"{own[:_CHARS_AT_EACH_END]}\n{own[-_CHARS_AT_EACH_END:]}"
    sentences = _SENTENCE.findall(own)
    return any(_CORRECTS_OR_RULES.search(each) for each in sentences if not each.endswith("?"))
