"""Finds where anchored code has moved to. It calls no model, and reports a move only when it is sure."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import Literal

from growmos.base import git, tracking
from growmos.base.cache import Table
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.commits.log_files import Arrivals
from growmos.commits.position import shallow_boundary
from growmos.graph.anchors.turnover import Turnover
from growmos.graph.anchors.watch import Anchor
from growmos.languages.extract import unnumbered
from growmos.languages.fingerprints import likeness, size
from growmos.languages.places import DIRECTORY, Code, Place, SourceFile

State = Literal["fresh", "changed", "moved", "ambiguous", "gone"]

_SURE_LIKENESS = 0.8
_SURE_LIKENESS_IF_SAME_NAME = 0.5
_POSSIBLE_LIKENESS = 0.4
_MARGIN = 0.2
# Short bodies are alike by chance: `return None` could be any function.
_FEWEST_TOKENS_IF_EQUAL = 8
_FEWEST_TOKENS_IF_ALIKE = 25


def _own_name(path: str, symbol: str) -> str:
    return unnumbered(symbol).rpartition(".")[2] if symbol else posixpath.basename(path)


def _has_same_name(anchor: Anchor, place: Place) -> bool:
    return _own_name(place.path, place.symbol) == _own_name(anchor.path, anchor.symbol)


def _likeness(anchor: Anchor, place: Place) -> float:
    return likeness(anchor.fingerprint, place.fingerprint_like(anchor.body))


def _is_candidate(anchor: Anchor, place: Place) -> bool:
    return _has_same_name(anchor, place) or place.says(anchor.body) or _likeness(anchor, place) >= _POSSIBLE_LIKENESS


def _namesakes(code: Code, anchor: Anchor) -> list[Place]:
    """Return the symbols in the anchor's file that have its name, such as overloads."""
    file = code.file(anchor.path)
    if not file or not anchor.symbol:
        return []
    name = unnumbered(anchor.symbol)
    return [Place(anchor.path, file, each) for each in file.symbols.values() if unnumbered(each.qualified) == name]


def _symbols_with_same_code(file: SourceFile, anchor: Anchor) -> list[Place]:
    places = [Place(anchor.path, file, each) for each in file.symbols.values()]
    return [place for place in places if place.says(anchor.body)]


def _has_twin(here: Place, body: str) -> bool:
    """Whether its file has the same code under another name. Only then is git asked about an unchanged anchor."""
    own = here.declaration
    if own is None or here.file is None:
        return False
    lines = own.end_line - own.start_line
    alike = (each for each in here.file.symbols.values() if each != own and each.end_line - each.start_line == lines)
    return any(Place(here.path, here.file, each).says(body) for each in alike)


def _neighbours(place: Place) -> list[str]:
    """The names before and after a symbol in its file."""
    names = ["", *(place.file.symbols if place.file and place.symbol else [""]), ""]
    at = names.index(place.symbol, 1)
    return [names[at - 1], names[at + 1]]


def _choose_among_equal(anchor: Anchor, equal: list[Place], removed: list[Place]) -> tuple[State, list[Place]]:
    """Decide which of the new places with exactly the anchored code, if any, it has moved to."""
    twins = [place for place in removed if place.says(anchor.body)]
    original = next((place for place in twins if str(place) == anchor.place()), None)

    def same_name(place: Place) -> bool:
        return _has_same_name(anchor, place)

    def same_file(place: Place) -> bool:
        return place.path == anchor.path

    def same_position(place: Place) -> bool:
        return same_file(place) and original is not None and _neighbours(place) == _neighbours(original)

    def long_enough(place: Place) -> bool:
        return size(anchor.fingerprint) >= _FEWEST_TOKENS_IF_EQUAL

    # A test must pick out exactly one of the new places, and no removed place but ours.
    for test in (same_name, same_position, same_file, long_enough):
        passing = list(filter(test, equal))
        if len(passing) == 1 and not any(test(twin) for twin in twins if twin is not original):
            return "moved", passing
    return "ambiguous", (list(filter(same_name, equal)) or equal)[:5]


def _choose_among_similar(anchor: Anchor, places: list[Place]) -> tuple[State, list[Place]]:
    """Take the most similar place if it is similar enough, and well ahead of the next."""
    if not places:
        return "gone", []
    ranked = sorted(((_likeness(anchor, each), each) for each in places), key=lambda pair: -pair[0])
    best, place = ranked[0]
    runner_up = ranked[1][0] if len(ranked) > 1 else 0
    if _has_same_name(anchor, place):
        is_sure = best >= _SURE_LIKENESS_IF_SAME_NAME
    else:
        is_sure = best >= _SURE_LIKENESS and size(anchor.fingerprint) >= _FEWEST_TOKENS_IF_ALIKE
    if is_sure and best - runner_up >= _MARGIN:
        return "moved", [place]
    return "ambiguous", [place for _, place in ranked[:5]]


class Tracker:
    """Follows anchors to their code in the working tree, or in a commit."""

    def __init__(self, store: Store, commit: str | None = None) -> None:
        self.store = store
        self.root = store.root
        self.now = Code(store.root, commit)
        self._commit = tracking.once(self._find_commit)
        self._arrivals = Arrivals(store)
        self._code_at = cache(partial(Code, store.root))
        self._turnover = Turnover(store, self.now)

    def past(self, anchor: Anchor) -> Code | None:
        """The code when the anchor was made. A squash loses that commit, but not the one that added the event."""
        commit = self._commit(anchor.commit) if anchor.commit else None
        if not commit and anchor.file:
            commit = self._arrivals.commit_of(anchor.file, self.now.commit)
        return self._code_at(commit) if commit else None

    def _find_commit(self, commit: str) -> str | None:
        shallow_boundary(self.root)  # Deepening may bring the commit, so a cached result depends on this.
        return git.find_commit(self.root, commit)

    def follow_all(self, anchors: Sequence[Anchor]) -> list[tuple[State, list[Place]]]:
        """As `follow`, for the working tree. A file that is as it was is not judged again, and `fresh` has no place."""

        def followed(anchor: Anchor) -> tuple[State, list[Place]]:
            known = states.find(anchor.id)
            if known == "fresh":
                return "fresh", []
            if known == "changed":
                here = self.now.place(anchor.path, anchor.symbol)
                if here:
                    return "changed", [here]
            with tracking.recording() as reads:
                state, places = self.follow(anchor)
            if state in ("fresh", "changed"):
                states.put(anchor.id, state, reads)
            return state, places

        with Table(self.store, "anchor-states", str) as states:
            return list(map(followed, anchors))

    def follow(self, anchor: Anchor) -> tuple[State, list[Place]]:
        """Return the anchor's state, and where its code is or may be."""
        here = self.now.place(anchor.path, anchor.symbol)
        if here and here.says(anchor.body):
            renamed = self._renamed_among_twins(anchor, here)
            return ("moved", [renamed]) if renamed else ("fresh", [here])
        if not here and not self.now.commit and self.now.is_left_out(anchor.path):
            return "fresh", []
        # Namesakes are numbered in file order, so adding or removing one renumbers the others.
        past = self.past(anchor)
        twins = [place for place in _namesakes(self.now, anchor) if place.says(anchor.body)]
        were = _namesakes(past, anchor) if past and (here or twins) else []
        if len(twins) == 1 and sum(place.says(anchor.body) for place in were) <= 1:
            return "moved", twins
        if here and not any(place.body == here.body and place.symbol != anchor.symbol for place in were):
            return "changed", [here]
        if anchor.body == DIRECTORY:
            folder = self._renamed_folder(anchor)
            return ("moved", [folder]) if folder else ("gone", [])
        added, removed = self._turnover.since(past, anchor, partial(_is_candidate, anchor))
        equal = [place for place in added if place.says(anchor.body)]
        if equal:
            return _choose_among_equal(anchor, equal, removed)
        return _choose_among_similar(anchor, added)

    def _renamed_among_twins(self, anchor: Anchor, here: Place) -> Place | None:
        """Detect the rename of one of several equal namesakes, after which the next takes its number."""
        base = unnumbered(anchor.symbol)
        past = self.past(anchor) if _has_twin(here, anchor.body) else None
        before = past.file(anchor.path) if past else None
        if before is None or here.file is None or f"{base}~2" not in before.symbols:
            return None
        old_twins = _symbols_with_same_code(before, anchor)
        new_twins = _symbols_with_same_code(here.file, anchor)
        if len(old_twins) != len(new_twins):
            return None
        successors = {old.symbol: new for old, new in zip(old_twins, new_twins, strict=True)}
        successor = successors.get(anchor.symbol)
        return successor if successor and successor.symbol not in before.symbols else None

    def _renamed_folder(self, anchor: Anchor) -> Place | None:
        """The new folder that holds most of the old one's files, under the same names."""
        past = self.past(anchor)
        if not past or not past.commit:
            return None
        held = git.paths(self.root, "ls-tree", "-r", "-z", "--name-only", past.commit, "--", f"{anchor.path}/")
        if not held:
            return None
        tails = {path.removeprefix(anchor.path) for path in held}
        votes: Counter[str] = Counter()
        for path in changed_files(self.root, past.commit, self.now.commit):
            for cut, character in enumerate(path):
                if character == "/" and path[cut:] in tails and path[:cut] != anchor.path:
                    votes[path[:cut]] += 1
        folders = [folder for folder, count in votes.items() if 2 * count > len(tails) and not past.place(folder)]
        return self.now.place(folders[0]) if len(folders) == 1 else None
