"""Commands that import and export."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from growmos.cli.common import as_json, command, write_data

if TYPE_CHECKING:
    from growmos.result import Result
    from growmos.store import Store

from pathlib import Path

_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")


@click.group("import")
def import_() -> None:
    """Bring in another tool's store, or a file of triples. Importing again adds nothing."""


@command("writes", group=import_)
@click.argument("path")
@_dry_run
def triples(store: Store, path: str, dry_run: bool) -> Result:
    """JSON Lines or CSV with source, predicate and target."""
    from growmos.exchange.triples import import_triples

    return import_triples(store, path, dry_run=dry_run)


@command("reads")
@click.option("--format", "format_", type=click.Choice(["json"]), default="json", show_default=True)
@click.option("--out", type=click.Path(path_type=Path), help="Write here, not to stdout.")
def export(store: Store, format_: str, out: Path | None) -> None:
    """Write the graph out for other tools."""
    from growmos.exchange.graph_json import export

    text = as_json(export(store))
    out.write_text(text, encoding="utf-8") if out else write_data(text)
