"""`index`, over this repository or over several."""

from collections.abc import Sequence
from functools import partial

from growmos.across.asking import each_repository
from growmos.base.store import Store
from growmos.retrieval import indexing
from growmos.retrieval.indexing import Indexed, Skipped
from growmos.scopes.links import ALL, HERE
from growmos.scopes.selection import chosen_repositories, is_folder_of_clones


def index(store: Store, *, rebuild: bool = False, repos: Sequence[str] = ()) -> Indexed:
    """Index this repository, or those of `repos`. A folder of clones indexes them all."""
    if not repos and not is_folder_of_clones(store):
        return indexing.index(store, rebuild=rebuild)
    repositories = chosen_repositories(store, repos or [ALL])
    total = Indexed(0, 0, 0, [])
    for name, done in each_repository(store, repositories, partial(indexing.index, rebuild=rebuild)).items():
        total.files += done.files
        total.passages += done.passages
        total.embedded += done.embedded
        total.advice = total.advice or done.advice
        prefix = "" if name == HERE else f"{name}:"
        for each in done.skipped:
            if prefix or each.path.removesuffix("/") not in repositories:
                total.skipped.append(Skipped(prefix + each.path, each.reason))
    return total
