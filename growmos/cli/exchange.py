"""Commands that import and export."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.cli.common import COUNT, FILE, command, start_folder, wants_json, write_data

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_FORMATS = ["json", "html", "dot", "mermaid", "cypher", "sql", "graphml", "csv", "parquet"]
_SUFFIXES = {f".{name}": name for name in _FORMATS} | {".gv": "dot", ".mmd": "mermaid", ".htm": "html"}
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")


@click.group("import")
def import_() -> None:
    """Import another tool's store, or a file of triples. Importing again adds nothing."""


@command("writes", group=import_)
@click.argument("path", type=FILE)
@_dry_run
def triples(store: Store, path: str, dry_run: bool) -> Result:
    """Import facts from JSON Lines or CSV with source, predicate and target."""
    from growmos.exchange.triples import import_triples

    return import_triples(store, path, dry_run=dry_run)


@command("writes", group=import_)
@click.argument("path", type=FILE)
@_dry_run
def mcp_memory(store: Store, path: str, dry_run: bool) -> Result:
    """Import the JSONL file of the reference MCP memory server."""
    from growmos.exchange.mcp_memory import import_mcp_memory

    return import_mcp_memory(store, path, dry_run=dry_run)


@command("writes", group=import_)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@_dry_run
def mulch(store: Store, path: Path | None, dry_run: bool) -> Result:
    """Import a mulch store: this repository's, or the one at PATH."""
    from growmos.exchange.mulch import import_mulch

    return import_mulch(store, path, dry_run=dry_run)


@command("writes", group=import_)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@_dry_run
def navigator(store: Store, path: Path | None, dry_run: bool) -> Result:
    """Import the memory of the tool Navigator, from here or from PATH."""
    from growmos.exchange.navigator import import_navigator

    return import_navigator(store, path, dry_run=dry_run)


@command("writes", group=import_)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@_dry_run
def mex(store: Store, path: Path | None, dry_run: bool) -> Result:
    """Import a mex wiki and its events: this repository's, or the one at PATH."""
    from growmos.exchange.mex import import_mex

    return import_mex(store, path, dry_run=dry_run)


@command("writes", group=import_)
@click.argument("folder", metavar="DIR|FILE", type=click.Path(path_type=Path))
@_dry_run
def notes(store: Store, folder: Path, dry_run: bool) -> Result:
    """Import Markdown notes, such as an agent client's own memory or its rule files, as lessons."""
    from growmos.exchange.notes import import_notes

    return import_notes(store, folder, dry_run=dry_run)


@command("no store", "growmos", group=import_)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@_dry_run
@click.option("--allow-secrets", "secrets_allowed", is_flag=True, help="Allow text that looks like a secret.")
def legacy(path: Path | None, dry_run: bool, secrets_allowed: bool) -> Result:
    """Import a growmos 0.1 store: this repository's, or the one at PATH."""
    from growmos.exchange.legacy import import_legacy

    return import_legacy(start_folder(), path, dry_run=dry_run, allow_secrets=secrets_allowed)


@command("reads")
@click.option(
    "--format",
    "format_",
    type=click.Choice(_FORMATS),
    help="The output format. By default the suffix of --out, or else json.",
)
@click.option("--out", type=click.Path(path_type=Path), help="Write here, not to stdout. A folder for csv and parquet.")
@click.option("--focus", metavar="ENTITY", help="Export only this entity and its neighbours.")
@click.option("--hops", type=COUNT, metavar="N", help="With --focus: how many edges away to go. 1 by default.")
def export(store: Store, format_: str | None, out: Path | None, focus: str | None, hops: int | None) -> Result | None:
    """Export the graph for other tools."""
    from growmos.exchange.exports.operation import Exported, export

    if not format_:
        suffix = out.suffix.lower() if out else ""
        format_ = _SUFFIXES.get(suffix, "json")
    if out == Path("-"):
        out = None
    result = export(store, format_, out=out, focus=focus, hops=hops)
    if isinstance(result, Exported) and (format_ == "json" or not wants_json()):
        write_data(result.text)
        return None
    return result
