"""Commands of the packet loop."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from growmos.cli.common import COUNT, FILE, POSITIVE, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_ANSWER_KINDS = [
    "extraction",
    "resolution",
    "profile",
    "page",
    "gold",
    "review",
    "compaction",
    "drift",
    "pair",
    "triggers",
    "judgment",
    "mining",
]


@command("writes")
@click.option("--quiet", is_flag=True, help="Print nothing.")
def scan(store: Store, quiet: bool) -> Result | None:
    """Find new and changed documents, and follow renames, reverts and deletions."""
    from growmos.pipeline.sources import scan

    found = scan(store)
    return None if quiet else found


@command("writes")
@click.argument("refs", metavar="REF...", type=FILE, nargs=-1, required=True)
@click.option("--name", metavar="LABEL", help="A label for the source. Using a label again replaces its text.")
def add(store: Store, refs: tuple[str, ...], name: str | None) -> Result:
    """Add files, web pages, or stdin as `-`, as documents."""
    from growmos.pipeline.sources import add

    return add(store, refs, name)


@command("plain", "next")
@click.option("--scan", is_flag=True, expose_value=False, help="Has no effect: `next` always scans.")
@click.option("--force", is_flag=True, help="Ignore the daily limit, and take tasks that other agents hold.")
@click.option("--batch", is_flag=True, help="Put many small tasks of one kind in one packet.")
def next_(store: Store, force: bool, batch: bool) -> Result:
    """Print the next task packet for your agent."""
    from growmos.pipeline.queue import next_packet

    return next_packet(store, force=force, batch=batch)


@command("writes")
@click.argument("kind", type=click.Choice(_ANSWER_KINDS))
@click.argument("file", type=FILE)
@click.option("--source", metavar="REF|ID", help="The document that was read, or the page to fill.")
@click.option(
    "--chunk", type=COUNT, metavar="N", help="The chunk that was read, counted from 0. By default the whole document."
)
@click.option(
    "--blocks", metavar="HASHES", help="Copied from the packet: hashes that detect a change since it was made."
)
@click.option("--partial", is_flag=True, help="With no --chunk: the answer covers the first pending chunk.")
@click.option("--type", metavar="TYPE", help="The entity type that a resolution answer is about.")
@click.option("--entity", metavar="NAME|ID", help="The entity, anchor or pair that the answer is about.")
@click.option("--reviewer", metavar="WHO", help="Who wrote the gold file or the review.")
@click.option("--ticket", metavar="ID", help="Copied from the packet: the id of its tasks.")
def apply(store: Store, kind: str, file: str, **target: Any) -> Result:
    """Check and save the answer to a packet. `-` reads it from stdin."""
    from growmos.pipeline.apply import apply_file
    from growmos.pipeline.packets import Target

    return apply_file(store, kind, file, Target(**target))


@command("plain")
@click.argument("source", type=FILE)
@click.option(
    "--chunk", type=COUNT, metavar="N", help="The chunk to extract, counted from 0. By default the first pending one."
)
def extract(store: Store, source: str, chunk: int | None) -> Result:
    """Print the extraction packet for one document."""
    from growmos.pipeline.extraction import extract

    return extract(store, source, chunk)


@command("plain")
@click.option("--type", "type_", metavar="TYPE", help="Only names of this type.")
@click.option("--all", "settled_too", is_flag=True, help="Include names that were resolved before.")
@click.option("--every", is_flag=True, help="Print every packet, not just the first.")
def resolve(store: Store, type_: str | None, settled_too: bool, every: bool) -> Result:
    """Print a packet that asks which entity names mean the same thing."""
    from growmos.pipeline.resolution import resolve

    return resolve(store, type_, settled_too=settled_too, every=every)


@command("plain")
@click.option("--entity", metavar="NAME|ID", help="Summarize this entity, however few edges it has.")
@click.option("--limit", type=POSITIVE, default=1, show_default=True, help="How many packets to print.")
@click.option("--force", is_flag=True, help="Include entities whose profile is up to date.")
def summarize(store: Store, entity: str | None, limit: int, force: bool) -> Result:
    """Print packets that ask for a summary (a profile) of well-connected entities."""
    from growmos.pipeline.profiles import summarize

    return summarize(store, entity, limit, force=force)
