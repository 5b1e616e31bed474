"""`index`, over this repository or over several."""

from collections.abc import Sequence
from functools import partial

from growmos.across.asking import each_repository
from growmos.base.store import Store
from growmos.retrieval import indexing
from growmos.retrieval.indexing import Indexed, Skipped
from growmos.scopes.links import ALL, HERE
from growmos.scopes.selection import chosen_repositories, is_folder_of_clones, nested_clones

_NESTED = "a clone of its own, which `--repo all` searches"


def index(store: Store, *, rebuild: bool = False, repos: Sequence[str] = ()) -> Indexed:
    """Index this repository, or those of `repos`. A folder of clones indexes them all."""
    if not repos and not is_folder_of_clones(store):
        done = indexing.index(store, rebuild=rebuild)
        if store.at is None:
            done.skipped += [Skipped(f"{path}/", _NESTED) for path in nested_clones(store)]
        return done
    repositories = chosen_repositories(store, repos or [ALL])
    total = Indexed(0, 0, 0, [])
    for name, done in each_repository(store, repositories, partial(indexing.index, rebuild=rebuild)).items():
        total.files += done.files
        total.passages += done.passages
        total.embedded += done.embedded
        total.advice = total.advice or done.advice
        prefix = "" if name == HERE else f"{name}:"
        total.skipped += [Skipped(prefix + each.path, each.reason) for each in done.skipped]
    return total
