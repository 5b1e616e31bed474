"""The rules that depend on order: undo, identity, and what became of each extraction."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from growmos.events import kinds


class Identity:
    """A forest of written ids. Each merge is one edge, so a split takes back just that merge."""

    def __init__(self) -> None:
        self.parent: dict[str, str] = {}
        self.names: dict[str, str] = {}

    def entity(self, written: str) -> str:
        """Return the id that a written id stands for after all merges."""
        while written in self.parent:
            written = self.parent[written]
        return written

    def merge(self, entity: str, into: str, name: str) -> None:
        loser, winner = self.entity(entity), self.entity(into)
        if loser != winner:
            self.parent[loser] = winner
            self.names.setdefault(winner, name)

    def rename(self, entity: str, into: str, name: str) -> None:
        old, taken = self.entity(entity), self.entity(into)
        self.parent.pop(into, None)
        for root in {old, taken} - {into}:
            self.parent[root] = into
        self.names[into] = name

    def split(self, entity: str, apart_from: str) -> None:
        """Take back the merge that joined these two."""
        if self.entity(entity) != self.entity(apart_from):
            return
        # Another branch may have made `entity` the one that the other hangs from.
        below = apart_from
        while below != entity and below in self.parent:
            if self.parent[below] == entity:
                del self.parent[below]
                return
            below = self.parent[below]
        self.parent.pop(entity, None)

    def rows(self) -> Iterator[tuple[str, str, str]]:
        """Yield (written id, entity, name) for each id that was merged or renamed."""
        roots: dict[str, str] = {}
        for written in self.parent.keys() | self.names.keys():
            path = []
            top = written
            while top in self.parent and top not in roots:
                path.append(top)
                top = self.parent[top]
            root = roots.get(top, top)
            roots.update(dict.fromkeys(path, root))
            yield written, root, self.names[root]


class Fate(msgspec.Struct):
    """What became of an event: what ended it, whether it was undone, and the source that it moved to."""

    ended_by: str | None = None
    undone: bool = False
    source: str | None = None


class Folded:
    """The outcome of the control events, which are given in replay order."""

    def __init__(self, events: Sequence[tuple[str, kinds.Data]]) -> None:
        self.identity = Identity()
        self.fates: dict[str, Fate] = {}
        self.endings: dict[tuple[str, str, int], str] = {}
        undone = kinds.undone_by(events)
        for event_id, data in events:
            if event_id not in undone:
                self._apply(event_id, data)
        for event_id, undo in undone.items():
            fate = self.fates.setdefault(event_id, Fate())
            fate.ended_by, fate.undone = undo, True

    def _fates(self, events: Iterable[str]) -> list[Fate]:
        return [self.fates.setdefault(event, Fate()) for event in events]

    def _apply(self, event_id: str, data: kinds.Data) -> None:
        match data:
            case kinds.Merge():
                self.identity.merge(data.entity, data.into, data.name)
            case kinds.Rename():
                self.identity.rename(data.entity, data.into, data.name)
            case kinds.Split():
                self.identity.split(data.entity, data.apart_from)
            case kinds.Extraction(supersedes=ended) | kinds.Retire(extractions=ended):
                for fate in self._fates(ended):
                    fate.ended_by = fate.ended_by or event_id
            case kinds.Restore():
                for fate in self._fates(data.extractions):
                    fate.ended_by = None
            case kinds.Move():
                for fate in self._fates(data.extractions):
                    fate.source = data.source
            case kinds.Ending():
                self.endings["bar", event_id, 0] = event_id
                for part, items in (("claim", data.claims), ("mention", data.mentions)):
                    for event, _, position in (item.partition(":") for item in items):
                        self.endings.setdefault((part, event, int(position)), event_id)
