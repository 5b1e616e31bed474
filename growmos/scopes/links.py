"""Opens the repositories that the settings link to.

The settings are committed, so anyone may have written them. Nothing is fetched or read from an address until the user
has agreed to it, and that agreement lies in their data folder, where no commit can put it.
"""

import re
import sys
from contextlib import suppress
from pathlib import Path

from growmos.base import inputs
from growmos.base.cache_folders import cache_outside
from growmos.base.config import Link
from growmos.base.errors import GrowmosError
from growmos.base.store import Store, open_repository
from growmos.scopes import addresses
from growmos.scopes.copies import Copy, is_commit_id
from growmos.scopes.folders import make_repository_folder, repository_folders

# What `--repo` calls every repository, and the one that is asked in.
ALL, HERE = "all", "here"
_AGREED = "links.json"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,62}", name, re.ASCII):
        raise GrowmosError(f"{name[:80]!r} cannot name a repository", "use up to 63 letters, digits, `.`, `-` or `_`")
    if name.lower() in (ALL, HERE):
        raise GrowmosError(f"the name {name!r} has a meaning of its own for --repo", "choose another")


def check(name: str, link: Link) -> None:
    """Refuse a link that was written wrongly, or with ill intent."""
    check_name(name)
    addresses.check(link.url)
    if not is_commit_id(link.commit):
        raise GrowmosError("its pin is no full commit id", f"set one with `growmos repos update {name}`")


def agreed_sources(store: Store) -> dict[str, str]:
    """For each URL that the user has agreed to in this repository, where it is fetched from."""
    agreed: dict[str, str] = {}
    for folder in reversed(repository_folders(store)):
        if (folder / _AGREED).exists():
            agreed |= inputs.read_json(folder / _AGREED, dict[str, str])
    return agreed


def agree(store: Store, url: str, source: str) -> None:
    """Note that the user agrees to read this URL's repository, from `source`."""
    folder = make_repository_folder(store)
    store.replace(personal=folder).save_json(folder / _AGREED, agreed_sources(store) | {url: source})


def as_linked(store: Store, name: str, root: Path) -> Store:
    """The repository at `root`, to be read only: even if it has a store, its cache is among the user's."""
    return Store(
        root,
        on_warning=lambda message: store.warn(f"{name}: {message}"),
        track=store.track,
        outside=cache_outside(root, Path(name)),
        linked=name,
        linked_by=store.root,
    )


def open_link(store: Store, name: str, link: Link, *, fetch: bool) -> Store:
    """A linked repository at its pinned commit. With `fetch`, one that the user has agreed to is fetched if need be."""
    try:
        check(name, link)
        source = agreed_sources(store).get(link.url)
        if source is None:
            raise GrowmosError(f"you have not yet fetched {link.url}", f"run `growmos repos fetch {name}`")
        copy = Copy(source)
        root = copy.make_checkout(link.commit) if fetch else copy.checkout(link.commit)
        if root is None:
            raise GrowmosError(f"its pin {link.commit[:12]} is not fetched yet", f"run `growmos repos fetch {name}`")
    except GrowmosError as error:
        kind = "handbook" if link.rules else "linked repository"
        raise GrowmosError(f"the {kind} {name} is left out: {error.message}", error.hint) from None
    return as_linked(store, name, root).replace(is_pinned=True)


def fetch_in_background(store: Store) -> None:
    """Fetch the handbooks that the user has agreed to and whose pins have moved. A hook cannot wait for that."""
    handbooks = [link for link in store.config().repos.values() if link.rules and is_commit_id(link.commit)]
    agreed = agreed_sources(store) if handbooks else {}
    if any(link.url in agreed and not Copy(agreed[link.url]).checkout(link.commit) for link in handbooks):
        from growmos.base.background import start_detached

        start_detached("growmos.scopes.links", str(store.root))


def _fetch_handbooks(store: Store) -> None:
    for name, link in store.config().repos.items():
        if link.rules:
            with suppress(GrowmosError):  # The next read names it.
                open_link(store, name, link, fetch=True)


if __name__ == "__main__":  # The process that `fetch_in_background` starts.
    _fetch_handbooks(open_repository(Path(sys.argv[1])))
