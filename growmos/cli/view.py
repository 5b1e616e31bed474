"""The command that draws the graph."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.cli.common import command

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
def view(store: Store, focus: str | None, diff: str | None, out: Path | None, no_open: bool) -> Result:
    """Explore the lessons, graph and history in a browser."""
    from growmos.explorer.page import view

    return view(store, focus=focus, diff=diff, out=out, launch=not no_open)
