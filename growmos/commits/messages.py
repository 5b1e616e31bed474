"""What a commit's message says that the commit is."""

import re
from collections.abc import Iterable

from growmos.commits.log import Commit
from growmos.commits.net_changes import NetChange

_GOING_BACK = re.compile(
    r"\b(?:revert\w*|restor(?:e[sd]?|ing)|regress\w+|undo(?:es|ing)?|reinstat\w+|re-?add\w*"
    r"|(?:roll|back)(?:s|ed|ing)?[ -]?(?:back|out)|(?:bring|put|go|switch|add|move|change)\w* back)\b",
    re.I,
)
_PLAIN_REVERT = re.compile(r"(?:\[[^\]]*\] *|[^\s:]+: +)?re(?:vert|-?appl|-?land)", re.I)
_SECURITY = re.compile(r"\b(?:CVE-\d{4}-\d+|GHSA(?:-\w{4}){3}|vulnerab\w+|XSS|CSRF|SSRF|(?-i:RCE|(?:Re)?DoS))\b", re.I)
_SECURITY_SUBJECT = re.compile(
    r"\b(?:security(?! (?:policy|group|context)|\.md)|(?:sql|command|shell|header|code|log) injection"
    r"|(?:path|directory) traversal|denial.of.service|timing attack|open redirect|fix\w*\b.* bypass)\b",
    re.I,
)
_FIX_SUBJECT = re.compile(
    r"\b(?:(?:bug|hot)?fix\w*|bugs?|crash\w*|panics?|leak\w*|race|deadlock|broke\w*|prevent\w*|avoid\w*|guard"
    r"|(?:in)?correct\w*|resolve[sd]|work ?around)\b",
    re.I,
)
_FIX_BODY = re.compile(r"\bfix(?:e[sd])?:? +(?:\S*#\d|https?:)|\bthis reverts\b|\bregression\b(?! test)", re.I)
_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|fix(?:e[sd])? (?:lint(?:ing|er)?|formatting|whitespace))\b|^(?:docs?|style)[(:]", re.I
)


def says_it_goes_back(commit: Commit) -> bool:
    """Whether the subject speaks of reverting, restoring or a regression."""
    return _GOING_BACK.search(commit.subject) is not None


def is_security_fix(commit: Commit) -> bool:
    return bool(_SECURITY_SUBJECT.search(commit.subject) or _SECURITY.search(f"{commit.subject}\n{commit.body}"))


def is_cosmetic(commit: Commit) -> bool:
    """Whether the subject speaks only of spelling, layout or documentation."""
    return bool(_COSMETIC.search(commit.subject)) and not _PLAIN_REVERT.match(commit.subject)


def is_fix(commit: Commit) -> bool:
    """Whether the message says that the commit mends a fault or takes a change back."""
    if is_cosmetic(commit):
        return False
    if _FIX_SUBJECT.search(commit.subject) or _FIX_BODY.search(commit.body):
        return True
    return says_it_goes_back(commit) or is_security_fix(commit)


def tells_of_a_regression(commit: Commit) -> bool:
    """Whether a commit says that it mends a regression or restores something, and is no plain "Revert …"."""
    if is_cosmetic(commit) or _PLAIN_REVERT.match(commit.subject):
        return False
    return says_it_goes_back(commit)


def is_revert(commit: Commit, reversals: Iterable[NetChange]) -> bool:
    """Whether a commit that reverses these lines of earlier ones did so because they were wrong.

    Code is also deleted because its time is over. So the old lines must be back, or the message must speak of a fault.
    """
    if is_cosmetic(commit):
        return False
    return is_fix(commit) or any(each.removed and each.added for each in reversals)
