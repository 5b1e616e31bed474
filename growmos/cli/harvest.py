"""The command that fills the graph without a model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from growmos.cli.common import command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("writes")
@click.option("--dry-run", is_flag=True, help="List the facts, and write nothing.")
def harvest(store: Store, dry_run: bool) -> Result:
    """Add facts from manifests, CODEOWNERS, decision records and imports. Needs no model."""
    from growmos.harvest.operation import harvest

    return harvest(store, dry_run=dry_run)
