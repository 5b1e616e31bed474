"""Patterns for paths, written as in .gitignore, with `{a,b}` for alternatives."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from growmos.base import limits
from growmos.base.errors import GrowmosError

_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_ALTERNATIVES = 256


def is_glob(path: str) -> bool:
    """Whether a path is a pattern. Square brackets alone make none: `app/[id]/page.tsx` is a usual file name."""
    return "*" in path or "?" in path or ("{" in path and _ALTERNATIVES.search(path) is not None)


def split_at_commas(text: str) -> list[str]:
    """Split a list of paths, keeping the commas inside braces."""
    items = []
    start = depth = 0
    for mark in re.finditer("[{},]", text):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(depth - 1, 0)
        elif depth == 0:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [*items, text[start:]]


def _expand_braces(glob: str) -> Iterator[str]:
    found = _ALTERNATIVES.search(glob)
    if found is None:
        yield glob
        return
    for choice in found[1].split(","):
        yield from _expand_braces(glob[: found.start()] + choice + glob[found.end() :])


@lru_cache(maxsize=4096)
def _compiled(globs: tuple[str, ...]) -> Callable[[str], bool]:
    from growmos.base.files import matcher

    lines = []
    if all(glob.startswith("!") for glob in globs):
        lines.append("*")
    for glob in globs:
        limits.enforce("a glob", len(glob), limits.NAME_CHARS, "characters")
        expanded = list(islice(_expand_braces(glob), _MOST_ALTERNATIVES + 1))
        limits.enforce(f"the glob {glob!r}", len(expanded), _MOST_ALTERNATIVES, "alternatives")
        lines += expanded
        # Brackets may be a set of characters, or part of a folder's name.
        lines += [each.replace("[", r"\[") for each in expanded if "[" in each]
    return matcher(lines, f"the glob {', '.join(globs)}")


def check(glob: str) -> None:
    """Raise an error for a glob that cannot be used."""
    _compiled((glob,))


def matches(globs: tuple[str, ...], path: str) -> bool:
    """Whether the path fits the globs. One that starts with `!` excludes, and an invalid one fits nothing."""
    try:
        return _compiled(globs)(path)
    except GrowmosError:
        return False
