"""Commands that show and check the log's history."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from growmos.base.parameters import LOG_LIMIT
from growmos.cli.common import amount, as_json, command, one_or_three, show, wants_json, write_data

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("plain")
@click.argument("first", metavar="[REF]", default="HEAD")
@click.argument("second", metavar="[REF]", required=False)
@click.option(
    "--format", "format_", type=click.Choice(["text", "json", "markdown"]), default="text", help="The output format."
)
@click.option("--stat", is_flag=True, help="Print only the number of changes.")
@click.option("--exit-code", is_flag=True, help="Exit 1 if anything differs.")
def diff(store: Store, first: str, second: str | None, format_: str, stat: bool, exit_code: bool) -> None:
    """Show how the graph changed: since REF, from A to B, or as A..B or A...B."""
    from growmos.audit.diff import diff

    found = diff(store, first, second)
    if format_ == "json" or wants_json():
        write_data(as_json(found.counts() if stat else found))
    elif stat:
        show(found.stat())
    elif format_ == "markdown":
        show(found.markdown())
    else:
        show(found.render())
    if exit_code and found.sections():
        sys.exit(1)


@command("reads")
@click.option("--base", metavar="REF", help="Fail if an event was removed or changed since the merge base with REF.")
@click.option("--expect", metavar="DIGEST", help="Fail unless the graph has this digest.")
@click.option("--fresh", is_flag=True, help="Fail if a document has text that is not yet extracted.")
@click.option("--allow-removed", is_flag=True, help="With --base: warn of removed or changed events, but do not fail.")
def verify(store: Store, **options: Any) -> Result:
    """Check the log's hashes, and that replaying it always gives the same graph."""
    from growmos.health.verify import verify

    return verify(store, **options)


@command("reads")
def replay(store: Store) -> Result:
    """Rebuild the graph from the log, and print its digest."""
    from growmos.health.verify import replay

    return replay(store)


@command("plain")
def compact(store: Store) -> Result:
    """Delete outdated cache files, and the indexes of repositories that are gone. The log is never touched."""
    from growmos.health.verify import compact

    return compact(store)


@command("reads")
@amount(LOG_LIMIT, "-n")
@click.option("--kind", multiple=True, metavar="KIND", help="Only events of this kind.")
@click.option("--by", metavar="WHO", help="Only events whose author's name contains this.")
@click.option("--since", metavar="WHEN", help="Only events from this date on, or added since this git ref.")
@click.option("--until", metavar="WHEN", help="Only events up to the end of this date.")
@click.option("--entity", metavar="NAME|ID", help="Only events that touch this entity.")
@click.option("--oneline", is_flag=True, help="Print one line for each event.")
def log(store: Store, **options: Any) -> Result:
    """List events, newest first."""
    from growmos.audit.log import log

    return log(store, **options)


@command("reads", personal=True)
@click.argument("subject", metavar="EDGE | ENTITY | LESSON | A PREDICATE B", nargs=-1, required=True)
def why(store: Store, subject: tuple[str, ...]) -> Result:
    """Show the history of a fact, entity or lesson: evidence, authors, commits and removal."""
    from growmos.audit.why import why

    return why(store, *one_or_three(subject))


@command("no store")
@click.argument("file", type=click.File("rb"))
def textconv(file: BinaryIO) -> Result:
    """Print a file of the log as text. `git diff` and `git log -p` run this."""
    from growmos.base.result import Message
    from growmos.events.textconv import as_text

    return Message(as_text(file.read()))
