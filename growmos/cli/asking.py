"""`ask`, and the index behind it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import ASK_BUDGET, ASK_LIMIT, HIT_KINDS
from growmos.cli.common import amount, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("reads any repository")
@click.argument("question", metavar="QUESTION|PATH", nargs=-1, required=True)
@amount(ASK_BUDGET)
@amount(ASK_LIMIT)
@click.option(
    "--kind", "kinds", multiple=True, type=click.Choice(HIT_KINDS, case_sensitive=False), help="Only hits of this kind."
)
@click.option("--path", "paths", multiple=True, metavar="GLOB", help="Only in these files, as .gitignore names them.")
def ask(store: Store, question: tuple[str, ...], **options: Any) -> Result:
    """Ask the docs, code, lessons and commits, in your own words. Needs no init.

    Given a PATH, it tells what to know before changing that file or folder.
    """
    from growmos.retrieval.ask.operation import ask

    return ask(store, " ".join(question), **options)


@command("any repository")
@click.option("--rebuild", is_flag=True, help="Read every file again.")
def index(store: Store, rebuild: bool) -> Result:
    """Fetch the embedding model if need be, finish all indexing, and say what is left out."""
    from growmos.retrieval.indexing import index

    return index(store, rebuild=rebuild)
