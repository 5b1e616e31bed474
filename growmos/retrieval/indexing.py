"""`index`: brings the whole index up to date, vectors included, and says what it left out."""

import os
from collections import defaultdict

import msgspec

from growmos.base import index_files
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed
from growmos.index import database
from growmos.index.download import fetch_chosen
from growmos.index.meaning import Meaning
from growmos.index.tree import WorkingTree
from growmos.retrieval.ranking.sources import SHARDS, open_shards


class Skipped(msgspec.Struct):
    path: str
    reason: str


class Indexed(Result):
    files: int
    passages: int
    embedded: int
    skipped: list[Skipped]
    # How to get the model, where it is wanted and not there.
    advice: str = ""

    def render(self) -> str:
        by_reason = defaultdict(list)
        for each in self.skipped:
            by_reason[each.reason].append(each.path)
        meaning = f"{self.embedded:,} of them by meaning too" if self.embedded else "by words only"
        lines = [f"✓ {counted(self.files, 'file')} and {counted(self.passages, 'passage')} indexed, {meaning}"]
        for reason, paths in sorted(by_reason.items()):
            lines.append(f"  left out ({reason}): {listed(paths, 3)}")
        return "\n".join(lines)


@database.mending
def index(store: Store, *, rebuild: bool = False) -> Indexed:
    """Fetch the model if need be, index everything that has changed, and make all missing vectors."""
    fetch_chosen(store)
    if rebuild:
        for name in SHARDS:
            index_files.discard(store, name)
    meaning = Meaning(store)
    vectors = meaning.vectors if meaning.of("") is not None else None
    with open_shards(store, all_scopes=True) as shards:
        reasons = shards["files"].problems() | WorkingTree(store.root).left_out()
        skipped = [Skipped(path, reason) for path, reason in sorted(reasons.items())]
        done = Indexed(len(shards["files"].sources), sum(each.size for each in shards.values()), 0, skipped)
        backlog: list[str] = []
        gists: list[int] = []
        if vectors:
            for shard in shards.values():
                backlog += vectors.backlog(shard)
                gists += shard.gists().values()
    if vectors:  # The shards are closed by now, so that this holds up nobody's refresh.
        vectors.fill(backlog, min(os.cpu_count() or 1, 8), store.track)
        held = vectors.stored_keys(gists)
        done.embedded = sum(key in held for key in gists)
        if done.embedded < len(gists):
            raise GrowmosError(f"cannot keep vectors in {vectors.file}", "check its permissions and the disk's space")
    done.advice = meaning.advice
    return done
