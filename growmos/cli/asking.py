"""`ask`, and the index behind it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import ASK_BUDGET, ASK_LIMIT, HIT_KINDS
from growmos.cli.common import amount, command, repo_option

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("reads any repository")
@click.argument("question", metavar="QUESTION|PATH", nargs=-1, required=True)
@amount(ASK_BUDGET)
@amount(ASK_LIMIT)
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(HIT_KINDS, case_sensitive=False),
    help="Return only hits of this kind.",
)
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Search only files that match this .gitignore pattern."
)
@repo_option("Search")
def ask(store: Store, question: tuple[str, ...], **options: Any) -> Result:
    """Search the docs, code, lessons and commits with a question. Works without `init`.

    Paste an error, a stack trace or a whole bug report. `-` reads it from stdin. Given a PATH or FILE:LINE, it shows
    what to know before changing that file or folder.
    """
    from growmos.across.asking import ask
    from growmos.base import inputs, limits

    text = inputs.read_text("-", limits.DOCUMENT_BYTES) if question == ("-",) else " ".join(question)
    return ask(store, text, **options)


@command("any repository")
@click.option("--rebuild", is_flag=True, help="Index every file again, changed or not.")
@repo_option("Index")
def index(store: Store, rebuild: bool, repos: tuple[str, ...]) -> Result:
    """Index the repository for `ask`, downloading the embedding model if it is missing."""
    from growmos.across.indexing import index

    return index(store, rebuild=rebuild, repos=repos)
