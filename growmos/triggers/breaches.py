"""Finds the lines of today's files that lessons forbid."""

from collections.abc import Mapping
from typing import NamedTuple

from growmos.base.gate import readable_files
from growmos.base.store import Store
from growmos.triggers.firing import Firing, LineSearch
from growmos.triggers.patterns import Triggers
from growmos.triggers.trial import lines_of_files, sample_of_files


class Breaches(NamedTuple):
    """The lines that one lesson forbids, waived or not."""

    firings: list[Firing]
    # Of the files in its scope. Both are the same unless some were too large, or too many, to read.
    files_read: int
    files: int


def breaches_today(store: Store, lessons: Mapping[str, Triggers]) -> dict[str, Breaches]:
    """Search the working tree for the `forbid` patterns of each lesson that has any. Each file is read once."""
    forbidding = {key: triggers for key, triggers in lessons.items() if triggers.forbid}
    if not forbidding:
        return {}
    files = readable_files(store.root)
    in_scope: dict[tuple[str, ...], set[str]] = {}
    for triggers in forbidding.values():
        if triggers.scope not in in_scope:
            in_scope[triggers.scope] = set(filter(triggers.covers, files))
    sample = sample_of_files(store, sorted(set().union(*in_scope.values())))
    read = {scope: len(paths.intersection(sample)) for scope, paths in in_scope.items()}
    search = LineSearch(lines_of_files(store, sample), store.warn)
    found = {}
    for key, triggers in forbidding.items():
        firings = search.forbidden(key, triggers.prepare())
        found[key] = Breaches(firings, read[triggers.scope], len(in_scope[triggers.scope]))
    return found
