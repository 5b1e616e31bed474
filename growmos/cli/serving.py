"""Commands that agents' clients and git run."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.agents.calls import CLIENTS
from growmos.base.text import printable
from growmos.cli.common import given_root, write_out

if TYPE_CHECKING:
    from growmos.graph.graph_use import GraphMode

_AGENT_EVENTS = [
    "session-start",
    "subagent-start",
    "prompt",
    "read",
    "edit",
    "pre-edit",
    "post-edit",
    "command",
    "compact",
    "stop",
]
_GIT_EVENTS = ["pre-commit", "post-commit", "post-merge", "post-checkout"]


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
@click.option(
    "--tools",
    type=click.Choice(["lessons", "core", "all"]),
    default="all",
    show_default=True,
    help="Which tools to offer: `lessons` (five, for a team with no graph), `core` (seven) or `all`.",
)
def mcp(read_only: bool, tools: str) -> None:
    """Serve the graph to an agent over MCP, on stdio."""
    from growmos.agents.server import serve

    serve(given_root() or Path(os.environ.get("CLAUDE_PROJECT_DIR") or "."), read_only=read_only, tools=tools)


# cmd.exe hands over the `; exit 0` of a registered command as arguments.
@click.command(context_settings={"allow_extra_args": True})
@click.argument("event", metavar="EVENT", type=click.Choice(_AGENT_EVENTS + _GIT_EVENTS))
@click.option(
    "--client",
    type=click.Choice(CLIENTS),
    help="The agent client that is calling. By default it is detected from the input.",
)
@click.option(
    "--as-context",
    is_flag=True,
    help="Reply to Claude Code's stop hook with context, so that it is not shown as an error.",
)
@click.option(
    "--graph",
    type=click.Choice(["always", "auto"]),
    default="always",
    show_default=True,
    help="When to mention documents to extract. `auto` waits until the team has begun a graph.",
)
def hook(event: str, client: str | None, as_context: bool, graph: GraphMode) -> None:
    """Answer one agent or git hook. `integrate` registers these."""
    from growmos.agents.hooks import DEADLINE_SECONDS, run_hook

    outcome = run_hook(given_root(), event, client, DEADLINE_SECONDS, graph=graph, as_context=as_context)
    if outcome.reply:  # Its text is masked already, and Copilot's holds the person's prompt, which must not change.
        write_out(printable(outcome.reply) + "\n")
    if outcome.is_late:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)  # An orderly exit would wait for the work that ran out of time.
