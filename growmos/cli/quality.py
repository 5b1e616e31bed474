"""Commands that measure the graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from growmos.cli.common import command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("reads")
def status(store: Store) -> Result:
    """Show the graph's health and the pending work."""
    from growmos.health.status import status

    return status(store)


@command("reads")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
def doctor(store: Store, strict: bool) -> Result:
    """Check that the graph can be relied on, and name the fix for each fault."""
    from growmos.health.doctor import doctor

    return doctor(store, strict=strict)


@command("reads", "eval")
def evaluate(store: Store) -> Result:
    """Score the extractions against reference answers (gold files)."""
    from growmos.pipeline.evaluation import evaluate

    return evaluate(store)


@command("reads")
@click.option("--seed", type=int, help="A random seed, to pick the same entity each time.")
def sample(store: Store, seed: int | None) -> Result:
    """Print a packet that asks to check a random entity's facts against their sources."""
    from growmos.pipeline.reviews import sample

    return sample(store, seed)


@command("plain")
@click.argument("source")
@click.option("--force", is_flag=True, help="Overwrite the document's gold file.")
def gold_template(store: Store, source: str, force: bool) -> Result:
    """Start a reference answer for `eval` from a document's extraction, for you to correct."""
    from growmos.pipeline.gold import gold_template

    return gold_template(store, source, force=force)
