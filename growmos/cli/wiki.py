"""Commands of the wiki."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from growmos.base.parameters import HEARTBEAT_DAYS, ROUTE_LIMIT
from growmos.cli.common import amount, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@click.group()
def wiki() -> None:
    """Keep Markdown pages on how the project works, in docs/wiki/."""


@command("plain", group=wiki)
@click.option(
    "--mode",
    type=click.Choice(["code", "agent-memory"]),
    default="code",
    show_default=True,
    help="Pages for a code base, or for a long-running operations agent.",
)
def init(store: Store, mode: str) -> Result:
    """Create empty wiki pages and their index (the router). Existing pages are kept."""
    from growmos.wiki.layout import init_wiki

    return init_wiki(store, mode)


@command("plain", group=wiki)
@click.argument("task")
@amount(ROUTE_LIMIT)
def route(store: Store, task: str, limit: int) -> Result:
    """List the wiki pages to read for a task."""
    from growmos.retrieval.routing import route

    return route(store, task, limit)


@command("plain", group=wiki)
@amount(HEARTBEAT_DAYS)
@click.option("--cleaned", is_flag=True, help="First record that memory/ was cleaned up today.")
def heartbeat(store: Store, days: int, cleaned: bool) -> Result:
    """List stale pages and old daily notes. Exits 1 if there are any."""
    from growmos.wiki.heartbeat import heartbeat

    return heartbeat(store, days=days, cleaned=cleaned)
