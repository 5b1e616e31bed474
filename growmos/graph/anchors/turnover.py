"""The code that has come and gone since an anchor was made. A twin that was there all along has done neither."""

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
    """The symbols that one version of a file has and the other lacks, or else the file itself."""
    if file is None or not of_symbols:
        return [Place(file.path, file)] if file and not other else []
    more = Counter(map(unnumbered, file.symbols)) - Counter(map(unnumbered, other.symbols if other else ()))
    found = [Place(file.path, file, each) for name, each in file.symbols.items() if more[unnumbered(name)]]
    # Namesakes are renumbered when one comes or goes, so their code tells them apart.
    theirs = other.symbols.items() if other else ()
    staying = {
        (unnumbered(name), Place(file.path, other, each).body) for name, each in theirs if more[unnumbered(name)]
    }
    return [place for place in found if not staying or (unnumbered(place.symbol), place.body) not in staying]


class Turnover:
    def __init__(self, store: Store, now: Code) -> None:
        self.store, self.now = store, now
        self._changed = cache(partial(changed_files, store.root, until=now.commit))
        self._only_in = cache(_only_in)

    @cached_property
    def _head(self) -> str | None:
        return None if self.now.commit else head(self.store.root)

    @cached_property
    def _searches(self) -> Table[tuple[str, list[str]]]:
        """For each anchor, a commit and some files. No other file of that commit holds anything for it."""
        return Table(self.store, "searches", tuple[str, list[str]])

    def _worth_a_look(self, past: Code | None, searched: tuple[str, list[str]] | None) -> list[str]:
        if searched and (searched[0] == self._head or git.find_commit(self.store.root, searched[0])):
            return sorted({*searched[1], *self._changed(searched[0])})
        return self._changed(past.commit) if past and past.commit else repository_files(self.store.root)

    def since(
        self, past: Code | None, anchor: Anchor, may_be: Callable[[Place], bool]
    ) -> tuple[list[Place], list[Place]]:
        """What came and may be the anchor's code, and what went and was that code."""
        of_symbols, origin = bool(anchor.symbol), str(past and past.commit)
        searched = self._searches.find(anchor.id, origin) if self._head else None
        is_of_its_kind = grammar_of if of_symbols else lambda path: path.endswith(os.path.splitext(anchor.path)[1])
        paths = list(filter(is_of_its_kind, self._worth_a_look(past, searched)))
        for code in filter(None, (past, self.now)):
            code.fetch(paths)
        came: list[Place] = []
        went: list[Place] = []
        for path in paths:
            file, before = self.now.file(path), past.file(path) if past else None
            came += filter(may_be, self._only_in(file, before, of_symbols))
            went += (each for each in self._only_in(before, file, of_symbols) if each.says(anchor.body))
        if self._head:
            telling = self._head, sorted({*(each.path for each in came + went), *self._changed(self._head)})
            if telling != searched:
                with self._searches as searches:
                    searches.put(anchor.id, telling, {}, origin)
        return came, went
