"""The check for a pull request."""

from __future__ import annotations

import sys

import click

from growmos.base.parameters import REVIEW_LEVELS
from growmos.cli import terminal
from growmos.cli.common import as_json, command, show, start_folder, wants_json, write_data

_FORMATS = ["text", "markdown", "json", "github", "sarif"]


@command("no store")
@click.argument("base", required=False)
@click.option(
    "--format",
    "format_",
    type=click.Choice(_FORMATS),
    default="text",
    help="The output format. `github` prints workflow annotations.",
)
@click.option(
    "--fail-on",
    type=click.Choice(REVIEW_LEVELS),
    default=REVIEW_LEVELS[0],
    show_default=True,
    help="Which findings exit 1. `broken` means only a broken lesson, a dispute or damage to the log.",
)
@click.option("--judge", is_flag=True, help="Ask the configured model whether the new code breaks any related lesson.")
def review(base: str | None, format_: str, fail_on: str, judge: bool) -> None:
    """Check your change against the lessons and the graph.

    It lists the lessons that the change breaks, and the knowledge that it may outdate. The change is the working tree
    compared with its merge base with BASE, by default the default branch.
    """
    from growmos.review.change import open_reviewed_store

    store = open_reviewed_store(start_folder(), base)
    if terminal.is_for_a_person(sys.stderr):
        store.track = terminal.counting
    if judge:
        from growmos.pipeline.headless.judging import judged_review

        found = judged_review(store, base, fail_on=fail_on)
    else:
        from growmos.review.operation import review

        found = review(store, base, fail_on=fail_on)
    if format_ in ("json", "sarif") or wants_json():
        write_data(as_json(found.sarif() if format_ == "sarif" else found))
    else:
        show({"text": found.render, "markdown": found.markdown, "github": found.annotations}[format_]())
    if found.failed():
        sys.exit(1)
