"""The events that tie knowledge to code, as that code is now."""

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
    path, _, symbol = checked(target, "the place").partition("::")
    return repository_path(store.root, path), symbol.strip().replace("::", ".")


def find_place(code: Code, path: str, symbol: str) -> Place:
    fitting = code.named(path, symbol)
    if len(fitting) > 1:
        raise GrowmosError(f"{symbol!r} fits several symbols: {listed(each.symbol for each in fitting)}", "name one")
    if fitting:
        return fitting[0]
    if (file := code.file(path)) and not file.tree:
        raise GrowmosError(f"{path} has text search only, and no symbols", "anchor to the whole file")
    if file:
        close = near_names(symbol, list(file.symbols), 3, 40)
        raise GrowmosError(
            f"{path} has no symbol {symbol!r}",
            f"did you mean {listed(close)}?" if close else "anchor to the whole file",
        )
    raise GrowmosError(f"the repository has no file or folder {path!r}", "give PATH or PATH::SYMBOL, from the root")


def anchoring(subject: str, place: Place, commit: str | None, replaced: Anchor | None = None) -> kinds.Anchor:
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
    """Anchors the records of one write."""

    def __init__(self, store: Store, graph: Snapshot) -> None:
        self.store, self.graph = store, graph
        self.code, self.tree = Code(store.root), Tree(store)
        self.head = git.find_commit(store.root, "HEAD")

    def events(self, record: str, targets: Sequence[str], *, reworded: bool) -> Iterator[kinds.Anchor]:
        """For each PATH::SYMBOL. Whoever rewords a lesson has its code before them, which confirms its anchors too."""
        own = by_subject(self.graph).get(record, [])
        earlier = {(self.tree.renamed(each.path), each.symbol): each for each in own}
        places = {key: place for key in earlier if reworded and (place := self.code.place(*key))}
        for target in targets:
            path, symbol = split_target(self.store, target)
            try:
                place = find_place(self.code, self.tree.file_now(path), symbol)
                places[place.path, place.symbol] = place
            except GrowmosError as error:
                self.store.warn(f"{error.message}, so {record} names the file and has no anchor there ({error.hint})")
        for key, place in places.items():
            if key not in earlier or not place.says(earlier[key].body):
                yield anchoring(record, place, self.head, earlier.get(key))
