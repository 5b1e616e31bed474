"""The command that runs the loop through a model's API."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from growmos.base.parameters import INGEST_CONCURRENCY
from growmos.cli.common import POSITIVE, amount, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("writes")
@click.option("--scan", is_flag=True, expose_value=False, help="Has no effect: `ingest` always scans.")
@click.option("--limit", type=POSITIVE, metavar="N", help="Read at most this many documents.")
@click.option("--dry-run", is_flag=True, help="Estimate the tokens. Sends and writes nothing.")
@click.option("--force", is_flag=True, help="Ignore the daily limit, and take tasks that other agents hold.")
@amount(INGEST_CONCURRENCY)
def ingest(store: Store, limit: int | None, dry_run: bool, force: bool, concurrency: int) -> Result:
    """Answer every waiting packet through a model's API, with no agent."""
    from growmos.pipeline.headless.ingest import estimate, ingest

    if dry_run:
        return estimate(store, limit=limit, force=force)
    with click.progressbar(
        length=1, file=sys.stderr, hidden=not sys.stderr.isatty(), show_pos=True, show_eta=False
    ) as bar:

        def advance(stage: str, finished: int, known: int) -> None:
            bar.label = f"{stage:<10}"
            bar.length = known
            bar.pos = finished
            bar.render_progress()

        return ingest(store, limit=limit, force=force, concurrency=concurrency, progress=advance)
