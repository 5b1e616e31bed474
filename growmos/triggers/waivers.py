"""Waivers: a comment on a forbidden line that names the lesson and gives a reason."""

import re

_STRING_OR_COMMENT_MARK = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)|(#|//|/\*|<!--|\(\*|(?<!\S)(?:--|;+|%+|REM)(?=\s))"""
)
# The words of the suggested form, and of other tools' forms. Alone they are no reason.
_FORM = re.compile(r"\b(?:growmos|allow|waive[dr]?|ignore|disable|noqa|because|reason|lesson|m_[0-9a-f]{10})\b", re.I)


def suggested_form(lesson_id: str) -> str:
    return f"growmos: allow {lesson_id} because REASON"


def reason_in(line: str, lesson_id: str) -> str:
    """The reason for which a comment on this line waives the lesson, or "" if none does."""
    named = re.search(rf"(?<!\w){re.escape(lesson_id)}(?!\w)", line)
    if named is None:
        return ""
    marks = [found for found in _STRING_OR_COMMENT_MARK.finditer(line) if found[1] and found.end() <= named.start()]
    if not marks:
        return ""
    for part in (line[named.end() :], line[marks[-1].end() : named.start()]):
        if re.search(r"[^\W\d_]{2}", _FORM.sub("", part)):
            return re.sub(r"^\W*(?:because\s+)?|(?:\*/|-->|\*\)|[\s(\[])+$", "", part.strip())
    return ""
