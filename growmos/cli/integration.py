"""Commands that connect the store to agents, git and CI."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from growmos.cli.common import command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

AGENTS = ("claude", "codex", "gemini", "cursor", "grok", "copilot", "windsurf", "opencode", "generic")
TARGETS = (*AGENTS, "file", "mcp", "hooks", "ci", "all")


def _mode_options(function: Callable[..., Result]) -> Callable[..., Result]:
    for flag, purpose in (
        ("--remove", "Remove what this command installed."),
        ("--check", "Write nothing, and exit 1 if anything would change."),
        ("--dry-run", "Write nothing, and list what would change."),
    ):
        function = click.option(flag, is_flag=True, help=purpose)(function)
    return function


def _run(store: Store, target: str, dry_run: bool, check: bool, **options: Any) -> Result:
    from growmos.setup.operation import integrate

    if check:
        return integrate(store, [target], mode="check", **options)
    return integrate(store, [target], mode="dry-run" if dry_run else "write", **options)


@command("plain")
@click.argument("target", type=click.Choice(TARGETS, case_sensitive=False))
@click.option("--file", metavar="F", help="The file to edit for `file` or `mcp`, from the repository's root.")
@_mode_options
@click.option("--install-from", metavar="X", help="The URL or path from which CI installs growmos.")
def integrate(store: Store, target: str, **options: Any) -> Result:
    """Set up a coding agent, git hooks or CI to use the graph."""
    if target == "file" and not options["file"]:
        raise click.UsageError("Name the instruction file with --file.")
    if options["file"] and target not in ("file", "mcp"):
        raise click.UsageError("--file goes with the targets `file` and `mcp`.")
    if options["install_from"] and target not in ("ci", "all"):
        raise click.UsageError("--install-from goes with the targets `ci` and `all`.")
    return _run(store, target, **options)


@command("plain")
@_mode_options
def hooks(store: Store, **options: Any) -> Result:
    """Install git hooks that report on the graph. Short for `integrate hooks`."""
    return _run(store, "hooks", **options)
