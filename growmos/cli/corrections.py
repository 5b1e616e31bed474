"""Commands that correct the graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from growmos.cli.common import command, one_or_three

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_reason = click.option("--reason", default="", metavar="TEXT", help="The reason, which `log` and `why` will show.")


@command("writes", personal=True)
@click.argument("edge", metavar="EDGE | A PREDICATE B", nargs=-1, required=True)
@_reason
def unlink(store: Store, edge: tuple[str, ...], reason: str) -> Result:
    """Remove a wrong edge. It stays removed when its document is extracted again."""
    from growmos.corrections import operations as corrections

    return corrections.unlink(store, *one_or_three(edge), reason=reason)


@command("writes")
@click.argument("entity")
@_reason
def forget(store: Store, entity: str, reason: str) -> Result:
    """Remove an entity and its edges."""
    from growmos.corrections import operations as corrections

    return corrections.forget(store, entity, reason)


@command("writes")
@click.argument("name", metavar="FROM")
@click.argument("into")
@_reason
def merge(store: Store, name: str, into: str, reason: str) -> Result:
    """Merge two entities that are the same thing. Their types may differ."""
    from growmos.corrections import operations as corrections

    return corrections.merge(store, name, into, reason)


@command("writes")
@click.argument("name")
@_reason
def split(store: Store, name: str, reason: str) -> Result:
    """Make a merged name its own entity again, with the edges that were written under it."""
    from growmos.corrections import operations as corrections

    return corrections.split(store, name, reason)


@command("writes")
@click.argument("entity")
@click.argument("name")
@click.option("--type", "type_", metavar="TYPE", help="Change its type too.")
@_reason
def rename(store: Store, entity: str, name: str, type_: str | None, reason: str) -> Result:
    """Give an entity another name. The old one stays as an alias."""
    from growmos.corrections import operations as corrections

    return corrections.rename(store, entity, name, type_, reason)


@command("writes", personal=True)
@click.argument("event")
@_reason
def undo(store: Store, event: str, reason: str) -> Result:
    """Undo an event, and every other event of the same write."""
    from growmos.corrections import operations as corrections

    return corrections.undo(store, event, reason)


@command("writes", personal=True)
@click.argument("event")
@_reason
def redact(store: Store, event: str, reason: str) -> Result:
    """Permanently erase one event's text from the log, such as a leaked secret."""
    from growmos.corrections.redaction import redact

    return redact(store, event, reason)
