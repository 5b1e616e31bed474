"""The command that opens the explorer."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.cli.common import command, repo_option

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("reads")
@click.option("--focus", metavar="NAME|ID", help="Open on this entity's neighbourhood.")
@click.option("--diff", metavar="REF", help="Colour what changed since REF, or in A..B or A...B.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the page to this file instead of the cache."
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@repo_option("Join the graph of")
def view(
    store: Store, focus: str | None, diff: str | None, out: Path | None, no_open: bool, repos: tuple[str, ...]
) -> Result:
    """Explore the lessons, graph and history in a browser."""
    from growmos.explorer.page import view

    if repos and diff is not None:
        raise click.UsageError("A joined graph has no history. Leave out --diff or --repo.")
    return view(store, focus=focus, diff=diff, repos=repos, out=out, launch=not no_open)
