"""Recognises a wiki page that has no content yet. There is no flag to clear: writing a sentence fills a page."""

import re

from growmos.formats import front_matter

WIKI = "docs/wiki"
ROUTER = f"{WIKI}/ROUTER.md"

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"#{1,6}(\s|$)")
_ROUTE = re.compile(r"- \[.*\]\(")


def without_comments(body: str) -> str:
    return _COMMENT.sub("", body)


def is_unfilled(ref: str, text: str) -> bool:
    """Whether this is a wiki page of headings and comments alone, or a router that only lists pages."""
    if not ref.startswith(f"{WIKI}/"):
        return False
    for raw_line in without_comments(front_matter.part(text).body).split("\n"):
        line = raw_line.strip()
        is_route = ref == ROUTER and _ROUTE.match(line)
        if line and not _HEADING.match(line) and not is_route:
            return False
    return True
