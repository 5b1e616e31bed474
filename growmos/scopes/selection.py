"""The repositories that `--repo` names: this one, the linked ones, and clones that lie in its folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from growmos.base import git
from growmos.base.cache_folders import cache_outside
from growmos.base.errors import GrowmosError
from growmos.base.gate import readable_files
from growmos.base.store import Store, find_root, open_repository
from growmos.base.text import listed
from growmos.scopes.links import ALL, HERE, as_linked, open_link

# A folder of clones may group them by owner, as in `acme/billing`.
_CLONE_DEPTH = 2


def _is_clone(folder: Path) -> bool:
    """A worktree is no clone: it would repeat a repository."""
    return (folder / ".git").is_dir() and not folder.is_symlink()


def _clones_below(folder: Path, depth: int = _CLONE_DEPTH) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            folders = [Path(each.path) for each in entries if each.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    found = []
    for each in sorted(folders):
        if each.name.startswith(".") or each.name == "node_modules" or not os.access(each, os.X_OK):
            continue
        if _is_clone(each):
            found.append(each)
        elif depth > 1:
            found += _clones_below(each, depth - 1)
    return found


def is_folder_of_clones(store: Store) -> bool:
    """Whether it is no repository itself, and only holds some."""
    return not store.has_log and not git.is_inside_repository(store.root)


def nested_clones(store: Store) -> list[str]:
    """The paths of the clones inside a repository or a folder, but for those that are ignored."""
    if is_folder_of_clones(store):
        return [each.relative_to(store.root).as_posix() for each in _clones_below(store.root)]
    # Git lists an untracked repository with a closing slash.
    folders = [path.removesuffix("/") for path in readable_files(store.root) if path.endswith("/")]
    return [path for path in folders if _is_clone(store.root / path)]


def open_searchable(start: Path) -> Store:
    """The store or repository in or above `start`, or else `start` itself if it is a folder of clones."""
    start = start.resolve()
    if not find_root(start) and not git.is_inside_repository(start) and _clones_below(start):
        return Store(start, outside=cache_outside(start))
    return open_repository(start)


def chosen_repositories(store: Store, names: Sequence[str]) -> dict[str, Store]:
    """The repositories of these names. One that cannot be read is named in a warning, or an error if it is alone."""
    if store.at is not None:
        raise GrowmosError("--at reads this repository alone", "leave out --at or --repo")
    links = store.config().repos
    clones = [path for path in nested_clones(store) if path not in links]
    known = [*links, *clones]
    if not is_folder_of_clones(store):
        known.insert(0, HERE)
    wanted = [name.removesuffix("/") for name in names]
    for name in wanted:
        if name != ALL and name not in known:
            hint = f"choose from {listed([ALL, *known], 20)}, or link it with `growmos repos add NAME PATH|URL`"
            raise GrowmosError(f"no repository here is called {name!r}", hint)
    found = {}
    errors = []
    for name in known:
        if ALL not in wanted and name not in wanted:
            continue
        if name in clones:
            found[name] = as_linked(store, name, store.root / name)
        elif name == HERE:
            found[name] = store
        else:
            try:
                found[name] = open_link(store, name, links[name], fetch=True)
            except GrowmosError as error:
                errors.append(error)
    if errors and not found:
        raise errors[0]
    store.warn(*(f"{error.message} ({error.hint})" for error in errors))
    return found
