"""Decides whether a page that names a deleted path or target has fallen behind, or knows that it is gone."""

import re

from growmos.base.diffs import lines_of
from growmos.drift.documents.repository import Repository
from growmos.formats.markdown_page import Page

# Only a line that was written after the deletion is judged by its words.
_GONE = re.compile(
    r"\b(?:removed|deleted|dropped|gone|no longer|no more|former(?:ly)?|previous(?:ly)?|used to|renamed|moved"
    r"|replace[sd]|deprecated|obsolete|retired|legacy|old|was|were|there is no|instead of|rather than|history|rejected"
    r"|(?:re-?)?create|(?:re-?add|add back|reintroduce|restore|bring back)|if (?:it exists|present)"
    r"|(?:not|n['’]t|never) (?:use|run|add|exist))\b",
    re.I,
)
_BLOCK_START = re.compile(r"\s*(?:$|[-*+] |\d+[.)] |[|#]|```)")
_CODE = re.compile(r"`[^`]*`")


def is_outdated(repository: Repository, page: Page, line: int, name: str, last_seen: str, *, is_sure: bool) -> bool:
    """Whether a line still takes a deleted thing to exist. `last_seen` is the last commit that had the thing.

    A line that was there at that commit is outdated, however it is worded. A newer one may tell of the deletion.
    Unless it `is_sure` that the name means the deleted thing, the page must have used the name at that commit.
    """
    lines = lines_of(repository.text(page.path) or "")
    if line > len(lines):
        return False
    text_then = repository.text_at(last_seen, page.path)
    if lines[line - 1] in lines_of(text_then):
        return True
    if not is_sure and name not in text_then:
        return False
    wording = f"{_heading_above(lines, line)}\n{_sentences_with(name, lines, line)}"
    return not _GONE.search(_CODE.sub("", wording).replace(name, ""))


def _heading_above(lines: list[str], line: int) -> str:
    for text in reversed(lines[:line]):
        if re.match(r"#+ ", text):
            return text
    return ""


def _sentences_with(name: str, lines: list[str], line: int) -> str:
    """The sentences that hold the name, in the paragraph or item around a line."""
    start, end = line - 1, line
    while start and not _BLOCK_START.match(lines[start]):
        start -= 1
    while end < len(lines) and not _BLOCK_START.match(lines[end]):
        end += 1
    sentences = re.split(r"(?<=[.!?])\s", " ".join(lines[start:end]))
    return " ".join(each for each in sentences if name in each)
