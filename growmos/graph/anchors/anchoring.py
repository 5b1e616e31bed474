"""Builds the events that anchor knowledge to the current state of some code."""

from collections.abc import Iterator, Sequence

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.paths import repository_path
from growmos.base.store import Store
from growmos.base.text import listed, near_names
from growmos.commits.file_history import Tree
from growmos.events import kinds
from growmos.graph.anchors.watch import Anchor, by_subject
from growmos.graph.names import checked
from growmos.languages.places import Code, Place
from growmos.projections.snapshots import Snapshot


def split_target(store: Store, target: str) -> tuple[str, str]:
    """Split PATH::SYMBOL into a path from the repository's root and a dotted symbol."""
    path, _, symbol = checked(target, "the place").partition("::")
    return repository_path(store.root, path), symbol.strip().replace("::", ".")


def find_place(code: Code, path: str, symbol: str) -> Place:
    """Return the one folder, file or symbol that is named. Otherwise raise, with a hint."""
    code.gate.require(path)
    fitting = code.named(path, symbol)
    if len(fitting) > 1:
        raise GrowmosError(f"{symbol!r} fits several symbols: {listed(each.symbol for each in fitting)}", "name one")
    if fitting:
        return fitting[0]
    file = code.file(path)
    if file and not file.tree:
        raise GrowmosError(f"{path} has text search only, and no symbols", "anchor to the whole file")
    if file:
        close = near_names(symbol, list(file.symbols), 3, 40)
        raise GrowmosError(
            f"{path} has no symbol {symbol!r}",
            f"did you mean {listed(close)}?" if close else "anchor to the whole file",
        )
    raise GrowmosError(f"the repository has no file or folder {path!r}", "give PATH or PATH::SYMBOL, from the root")


def anchoring(subject: str, place: Place, commit: str | None, replaced: Anchor | None = None) -> kinds.Anchor:
    """Return the event that anchors `subject` to the code at `place`, replacing an earlier anchor if given."""
    return kinds.Anchor(
        subject,
        place.path,
        place.symbol,
        place.body,
        place.fingerprint_like(place.body),
        commit or "",
        replaced.events if replaced else [],
    )


class Anchorer:
    """Builds the anchor events for the lessons of one write."""

    def __init__(self, store: Store, graph: Snapshot) -> None:
        self.store = store
        self.graph = graph
        self.code = Code(store.root)
        self.tree = Tree(store)
        self.head = git.find_commit(store.root, "HEAD")

    def events(self, lesson_id: str, targets: Sequence[str], *, reworded: bool) -> Iterator[kinds.Anchor]:
        """Yield an event for each PATH::SYMBOL that is new or whose code has changed.

        Someone who rewords a lesson has just seen its code, so `reworded` confirms its existing anchors too.
        """
        own = by_subject(self.graph).get(lesson_id, [])
        earlier = {(self.tree.renamed(each.path), each.symbol): each for each in own}
        places = {}
        if reworded:
            for key in earlier:
                current = self.code.place(*key)
                if current:
                    places[key] = current
        for target in targets:
            path, symbol = split_target(self.store, target)
            try:
                place = find_place(self.code, self.tree.file_now(path), symbol)
                places[place.path, place.symbol] = place
            except GrowmosError as error:
                self.store.warn(
                    f"{error.message}, so {lesson_id} names the file and has no anchor there ({error.hint})"
                )
        for key, place in places.items():
            if key not in earlier or not place.says(earlier[key].body):
                yield anchoring(lesson_id, place, self.head, earlier.get(key))
