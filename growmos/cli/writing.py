"""Commands that add entities, facts and notes by hand."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import ENTRY_KINDS
from growmos.cli.common import POSITIVE, command, personal_options

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("writes")
@click.argument("name")
@click.option(
    "--type",
    "type_",
    required=True,
    metavar="TYPE",
    help="The entity's type, such as SERVICE or PERSON. A new one extends the schema.",
)
@click.option("--desc", default="", metavar="TEXT", help="One sentence on what it is.")
@click.option(
    "--source", metavar="LABEL", help="A label or path for where you learned this. By default today's session."
)
def remember(store: Store, name: str, type_: str, desc: str, source: str | None) -> Result:
    """Record an entity."""
    from growmos.graph.writing.statements import remember

    return remember(store, name, type_, desc, source)


@command("writes")
@click.argument("words", metavar="A PREDICATE B", nargs=-1)
@click.option("--type-a", metavar="TYPE", help="A's type, if A is new or its name is ambiguous.")
@click.option("--type-b", metavar="TYPE", help="B's type, if B is new or its name is ambiguous.")
@click.option(
    "--source", metavar="LABEL", help="A label or path for where you learned this. By default today's session."
)
@click.option("--start", metavar="WHEN", help="The year, month or day from which it holds.")
@click.option("--end", metavar="WHEN", help="The last year, month or day in which it holds.")
def link(store: Store, words: tuple[str, ...], **options: Any) -> Result:
    """Record a fact, as in `link Herald "depends on" Kafka`."""
    from growmos.graph.writing.statements import link

    if len(words) != 3:
        raise click.UsageError('Give A PREDICATE B. Put quotes around "several words".')
    return link(store, *words, **options)


@command("both")
@click.argument("text", required=False)
@click.option("--author", metavar="WHO", help="Sign the entry with this name.")
@click.option("--kind", type=click.Choice(ENTRY_KINDS), help="The kind of the new entry, or of the entries to read.")
@click.option(
    "--files", metavar="A,B", multiple=True, help="The files that the new entry, or the entries to read, are about."
)
@click.option("--since", metavar="WHEN", help="Read entries from this date on.")
@click.option("--tail", type=POSITIVE, default=10, show_default=True, help="How many entries to show.")
@personal_options
def journal(
    store: Store,
    text: str | None,
    author: str | None,
    kind: str | None,
    files: tuple[str, ...],
    since: str | None,
    tail: int,
    personal: bool,
    everywhere: bool,
) -> Result:
    """Add a note for whoever comes next, or read the latest. `-` reads it from stdin."""
    from growmos.base import inputs, limits
    from growmos.graph.journal import add_entry, read_journal
    from growmos.scopes.personal import chosen_store

    paths = [path for each in files for path in each.split(",")]
    if text is None:
        return read_journal(store, tail, kind, paths, since, personal=personal or everywhere)
    if since is not None:
        raise click.UsageError("--since is for reading. Leave it out, or give no text.")
    if text == "-":
        text = inputs.read_text("-", limits.DOCUMENT_BYTES)
    return add_entry(chosen_store(store, personal=personal, everywhere=everywhere), text, author, kind, paths)
