"""Commands that ask the graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import CONTEXT_BUDGET, QUERY_BUDGET, QUERY_TRIPLES, SEARCH_LIMIT, SQL_LIMIT, SQL_TIMEOUT
from growmos.base.secrets import masked_value
from growmos.cli.common import POSITIVE, amount, as_json, command, repo_option, show, wants_json, write_data

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store


@command("reads")
@click.argument("question")
@click.option("--seed", "seeds", multiple=True, metavar="ENTITY", help="Start from this entity.")
@click.option(
    "--hops", type=POSITIVE, help="The most edges in a path. By default 4, or 1 if one edge answers the question."
)
@amount(QUERY_TRIPLES)
@amount(QUERY_BUDGET, unset=True)
@click.option("--triples-only", is_flag=True, help="Print only the edges.")
@click.option("--auto", is_flag=True, help="Have a model's API answer from these facts, and check its citations.")
@repo_option("Join the graph of")
def query(store: Store, question: str, auto: bool, **options: Any) -> Result:
    """Answer a question with cited facts, best first."""
    if auto:
        from growmos.pipeline.headless.answering import auto_answer

        return auto_answer(store, question, **options)
    from growmos.across.querying import query

    return query(store, question, **options)


@command("reads")
@click.argument("text")
@amount(SEARCH_LIMIT)
def search(store: Store, text: str, limit: int) -> Result:
    """Find entities, lessons and notes by word."""
    from growmos.retrieval.search import search

    return search(store, text, limit=limit)


@command("reads", "show", personal=True)
@click.argument("name")
@click.option("--limit", type=POSITIVE, help="At most this many edges: 50, or all with --json.")
@click.option("--depth", type=POSITIVE, help="List what is related within this many steps.")
def show_one(store: Store, name: str, limit: int | None, depth: int | None) -> Result:
    """Show an entity, by name or id, or an edge or lesson, by id."""
    from growmos.retrieval.facts import show as cards

    if not limit and not wants_json():
        limit = cards.SHOWN_EDGES
    return cards.show(store, name, limit, depth or 0)


@command("reads")
@click.argument("text", metavar="[TEXT|-]", required=False)
@click.option("--file", metavar="FILE", help="Read the claims from this file.")
@click.option("--strict", is_flag=True, help="Exit 1 unless everything is supported.")
def check(store: Store, text: str | None, file: str | None, strict: bool) -> Result:
    """Check claims such as "(A) --[calls]--> (B)" against the graph. Free text becomes a packet."""
    from growmos.base import inputs, limits
    from growmos.retrieval.facts.check import check

    if file or text in (None, "-"):
        text = inputs.read_text(file or "-", limits.DOCUMENT_BYTES)
    return check(store, text or "", strict=strict)


@command("reads", personal=True)
@click.option("--brief", is_flag=True, help="Use half the default budget.")
@amount(CONTEXT_BUDGET, unset=True)
def context(store: Store, brief: bool, budget: int | None) -> Result:
    """Print the brief: what an agent should know before it starts work."""
    from growmos.delivery.context import context

    default = CONTEXT_BUDGET.default // 2 if brief else CONTEXT_BUDGET.default
    return context(store, budget or default)


@command("reads")
@click.argument("text", metavar="QUERY", required=False)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "csv", "json", "markdown"]),
    default="table",
    help="The output format.",
)
@amount(SQL_LIMIT)
@amount(SQL_TIMEOUT)
@click.option("--path", is_flag=True, help="Print the snapshot's path, to open read-only in your own tools.")
@click.option("--attach", multiple=True, metavar="NAME=PATH", help="Read another repository's tables as NAME.TABLE.")
@repo_option("Join the graph of")
def sql(
    store: Store,
    text: str | None,
    format_: str,
    limit: int,
    timeout: float,
    path: bool,
    attach: tuple[str, ...],
    repos: tuple[str, ...],
) -> Result | None:
    """Run a read-only DuckDB query over the graph's tables. `-` reads it from stdin."""
    from growmos.across.sql import sql
    from growmos.base import inputs, limits
    from growmos.retrieval.sql import snapshot_path

    if path and repos:
        from growmos.across.joining import joined_graph

        store = joined_graph(store, repos).store
    if path:
        return snapshot_path(store)
    if text is None:
        raise click.UsageError("Give a QUERY, or --path.")
    if text == "-":
        text = inputs.read_text("-", limits.TEXT_CHARS)
    table = masked_value(sql(store, text, limit=limit, seconds=timeout, attach=attach, repos=repos))
    if format_ == "table" or wants_json():
        return table
    if format_ == "markdown":
        show(table.markdown())
    elif format_ == "json":
        write_data(as_json(table.payload()))
    else:
        write_data(table.csv())
    return None
