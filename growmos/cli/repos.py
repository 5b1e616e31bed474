"""Commands that link other repositories."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.cli.common import command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_names = click.argument("names", metavar="[NAME]...", nargs=-1)


@click.group()
def repos() -> None:
    """Link other repositories, to ask across them or to follow their rules."""


@command("plain", group=repos)
@click.argument("name")
@click.argument("address", metavar="PATH|URL")
@click.option("--rules", is_flag=True, help="Make it a handbook: its general lessons hold here too.")
def add(store: Store, name: str, address: str, rules: bool) -> Result:
    """Link a repository, pinned at its latest commit."""
    from growmos.setup.repos import add_link

    return add_link(store, name, address, rules=rules, start=Path.cwd())


@command("plain", "list", repos)
def list_links(store: Store) -> Result:
    """List the linked repositories, and whether each can be read."""
    from growmos.setup.repos import list_links

    return list_links(store)


@command("plain", group=repos)
@_names
@click.option("--rules", is_flag=True, help="Fetch only the handbooks.")
@click.option("--from", "instead", metavar="PATH|URL", help="Your own checkout or mirror, to stand in for the URL.")
def fetch(store: Store, names: tuple[str, ...], rules: bool, instead: str | None) -> Result:
    """Agree to read the linked repositories, and fetch their pinned commits."""
    from growmos.setup.repos import fetch_links

    return fetch_links(store, names, only_rules=rules, instead=instead, start=Path.cwd())


@command("plain", group=repos)
@_names
def update(store: Store, names: tuple[str, ...]) -> Result:
    """Move the pins to the latest commits, and show what that changes."""
    from growmos.setup.repos import update_links

    return update_links(store, names)


@command("plain", group=repos)
@click.argument("name")
def remove(store: Store, name: str) -> Result:
    """Remove a link."""
    from growmos.setup.repos import remove_link

    return remove_link(store, name)


@command("writes", group=repos)
@click.argument("cited", metavar="ID")
@click.option("--reason", required=True, metavar="TEXT", help="Why it does not hold here. This is committed.")
def skip(store: Store, cited: str, reason: str) -> Result:
    """Opt this repository out of one rule of a handbook.

    A handbook is a repository that was linked with --rules. ID is the id of its lesson.
    """
    from growmos.setup.repos import skip_rule

    return skip_rule(store, cited, reason)


@command("plain", group=repos)
@click.argument("cited", metavar="ID")
def unskip(store: Store, cited: str) -> Result:
    """Make a handbook's rule hold here again."""
    from growmos.setup.repos import unskip_rule

    return unskip_rule(store, cited)
