"""Commands of the packet loop."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from growmos.cli.common import COUNT, FILE, POSITIVE, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_ANSWER_KINDS = [
    *("extraction", "resolution", "profile", "page", "gold", "review"),
    *("compaction", "drift", "pair", "triggers", "judgment"),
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
@click.option("--name", metavar="LABEL", help="What to call it. Adding a text under the same label edits it.")
def add(store: Store, refs: tuple[str, ...], name: str | None) -> Result:
    """Add files, web pages, or stdin as `-`, as documents."""
    from growmos.pipeline.sources import add

    return add(store, refs, name)


@command("plain", "next")
@click.option("--scan", is_flag=True, expose_value=False, help="Accepted for scripts; `next` always scans.")
@click.option("--force", is_flag=True, help="Pass the daily cap, and other agents' leases.")
@click.option("--batch", is_flag=True, help="Put many small tasks of one kind in one packet.")
def next_(store: Store, force: bool, batch: bool) -> Result:
    """Print the next task packet for your agent."""
    from growmos.pipeline.queue import next_packet

    return next_packet(store, force=force, batch=batch)


@command("writes")
@click.argument("kind", type=click.Choice(_ANSWER_KINDS))
@click.argument("file", type=FILE)
@click.option("--source", metavar="REF|ID", help="The document that was read, or the page to fill.")
@click.option("--chunk", type=COUNT, metavar="N", help="The chunk that was read, from 0. Else the whole document.")
@click.option("--blocks", metavar="HASHES", help="From the packet: the state of what was read.")
@click.option("--partial", is_flag=True, help="With no --chunk: the answer covers the first pending chunk.")
@click.option("--type", metavar="TYPE", help="The type that was resolved.")
@click.option("--entity", metavar="NAME|ID", help="The entity, anchor or pair that the answer is about.")
@click.option("--reviewer", metavar="WHO", help="Who wrote the gold file or the review.")
@click.option("--ticket", metavar="ID", help="From the packet: what it asked.")
def apply(store: Store, kind: str, file: str, **target: Any) -> Result:
    """Take the answer to a packet. `-` reads it from stdin."""
    from growmos.pipeline.apply import apply_file
    from growmos.pipeline.packets import Target

    return apply_file(store, kind, file, Target(**target))


@command("plain")
@click.argument("source", type=FILE)
@click.option("--chunk", type=COUNT, metavar="N", help="From 0. The first pending one by default.")
def extract(store: Store, source: str, chunk: int | None) -> Result:
    """Print the extraction packet for one document."""
    from growmos.pipeline.extraction import extract

    return extract(store, source, chunk)


@command("plain")
@click.option("--type", "type_", metavar="TYPE", help="Only names of this type.")
@click.option("--all", "settled_too", is_flag=True, help="Names that were resolved before, too.")
@click.option("--every", is_flag=True, help="Print every packet, not just the first.")
def resolve(store: Store, type_: str | None, settled_too: bool, every: bool) -> Result:
    """Print a packet that asks which names are one thing."""
    from growmos.pipeline.resolution import resolve

    return resolve(store, type_, settled_too=settled_too, every=every)


@command("plain")
@click.option("--entity", metavar="NAME|ID", help="This entity, hub or not.")
@click.option("--limit", type=POSITIVE, default=1, show_default=True, help="How many packets.")
@click.option("--force", is_flag=True, help="Hubs whose profile is current, too.")
def summarize(store: Store, entity: str | None, limit: int, force: bool) -> Result:
    """Print profile packets for the hubs that need one."""
    from growmos.pipeline.profiles import summarize

    return summarize(store, entity, limit, force=force)
