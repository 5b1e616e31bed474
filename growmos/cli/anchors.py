"""Commands that tie knowledge to code."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from growmos.cli.common import FILE, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("writes")
@click.argument("subject", metavar="ENTITY|LESSON")
@click.argument("place", metavar="PATH[::SYMBOL]", type=FILE)
@click.option("--remove", is_flag=True, help="Remove this anchor.")
def anchor(store: Store, subject: str, place: str, remove: bool) -> Result:
    """Tie an entity or lesson to a folder, file or symbol, so that `drift` reports changes.

    A symbol may also be given by its name alone, or as FILE:LINE.
    """
    from growmos.drift.anchoring import anchor

    return anchor(store, subject, place, remove=remove)


@command("writes")
@click.option("--fix", is_flag=True, help="Update anchors and paths whose code has clearly moved or been renamed.")
@click.option(
    "--accept",
    multiple=True,
    metavar="ID",
    help="Confirm that a note still holds for the changed code. Takes an anchor's id or its subject.",
)
def drift(store: Store, fix: bool, accept: tuple[str, ...]) -> Result:
    """Find anchors whose code changed, and documents that the repository contradicts."""
    from growmos.drift.operation import drift

    return drift(store, fix=fix, accept=accept)
