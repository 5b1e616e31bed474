"""A user's own lessons and notes. Each personal store reads the repository's files, and has its log elsewhere."""

from pathlib import Path

from growmos.base import git
from growmos.base.cache_folders import cache_outside
from growmos.base.store import FOLDER, Store, find_root, open_repository, open_store
from growmos.scopes.folders import data_folder, make_data_folder, make_repository_folder, repository_folders

_EVERYWHERE = "everywhere"


def _with_log_in(store: Store, folder: Path) -> Store:
    # What is derived from the log depends on the working tree too, so each clone has its own cache of it.
    return store.replace(personal=folder, outside=cache_outside(store.root, folder), opened={})


def personal_store(store: Store, *, everywhere: bool = False) -> Store:
    """The store to write the user's own memory to: for this repository, or for every one."""
    if everywhere:
        return _with_log_in(store, make_data_folder() / _EVERYWHERE)
    return _with_log_in(store, make_repository_folder(store))


def is_for_everywhere(store: Store) -> bool:
    """Whether this is the personal store for every repository, which no one repository's files should be tied to."""
    return store.personal is not None and store.personal.name == _EVERYWHERE


def team_store(store: Store) -> Store:
    """The repository's own store, given one of its personal stores."""
    return store.replace(personal=None, outside=open_anywhere(store.root).outside, opened={})


def personal_stores(store: Store) -> list[Store]:
    """The personal stores that exist and hold here: this repository's, then the one for every repository."""
    if store.personal or store.linked or store.at is not None or not data_folder().is_dir():
        return []
    folders = [*repository_folders(store), data_folder() / _EVERYWHERE]
    return [_with_log_in(store, folder) for folder in folders if (folder / FOLDER / "events").is_dir()]


def chosen_store(store: Store, *, personal: bool, everywhere: bool) -> Store:
    """The store that `--personal` and `--everywhere` choose for a write."""
    if personal or everywhere:
        return personal_store(store, everywhere=everywhere)
    if not store.has_log:
        return open_store(store.root)
    return store


def repository_with_personal_memory(start: Path) -> Store | None:
    """The repository at `start`, which has no store, if any of the user's own memory holds there."""
    if not git.is_inside_repository(start.resolve()) or not data_folder().is_dir():
        return None
    repository = open_repository(start)
    return repository if personal_stores(repository) else None


def open_anywhere(start: Path) -> Store:
    """The store or repository in or above `start`, or else that plain folder. `--everywhere` needs no more."""
    start = start.resolve()
    if find_root(start) or git.is_inside_repository(start):
        return open_repository(start)
    return Store(start, outside=cache_outside(start))


def open_memory(start: Path) -> Store:
    """The store in or above `start`, or else a repository without one for which the user has personal memory."""
    if find_root(start.resolve()):
        return open_store(start)
    return repository_with_personal_memory(start) or open_store(start)
