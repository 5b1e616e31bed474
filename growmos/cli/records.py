"""Commands that record, list and maintain lessons."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import PRIME_BUDGET
from growmos.cli.common import FILE, POSITIVE, amount, command, personal_options, wants_json

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_TEXT_FIELDS = {
    "--type": "convention (the default), pattern, failure, decision, reference, guide, pitfall, learning, or your own.",
    "--content": "The text of a convention, pitfall or learning.",
    "--name": "The name of a pattern, reference or guide.",
    "--description": "The text of a pattern, reference, guide or failure.",
    "--resolution": "What fixed a failure.",
    "--title": "The title of a decision.",
    "--rationale": "The reason for a decision.",
    "--contradiction": 'The trade-off behind a decision, such as "speed vs safety".',
    "--separation": "How the trade-off was settled: by time, space, condition or level.",
    "--principle": "The principle behind the decision.",
    "--tier": "How long it stays fresh: foundational (always), tactical (the default) or observational (briefly).",
    "--status": "active, draft or deprecated. Agents are given only active lessons.",
    "--confidence": "How sure the lesson is, from 0 to 1. By default 0.9, or 0.8 for a correction.",
}
_LIST_FIELDS = {
    "--files": "The files or globs that it concerns, or PATH::SYMBOL to anchor it. The changed files by default.",
    "--directories": "The folders that it concerns.",
    "--tags": "Words to find it by.",
    "--about": "The entities that it is about.",
    "--relates-to": "The ids of related lessons.",
    "--supersedes": "The ids of the lessons that it replaces.",
}
_TRIGGER_FIELDS = {
    "--when": ("REGEX", "Show the lesson to an agent that writes a line which matches."),
    "--forbid": ("REGEX", "Deny an edit, and fail a review, that adds a line which matches."),
    "--forbid-command": ("REGEX", "Deny a shell command that matches."),
    "--scope": ("GLOB", "The files in which --when and --forbid apply. Every source file by default."),
}


def _field_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Add an option for each field of a lesson."""
    options = [click.option(flag, help=text) for flag, text in _TEXT_FIELDS.items()]
    options += [click.option(flag, multiple=True, metavar="A,B", help=text) for flag, text in _LIST_FIELDS.items()]
    for flag, (metavar, text) in _TRIGGER_FIELDS.items():
        options.append(click.option(flag, multiple=True, metavar=metavar, help=text))
    options += [
        click.option("--commit", metavar="REF", help="The commit to cite as evidence. HEAD by default."),
        click.option("--issue", metavar="ID", help="The issue or ticket to cite as evidence."),
        click.option(
            "--field",
            multiple=True,
            metavar="KEY=VALUE",
            help="Set a field of a lesson type that your settings define.",
        ),
        click.option("--allow-new-concept", is_flag=True, help="Let --about name an entity that is not known yet."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _fields(field: tuple[str, ...], commit: str | None, issue: str | None, **options: Any) -> dict[str, Any]:
    """Turn the options that were given into a lesson's fields."""
    if not all("=" in pair for pair in field):
        raise click.UsageError("--field takes KEY=VALUE.")
    given = {key: value for key, value in options.items() if value not in (None, ())}
    for key, value in given.items():
        if isinstance(value, tuple):  # A pattern may hold commas, so triggers stay lists.
            is_trigger = f"--{key.replace('_', '-')}" in _TRIGGER_FIELDS
            given[key] = list(value) if is_trigger else ",".join(value)
    evidence = {}
    if commit:
        evidence["commit"] = commit
    if issue:
        evidence["issue"] = issue
    if evidence:
        given["evidence"] = evidence
    return given | dict(pair.split("=", 1) for pair in field)


def _split_at_commas(values: tuple[str, ...]) -> list[str]:
    items = ",".join(values).split(",")
    return [item.strip() for item in items if item.strip()]


@command("writes")
@click.argument("domain")
@click.argument("text", required=False)
@_field_options
@click.option(
    "--correction", is_flag=True, help="The lesson is a user's correction. Its type is inferred from the wording."
)
@personal_options
@click.option("--batch", type=FILE, help="Record many lessons from a JSON list, JSON Lines or research findings.")
@click.option("--no-git", is_flag=True, help="Do not attach the current commit or the changed files.")
@click.option("--force", is_flag=True, help="Add a new lesson even if it repeats an existing or retired one.")
@click.option("--dry-run", is_flag=True, help="Check it, and write nothing.")
def record(
    store: Store,
    correction: bool,
    personal: bool,
    everywhere: bool,
    batch: str | None,
    no_git: bool,
    force: bool,
    dry_run: bool,
    allow_new_concept: bool,
    **options: Any,
) -> Result:
    """Record a lesson: a convention, pitfall, decision and so on."""
    from growmos.lessons import recording
    from growmos.scopes.personal import chosen_store

    store = chosen_store(store, personal=personal, everywhere=everywhere)
    shared = _fields(**options, origin="correction" if correction else None)
    items = [shared]
    if batch:
        items = [shared | item for item in recording.read_batch(batch)]
    return recording.record(
        store, items, dry_run=dry_run, force=force, allow_new_concept=allow_new_concept, from_git=not no_git
    )


@command("reads", personal=True)
@click.argument("domains", metavar="[DOMAIN]...", nargs=-1)
@click.option(
    "--files",
    multiple=True,
    type=FILE,
    metavar="A,B",
    help="Print the lessons for these files. By default the changed files.",
)
@amount(PRIME_BUDGET, unset=True)
@click.option("--manifest", is_flag=True, help="List the domains instead of the lessons.")
@click.option("--full", is_flag=True, help="Print lessons for all files, and never the list of domains.")
def prime(
    store: Store, domains: tuple[str, ...], files: tuple[str, ...], budget: int | None, manifest: bool, full: bool
) -> Result:
    """Print the lessons for some domains or files, best first."""
    from growmos.lessons.priming import prime

    # `--files a.py b.py`: a domain has no dot or slash.
    paths = [word for word in domains if files and ("/" in word or "." in word)]
    names = [word for word in domains if word not in paths]
    mode = None
    if manifest:
        mode = "manifest"
    elif full:
        mode = "full"
    return prime(store, names, files=_split_at_commas(files) + paths, budget=budget, mode=mode)


@command("reads")
@click.option("--since", metavar="REF", help="Look at files changed since this commit. HEAD~1 by default.")
def learn(store: Store, since: str | None) -> Result:
    """Suggest where to record lessons: list the domains that cover the changed files."""
    from growmos.lessons.priming import learn

    return learn(store, since)


@command("plain")
@click.option("--no-validate", is_flag=True, help="Stage without checking the lessons or the log.")
def sync(store: Store, no_validate: bool) -> Result:
    """Check the lessons against the settings, then run `git add .growmos/`."""
    from growmos.lessons.upkeep import sync

    return sync(store, validate=not no_validate)


@click.group()
def domain() -> None:
    """Add and list domains, the topics that lessons are grouped by."""


@command("plain", "add", domain)
@click.argument("name")
@click.option("--allowed-types", multiple=True, metavar="A,B", help="The only lesson types that the domain accepts.")
@click.option(
    "--required-fields", multiple=True, metavar="A,B", help="Fields that every lesson in the domain must have."
)
def add_domain(store: Store, name: str, allowed_types: tuple[str, ...], required_fields: tuple[str, ...]) -> Result:
    """Add a domain, or set its rules. `record` also creates a domain on first use."""
    from growmos.lessons.editing import add_domain

    return add_domain(store, name, _split_at_commas(allowed_types), _split_at_commas(required_fields))


@command("reads", "list", domain)
def list_domains(store: Store) -> Result:
    """List the domains, with their size, freshness and rules."""
    from growmos.lessons.editing import list_domains

    return list_domains(store)


@click.group()
def records() -> None:
    """List, edit and clean up lessons."""


_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)
_reason = click.option("--reason", default="", metavar="TEXT", help="The reason, which `log` and `why` will show.")
_FILTERS = {
    "--type": "Only lessons of this type.",
    "--tier": "Only lessons of this tier: foundational, tactical or observational.",
    "--tag": "Only lessons with this tag.",
    "--file": "Only lessons about this file.",
    "--about": "Only lessons about this entity.",
    "--outcome": "Only lessons with an outcome of this status: success, partial, failure or used.",
    "--contradiction": "Only decisions whose trade-off has all these words.",
    "--separation": "Only decisions whose trade-off was settled by this: time, space, condition or level.",
    "--principle": "Only decisions whose principle has all these words.",
}


@command("reads", "list", records, personal=True)
@click.argument("domain", required=False)
@click.option("--personal", is_flag=True, help="List your own lessons instead of the team's.")
@click.option("--archived", is_flag=True, help="List archived lessons instead.")
@click.option("--limit", type=POSITIVE, help="List at most this many lessons.")
def list_records(store: Store, domain: str | None, **options: Any) -> Result:
    """List lessons, highest rank first. Every filter must match."""
    from growmos.lessons.editing import list_records

    return list_records(store, domain, **options)


list_records.params[1:1] = [click.Option([flag], help=text) for flag, text in _FILTERS.items()]


@command("reads", group=records)
@click.argument("domain", required=False)
@click.option("--limit", type=POSITIVE, default=10, show_default=True, help="List at most this many lessons.")
def rank(store: Store, domain: str | None, limit: int) -> Result:
    """List the most trusted lessons, with their rank."""
    from growmos.lessons.editing import list_records

    return list_records(store, domain, limit=limit, ranked=True)


@command("reads", "show", records, personal=True)
@click.argument("cited", metavar="ID")
def show_lesson(store: Store, cited: str) -> Result:
    """Show every field of one lesson."""
    from growmos.retrieval.facts.show import show_lesson

    return show_lesson(store, cited)


@command("writes", group=records, personal=True)
@click.argument("cited", metavar="ID")
@_field_options
@_reason
def edit(store: Store, cited: str, reason: str, allow_new_concept: bool, **options: Any) -> Result:
    """Change fields of a lesson. An empty value removes the field."""
    from growmos.lessons.editing import edit

    return edit(store, cited, _fields(**options), reason=reason, allow_new_concept=allow_new_concept)


@command("writes", group=records, personal=True)
@click.argument("cited", metavar="ID")
@click.argument("domain")
@_reason
def move(store: Store, cited: str, domain: str, reason: str) -> Result:
    """Move a lesson to another domain. It keeps its id."""
    from growmos.lessons.editing import edit

    return edit(store, cited, {"domain": domain}, reason=reason)


@command("writes", group=records, personal=True)
@_ids
@_reason
def confirm(store: Store, ids: tuple[str, ...], reason: str) -> Result:
    """Say that lessons still hold, which clears `stale` and `drifted`."""
    from growmos.lessons.editing import confirm

    return confirm(store, ids, reason)


def _status_command(name: str, status: str, text: str) -> None:
    """Add a `records` subcommand that gives lessons this status. `text` is its help."""

    def change(store: Store, ids: tuple[str, ...], reason: str) -> Result:
        from growmos.lessons.editing import set_status

        return set_status(store, ids, status, reason)

    change.__doc__ = text
    command("writes", name, records, personal=True)(_ids(_reason(change)))


@command("writes", group=records)
@_ids
@click.option("--force", is_flag=True, help="Share it even if it repeats a lesson that the team retired.")
def share(store: Store, ids: tuple[str, ...], force: bool) -> Result:
    """Move personal lessons to the team's store."""
    from growmos.lessons.sharing import share

    return share(store, ids, force=force)


@command("writes", group=records)
@_ids
@click.option("--personal", is_flag=True, help="Keep it for yourself instead.")
@click.option("--force", is_flag=True, help="Accept it even if it repeats a lesson that the team retired.")
def accept(store: Store, ids: tuple[str, ...], personal: bool, force: bool) -> Result:
    """Accept what `mine` proposed, which gives it to the team."""
    from growmos.lessons.proposals import accept

    return accept(store, ids, personal=personal, force=force)


@command("plain", group=records)
@_ids
@_reason
def reject(store: Store, ids: tuple[str, ...], reason: str) -> Result:
    """Reject what `mine` proposed, so that it is not proposed again."""
    from growmos.lessons.proposals import reject

    return reject(store, ids, reason)


@command("writes", group=records)
def decide(store: Store) -> Result | None:
    """Go through the proposals with one key each. Outside a terminal, list them."""
    from growmos.cli.mining import go_through
    from growmos.lessons.proposals import Proposals, waiting_proposals

    waiting = waiting_proposals(store)
    if not waiting or wants_json() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Proposals(waiting)
    go_through(store, waiting)
    return None


_status_command("archive", "archived", "Retire lessons: agents and reviews no longer get them. `restore` undoes it.")
_status_command("restore", "active", "Restore archived lessons.")
_status_command("delete", "deleted", "Delete lessons. Only `undo` brings them back.")


@command("writes", group=records, personal=True)
@click.argument("cited", metavar="ID")
@click.option(
    "--status", type=click.Choice(["success", "partial", "failure", "used"]), required=True, help="How it went."
)
@click.option("--notes", metavar="TEXT", help="What happened.")
@click.option("--agent", metavar="WHO", help="Who applied it.")
@click.option("--duration", type=click.FloatRange(0, 1e15), help="How long it took.")
@click.option("--test-results", metavar="TEXT", help="What the tests said.")
def outcome(store: Store, cited: str, status: str, **details: Any) -> Result:
    """Record how following a lesson went. Any status but `failure` raises its rank."""
    from growmos.lessons.editing import outcome

    return outcome(store, cited, status, **details)


@command("writes", group=records)
@click.option("--dry-run", is_flag=True, help="List what would be pruned, and write nothing.")
@click.option("--hard", is_flag=True, help="Delete the lessons instead of archiving them.")
def prune(store: Store, dry_run: bool, hard: bool) -> Result:
    """Archive the lessons that are stale or superseded, or whose files are gone."""
    from growmos.lessons.upkeep import prune

    return prune(store, dry_run=dry_run, hard=hard)


@command("plain", group=records)
@click.argument("domain", required=False)
def compact(store: Store, domain: str | None) -> Result:
    """Print a packet that asks your agent to merge similar lessons."""
    from growmos.pipeline.compaction import compact_lessons

    return compact_lessons(store, domain)


@command("plain", group=records)
@click.argument("ids", metavar="[ID]...", nargs=-1)
def triggers(store: Store, ids: tuple[str, ...]) -> Result:
    """Print a task for your agent: to write the patterns that bring lessons up.

    It covers the lessons named, or else eight that have no patterns yet. The task says how to submit the answer.
    """
    from growmos.pipeline.triggers import trigger_packet

    return trigger_packet(store, ids)


@command("reads", group=records)
@click.option("--strict", is_flag=True, help="Exit 1 when a measure fails.")
def audit(store: Store, strict: bool) -> Result:
    """Measure how many lessons cite evidence, give a reason and are fresh."""
    from growmos.lessons.upkeep import audit

    return audit(store, strict=strict)
