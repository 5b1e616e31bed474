"""Commands that read the source code."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import CODE_RELATIONS, IMPACT_DEPTH, SCOPE_BUDGET
from growmos.base.secrets import masked_value
from growmos.base.text import inert_json
from growmos.cli.common import amount, command, write_out

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@click.group()
def code() -> None:
    """Find the source that a task needs, and who calls it."""


def _with_jsonl(function: Callable[..., Result]) -> Callable[..., Result | None]:
    """Add `--jsonl`: a line for each item of the result's lists, and last a summary with the rest."""

    @click.option("--jsonl", is_flag=True, help="Print JSON Lines.")
    @wraps(function)
    def run(store: Store, jsonl: bool, **arguments: Any) -> Result | None:
        import msgspec

        result = function(store, **arguments)
        if not jsonl:
            return result
        lines = []
        summary = {"type": "summary"}
        for key, value in msgspec.to_builtins(masked_value(result)).items():
            if isinstance(value, list):
                for item in value:
                    fields = item if isinstance(item, dict) else {"text": item}
                    lines.append({"type": key.removesuffix("s")} | fields)
            elif key == "summary":
                summary |= value
            else:
                summary[key] = value
        write_out("".join(inert_json(msgspec.json.encode(line).decode()) + "\n" for line in [*lines, summary]))
        return None

    return run


@command("plain", group=code)
@_with_jsonl
@click.option("--rebuild", is_flag=True, help="Parse every file again.")
def index(store: Store, rebuild: bool) -> Result:
    """Bring the index up to date, and list the files that it cannot read."""
    from growmos.index.symbols import build

    return build(store, rebuild=rebuild)


@command("plain", group=code)
@_with_jsonl
@click.argument("task")
@amount(SCOPE_BUDGET)
def scope(store: Store, task: str, budget: int) -> Result:
    """Show the source code, call flows and knowledge that are relevant to a task.

    Describe the TASK in your own words. Unlike `ask`, this prints whole functions and the calls between them.
    """
    from growmos.retrieval.code.scope import scope

    return scope(store, task, budget)


@command("plain", group=code)
@_with_jsonl
@click.argument("ids", nargs=-1, required=True)
def get(store: Store, ids: tuple[str, ...]) -> Result:
    """Show the source of symbols, given by id, name or FILE:LINE."""
    from growmos.retrieval.code.lookup import get

    return get(store, ids)


@command("plain", group=code)
@_with_jsonl
@click.argument("relation", type=click.Choice(CODE_RELATIONS))
@click.argument("symbol")
def query(store: Store, relation: str, symbol: str) -> Result:
    """Say where a symbol is defined, who calls it, or what it calls."""
    from growmos.retrieval.code.lookup import query

    return query(store, relation, symbol)


@command("plain", group=code)
@_with_jsonl
@click.argument("target")
@amount(IMPACT_DEPTH)
def impact(store: Store, target: str, depth: int) -> Result:
    """List the callers and knowledge that a change to a symbol or file would touch."""
    from growmos.retrieval.code.lookup import impact

    return impact(store, target, depth)
