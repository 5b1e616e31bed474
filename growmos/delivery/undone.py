"""Tells an agent that its work undoes an earlier fix."""

from collections.abc import Sequence

from growmos.base.diffs import Hunk
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.commits.undone_fixes import undone_fixes
from growmos.delivery.told import Told

_MOST_COMMITS = 2000
_MOST_TOLD = 3
_OPENING = "Your change undoes an earlier fix. Read that commit with `git show`, and keep what it fixed:"


def undone_text(store: Store, told: Told, base: str, hunks: Sequence[Hunk], written: Sequence[Hunk]) -> str:
    """The fixes that the agent undoes and has not been told of. `written` are those of `hunks` that are its own."""
    entries: list[str] = []
    for undone in undone_fixes(store, base, hunks, _MOST_COMMITS):
        own = [hunk for hunk in undone.hunks if hunk in written]
        if own and undone.fix.commit not in told.undone_fixes and len(entries) < _MOST_TOLD:
            told.undone_fixes.add(undone.fix.commit)
            entries.append(f"- {one_line(own[0].path, 200)}:{own[0].span()[0]} {undone.message()}")
    return "\n".join([_OPENING, *entries]) if entries else ""
