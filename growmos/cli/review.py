"""The check for a pull request."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from growmos.base.parameters import REVIEW_LEVELS
from growmos.cli.common import as_json, command, show, wants_json, write_data

if TYPE_CHECKING:
    from growmos.base.store import Store

_FORMATS = ["text", "markdown", "json", "github", "sarif"]


@command("plain")
@click.argument("base", required=False)
@click.option("--format", "format_", type=click.Choice(_FORMATS), default="text", help="`github` gives annotations.")
@click.option("--fail-on", type=click.Choice(REVIEW_LEVELS), default=REVIEW_LEVELS[0], show_default=True)
def review(store: Store, base: str | None, format_: str, fail_on: str) -> None:
    """Say what your change puts in doubt, and how to settle it.

    It compares the working tree with its merge base with BASE, by default the default branch.
    """
    from growmos.review.operation import review

    found = review(store, base, fail_on=fail_on)
    if format_ in ("json", "sarif") or wants_json():
        write_data(as_json(found.sarif() if format_ == "sarif" else found))
    else:
        show({"text": found.render, "markdown": found.markdown, "github": found.annotations}[format_]())
    if found.failed():
        sys.exit(1)
