"""Finds the code that was added or removed since an anchor was made. A copy that was always there is neither."""

import os
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property, partial

from growmos.base import git
from growmos.base.cache import Table
from growmos.base.files import repository_files
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.commits.position import head
from growmos.graph.anchors.watch import Anchor
from growmos.languages.extract import unnumbered
from growmos.languages.grammars import grammar_of
from growmos.languages.places import Code, Place, SourceFile


def _only_in(file: SourceFile | None, other: SourceFile | None, of_symbols: bool) -> list[Place]:
    """Return the symbols that `file` has and its `other` version lacks, or without `of_symbols` the file itself."""
    if file is None:
        return []
    if not of_symbols:
        return [] if other else [Place(file.path, file)]
    other_symbols = other.symbols if other else {}
    extra = Counter(map(unnumbered, file.symbols)) - Counter(map(unnumbered, other_symbols))
    found = [Place(file.path, file, each) for name, each in file.symbols.items() if extra[unnumbered(name)]]
    # Namesakes are renumbered when one comes or goes, so their code tells them apart.
    in_both = set()
    for name, declaration in other_symbols.items():
        if extra[unnumbered(name)]:
            in_both.add((unnumbered(name), Place(file.path, other, declaration).body))
    if not in_both:
        return found
    return [place for place in found if (unnumbered(place.symbol), place.body) not in in_both]


class Turnover:
    """Compares the code `now` with earlier commits, and caches which files are worth searching."""

    def __init__(self, store: Store, now: Code) -> None:
        self.store = store
        self.now = now
        self._changed = cache(partial(changed_files, store.root, until=now.commit))
        self._only_in = cache(_only_in)

    @cached_property
    def _head(self) -> str | None:
        return None if self.now.commit else head(self.store.root)

    @cached_property
    def _searches(self) -> Table[tuple[str, list[str]]]:
        """For each anchor, the commit of its last search, and the only files that were relevant then."""
        return Table(self.store, "searches", tuple[str, list[str]])

    def _files_to_search(self, past: Code | None, searched: tuple[str, list[str]] | None) -> list[str]:
        if searched and (searched[0] == self._head or git.find_commit(self.store.root, searched[0])):
            return sorted({*searched[1], *self._changed(searched[0])})
        return self._changed(past.commit) if past and past.commit else repository_files(self.store.root)

    def since(
        self, past: Code | None, anchor: Anchor, may_be: Callable[[Place], bool]
    ) -> tuple[list[Place], list[Place]]:
        """Return the added places that pass `may_be`, and the removed places that had the anchor's code."""
        of_symbols = bool(anchor.symbol)
        origin = str(past and past.commit)
        searched = self._searches.find(anchor.id, origin) if self._head else None
        paths = self._files_to_search(past, searched)
        if of_symbols:
            paths = [path for path in paths if grammar_of(path)]
        else:
            suffix = os.path.splitext(anchor.path)[1]
            paths = [path for path in paths if path.endswith(suffix)]
        for code in filter(None, (past, self.now)):
            code.fetch(paths)
        added: list[Place] = []
        removed: list[Place] = []
        for path in paths:
            file = self.now.file(path)
            before = past.file(path) if past else None
            added += filter(may_be, self._only_in(file, before, of_symbols))
            removed += (each for each in self._only_in(before, file, of_symbols) if each.says(anchor.body))
        if self._head:
            search_state = self._head, sorted({*(each.path for each in added + removed), *self._changed(self._head)})
            if search_state != searched:
                with self._searches as searches:
                    searches.put(anchor.id, search_state, {}, origin)
        return added, removed
