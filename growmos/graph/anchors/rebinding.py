"""Finds out what became of anchored code. It calls no model, and rebinds only what it is sure of."""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence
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
from growmos.languages.places import DIRECTORY, Code, Place

State = Literal["fresh", "changed", "moved", "ambiguous", "gone"]

_SURE = 0.8
_SURE_OF_A_NAMESAKE = 0.5
_POSSIBLE = 0.4
_MARGIN = 0.2
# Short bodies are alike by chance: `return None` could be any function.
_FEWEST_TOKENS_IF_EQUAL = 8
_FEWEST_TOKENS_IF_ALIKE = 25


def _own_name(path: str, symbol: str) -> str:
    return unnumbered(symbol).rpartition(".")[2] if symbol else posixpath.basename(path)


def _has_its_name(anchor: Anchor, place: Place) -> bool:
    return _own_name(place.path, place.symbol) == _own_name(anchor.path, anchor.symbol)


def _likeness(anchor: Anchor, place: Place) -> float:
    return likeness(anchor.fingerprint, place.fingerprint_like(anchor.body))


def _may_be(anchor: Anchor, place: Place) -> bool:
    return _has_its_name(anchor, place) or place.says(anchor.body) or _likeness(anchor, place) >= _POSSIBLE


def _namesakes(code: Code, anchor: Anchor) -> list[Place]:
    file, base = code.file(anchor.path), unnumbered(anchor.symbol)
    symbols = file.symbols.values() if file and anchor.symbol else ()
    return [Place(anchor.path, file, each) for each in symbols if unnumbered(each.qualified) == base]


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


class Tracker:
    def __init__(self, store: Store, commit: str | None = None) -> None:
        """It follows anchors to the working tree, or to a commit."""
        self.store, self.root = store, store.root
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
            if known == "changed" and (here := self.now.place(anchor.path, anchor.symbol)):
                return "changed", [here]
            with tracking.recording() as reads:
                state, places = self.follow(anchor)
            if state in ("fresh", "changed"):
                states.put(anchor.id, state, reads)
            return state, places

        with Table(self.store, "anchor-states", str) as states:
            return list(map(followed, anchors))

    def follow(self, anchor: Anchor) -> tuple[State, list[Place]]:
        """The anchor's state, and where its code is or may be."""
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
        return self._among(anchor, *self._turnover.since(past, anchor, partial(_may_be, anchor)))

    def _renamed_among_twins(self, anchor: Anchor, here: Place) -> Place | None:
        """When one of several equal namesakes is renamed, the next takes its number. Their order tells."""
        base = unnumbered(anchor.symbol)
        past = self.past(anchor) if _has_twin(here, anchor.body) else None
        before = past.file(anchor.path) if past else None
        if before is None or here.file is None or f"{base}~2" not in before.symbols:
            return None
        were, are = (
            [place for each in file.symbols.values() if (place := Place(anchor.path, file, each)).says(anchor.body)]
            for file in (before, here.file)
        )
        successors = {old.symbol: new for old, new in zip(were, are, strict=True)} if len(were) == len(are) else {}
        successor = successors.get(anchor.symbol)
        return successor if successor and successor.symbol not in before.symbols else None

    @staticmethod
    def _among(anchor: Anchor, places: list[Place], went: list[Place]) -> tuple[State, list[Place]]:
        same_name, tokens = partial(_has_its_name, anchor), size(anchor.fingerprint)
        if equal := [place for place in places if place.says(anchor.body)]:
            twins = [place for place in went if place.says(anchor.body)]
            was = next((place for place in twins if str(place) == anchor.place()), None)
            # Each sign must single out one of those that came, and none but ours of those that went.
            signs: list[Callable[[Place], bool]] = [
                same_name,
                lambda place: place.path == anchor.path and _neighbours(place) == (was and _neighbours(was)),
                lambda place: place.path == anchor.path,
                lambda place: tokens >= _FEWEST_TOKENS_IF_EQUAL,
            ]
            for sign in signs:
                fitting = list(filter(sign, equal))
                if len(fitting) == 1 and not any(sign(twin) for twin in twins if twin is not was):
                    return "moved", fitting
            return "ambiguous", (list(filter(same_name, equal)) or equal)[:5]
        possible = sorted(((_likeness(anchor, each), each) for each in places), key=lambda pair: -pair[0])
        if not possible:
            return "gone", []
        (best, place), runner_up = possible[0], possible[1][0] if possible[1:] else 0
        needed = _SURE_OF_A_NAMESAKE if same_name(place) else _SURE if tokens >= _FEWEST_TOKENS_IF_ALIKE else 2
        if best >= needed and best - runner_up >= _MARGIN:
            return "moved", [place]
        return "ambiguous", [place for _, place in possible[:5]]

    def _renamed_folder(self, anchor: Anchor) -> Place | None:
        """The new folder that holds most of the old one's files, under the same names."""
        past = self.past(anchor)
        held = (
            git.paths(self.root, "ls-tree", "-r", "-z", "--name-only", past.commit, "--", f"{anchor.path}/")
            if past and past.commit
            else None
        )
        if not past or not past.commit or not held:
            return None
        tails = {path.removeprefix(anchor.path) for path in held}
        cuts = (
            (path, cut)
            for path in changed_files(self.root, past.commit, self.now.commit)
            for cut, mark in enumerate(path)
            if mark == "/"
        )
        votes = Counter(path[:cut] for path, cut in cuts if path[cut:] in tails and path[:cut] != anchor.path)
        folders = [folder for folder, count in votes.items() if 2 * count > len(tails) and not past.place(folder)]
        return self.now.place(folders[0]) if len(folders) == 1 else None
