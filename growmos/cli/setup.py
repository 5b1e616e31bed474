"""Commands that make and adjust a store."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.base.presets import PRESETS
from growmos.cli.common import command, given_root, start_folder
from growmos.cli.integration import AGENTS

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("no store")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS), case_sensitive=False),
    default="software",
    show_default=True,
    help="The kind of project, which sets the entity types and where documents are looked for.",
)
@click.option(
    "--agent",
    type=click.Choice([*AGENTS, "all", "auto", "none"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="The coding agent to set up. `auto` detects it from the repository's files.",
)
@click.option("--force", is_flag=True, help="Reset the settings to the preset's. The log is kept.")
@click.option("--no-scan", is_flag=True, help="Do not look for documents.")
def init(preset: str, agent: str, force: bool, no_scan: bool) -> Result:
    """Set up growmos in this repository."""
    from growmos.setup.onboarding import initialise

    explicit = given_root() is not None
    return initialise(start_folder(), preset, agent=agent, force=force, scan=not no_scan, exactly_here=explicit)


@command("no store")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo(folder: Path | None) -> Result:
    """Build a sample repository and run some commands on it. Needs no API key."""
    from growmos.cli.demo import run_demo

    return run_demo(folder)


@command("writes")
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--add", is_flag=True, help="Add these items to a list, and keep those that it has.")
def config(store: Store, key: str | None, value: str | None, add: bool) -> Result:
    """Show the settings, or change one. A list is JSON, or items between commas."""
    from growmos.setup import settings

    if key is not None and value is not None:
        return settings.set_setting(store, key, value, add=add)
    if add:
        raise click.UsageError("--add takes a KEY and the items to add.")
    return settings.get_setting(store, key)


@command("both")
@click.argument("action", type=click.Choice(["show", "bump", "presets"]), default="show")
@click.option("--note", default="", help="Why the schema changes.")
@click.option("--add-type", multiple=True, metavar="TYPE", help="An entity type to add.")
@click.option("--add-predicate", multiple=True, metavar="PREDICATE", help="A predicate to suggest in packets.")
def schema(store: Store, action: str, note: str, add_type: tuple[str, ...], add_predicate: tuple[str, ...]) -> Result:
    """Show or extend the entity types and suggested predicates.

    `bump` makes a new version with the additions. `presets` lists the ready-made schemas.
    """
    from growmos.graph.schema import Presets, bump_schema, show_schema

    if action == "bump":
        return bump_schema(store, note, add_type, add_predicate)
    if note or add_type or add_predicate:
        raise click.UsageError("--note, --add-type and --add-predicate go with `schema bump`.")
    return Presets() if action == "presets" else show_schema(store)


@command("plain")
@click.argument("action", type=click.Choice(["list", "edit", "reset"]), default="list")
@click.argument("name", required=False)
def prompts(store: Store, action: str, name: str | None) -> Result:
    """List, edit or reset the prompts used in task packets."""
    from growmos.base.result import Message
    from growmos.documents import prompts as operations

    if action == "edit":
        if name is None:
            raise click.UsageError(f"Name the prompt to edit: {', '.join(operations.names())}.")
        path = operations.editable_copy(store, name)
        if sys.stdin.isatty():
            click.edit(filename=str(path))
        return Message(f"✓ packets now use {path}: edit and commit it")
    return operations.reset_prompts(store, name) if action == "reset" else operations.list_prompts(store)
