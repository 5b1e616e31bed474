"""Commands for typed lessons."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from growmos.base.parameters import PRIME_BUDGET
from growmos.cli.common import FILE, POSITIVE, amount, command

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

_TEXT_FIELDS = {
    "--type": "convention (the default), pattern, failure, decision, reference, guide, pitfall, learning, or your own.",
    "--content": "Of a convention, pitfall or learning.",
    "--name": "Of a pattern, reference or guide.",
    "--description": "Of those, or of a failure.",
    "--resolution": "What fixed a failure.",
    "--title": "Of a decision.",
    "--rationale": "Why it was decided.",
    "--contradiction": 'What pulled against what, as "speed vs safety".',
    "--separation": "How that was settled: in time, space, condition or level.",
    "--principle": "The principle behind the decision.",
    "--tier": "foundational, tactical (the default) or observational.",
    "--status": "active, draft or deprecated.",
    "--confidence": "From 0 to 1, in place of the origin's.",
}
_LIST_FIELDS = {
    "--files": "The files or globs that it concerns, or PATH::SYMBOL to anchor it. The changed files by default.",
    "--directories": "The folders that it concerns.",
    "--tags": "Words to find it by.",
    "--about": "The entities that it is about.",
    "--relates-to": "Related records.",
    "--supersedes": "The records that it replaces.",
}
_TRIGGER_FIELDS = {
    "--when": ("REGEX", "Show the lesson to an agent that writes a line which matches."),
    "--forbid": ("REGEX", "Deny an edit, and fail a review, that adds a line which matches."),
    "--forbid-command": ("REGEX", "Deny a shell command that matches."),
    "--scope": ("GLOB", "The files in which --when and --forbid apply. Every source file by default."),
}


def _field_options(function: Callable[..., Result]) -> Callable[..., Result]:
    options = [click.option(flag, help=text) for flag, text in _TEXT_FIELDS.items()]
    options += [click.option(flag, multiple=True, metavar="A,B", help=text) for flag, text in _LIST_FIELDS.items()]
    for flag, (metavar, text) in _TRIGGER_FIELDS.items():
        options.append(click.option(flag, multiple=True, metavar=metavar, help=text))
    options += [
        click.option("--commit", metavar="REF", help="Evidence. HEAD by default."),
        click.option("--issue", metavar="ID", help="Evidence: an issue or ticket."),
        click.option("--field", multiple=True, metavar="KEY=VALUE", help="A field of your own type."),
        click.option("--allow-new-concept", is_flag=True, help="Let --about name an entity that is not known yet."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _fields(field: tuple[str, ...], commit: str | None, issue: str | None, **options: Any) -> dict[str, Any]:
    if not all("=" in pair for pair in field):
        raise click.UsageError("--field takes KEY=VALUE.")
    given = {key: value for key, value in options.items() if value not in (None, ())}
    for key, value in given.items():
        if isinstance(value, tuple):  # A pattern may hold commas, so triggers stay lists.
            is_trigger = f"--{key.replace('_', '-')}" in _TRIGGER_FIELDS
            given[key] = list(value) if is_trigger else ",".join(value)
    if evidence := {key: value for key, value in (("commit", commit), ("issue", issue)) if value}:
        given["evidence"] = evidence
    return given | dict(pair.split("=", 1) for pair in field)


def _split(values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


@command("writes")
@click.argument("domain")
@click.argument("text", required=False)
@_field_options
@click.option("--correction", is_flag=True, help="The user corrected you. The wording picks the type.")
@click.option("--batch", type=FILE, help="A JSON list of records, JSON Lines, or a file of research findings.")
@click.option("--no-git", is_flag=True, help="Take no commit or files from git.")
@click.option("--force", is_flag=True, help="Add it even if one with its key exists.")
@click.option("--dry-run", is_flag=True, help="Check it, and write nothing.")
def record(
    store: Store,
    correction: bool,
    batch: str | None,
    no_git: bool,
    force: bool,
    dry_run: bool,
    allow_new_concept: bool,
    **options: Any,
) -> Result:
    """Record a lesson: a convention, pitfall, decision and so on."""
    from growmos.lessons import recording

    shared = _fields(**options, origin="correction" if correction else None)
    items = [shared | item for item in recording.read_batch(batch)] if batch else [shared]
    return recording.record(
        store, items, dry_run=dry_run, force=force, allow_new_concept=allow_new_concept, from_git=not no_git
    )


@command("reads")
@click.argument("domains", metavar="[DOMAIN]...", nargs=-1)
@click.option("--files", multiple=True, type=FILE, metavar="A,B", help="For these files. The changed ones by default.")
@amount(PRIME_BUDGET, unset=True)
@click.option("--manifest", is_flag=True, help="Only an index of the domains.")
@click.option("--full", is_flag=True, help="Records, however many there are and whatever has changed.")
def prime(
    store: Store, domains: tuple[str, ...], files: tuple[str, ...], budget: int | None, manifest: bool, full: bool
) -> Result:
    """Print the records for the work in hand, best first."""
    from growmos.lessons.priming import prime

    # `--files a.py b.py`: a domain has no dot or slash.
    paths = [word for word in domains if files and ("/" in word or "." in word)]
    mode = "manifest" if manifest else "full" if full else None
    return prime(
        store, [word for word in domains if word not in paths], files=_split(files) + paths, budget=budget, mode=mode
    )


@command("reads")
@click.option("--since", metavar="REF", help="HEAD~1 by default.")
def learn(store: Store, since: str | None) -> Result:
    """Suggest the domains for lessons from the changed files."""
    from growmos.lessons.priming import learn

    return learn(store, since)


@command("plain")
@click.option("--no-validate", is_flag=True, help="Stage it whatever the records say.")
def sync(store: Store, no_validate: bool) -> Result:
    """Check the records against today's settings, and stage .growmos/."""
    from growmos.lessons.upkeep import sync

    return sync(store, validate=not no_validate)


@click.group()
def domain() -> None:
    """The areas that records belong to."""


@command("plain", "add", domain)
@click.argument("name")
@click.option("--allowed-types", multiple=True, metavar="A,B", help="The only types that it takes.")
@click.option("--required-fields", multiple=True, metavar="A,B", help="Fields that its records must have.")
def add_domain(store: Store, name: str, allowed_types: tuple[str, ...], required_fields: tuple[str, ...]) -> Result:
    """Add a domain, or set its rules. `record` needs neither."""
    from growmos.lessons.editing import add_domain

    return add_domain(store, name, _split(allowed_types), _split(required_fields))


@command("reads", "list", domain)
def list_domains(store: Store) -> Result:
    """List the domains, with their size, freshness and rules."""
    from growmos.lessons.editing import list_domains

    return list_domains(store)


@click.group()
def records() -> None:
    """Read, change and tidy records."""


_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)
_reason = click.option("--reason", default="", metavar="TEXT", help="Why, for `log` and `why`.")
_FILTERS = ("type", "tier", "tag", "file", "about", "outcome", "contradiction", "separation", "principle")


@command("reads", "list", records)
@click.argument("domain", required=False)
@click.option("--archived", is_flag=True, help="The archived ones.")
@click.option("--limit", type=POSITIVE, help="At most this many.")
def list_records(store: Store, domain: str | None, **options: Any) -> Result:
    """List records, highest rank first. Every filter must match."""
    from growmos.lessons.editing import list_records

    return list_records(store, domain, **options)


list_records.params[1:1] = [click.Option([f"--{name}"]) for name in _FILTERS]


@command("reads", group=records)
@click.argument("domain", required=False)
@click.option("--limit", type=POSITIVE, default=10, show_default=True, help="At most this many.")
def rank(store: Store, domain: str | None, limit: int) -> Result:
    """List the most trusted records, with their rank."""
    from growmos.lessons.editing import list_records

    return list_records(store, domain, limit=limit, ranked=True)


@command("reads", "show", records)
@click.argument("cited", metavar="ID")
def show_record(store: Store, cited: str) -> Result:
    """Show every field of one record."""
    from growmos.retrieval.facts.show import show_record

    return show_record(store, cited)


@command("writes", group=records)
@click.argument("cited", metavar="ID")
@_field_options
@_reason
def edit(store: Store, cited: str, reason: str, allow_new_concept: bool, **options: Any) -> Result:
    """Set some fields. An empty value takes one out."""
    from growmos.lessons.editing import edit

    return edit(store, cited, _fields(**options), reason=reason, allow_new_concept=allow_new_concept)


@command("writes", group=records)
@click.argument("cited", metavar="ID")
@click.argument("domain")
@_reason
def move(store: Store, cited: str, domain: str, reason: str) -> Result:
    """Move a record to another domain. It keeps its id."""
    from growmos.lessons.editing import edit

    return edit(store, cited, {"domain": domain}, reason=reason)


def _status_command(name: str, status: str, text: str) -> None:
    def change(store: Store, ids: tuple[str, ...], reason: str) -> Result:
        from growmos.lessons.editing import set_status

        return set_status(store, ids, status, reason)

    change.__doc__ = text
    command("writes", name, records)(_ids(_reason(change)))


_status_command("archive", "archived", "Put records aside, out of prime, search and query.")
_status_command("restore", "active", "Bring archived records back.")
_status_command("delete", "deleted", "Take records out. Only `undo` brings them back.")


@command("writes", group=records)
@click.argument("cited", metavar="ID")
@click.option("--status", type=click.Choice(["success", "partial", "failure", "used"]), required=True)
@click.option("--notes", metavar="TEXT", help="What happened.")
@click.option("--agent", metavar="WHO", help="Who applied it.")
@click.option("--duration", type=click.FloatRange(0, 1e15), help="How long it took.")
@click.option("--test-results", metavar="TEXT", help="What the tests said.")
def outcome(store: Store, cited: str, status: str, **details: Any) -> Result:
    """Say how following a record went. All but a failure raise its rank."""
    from growmos.lessons.editing import outcome

    return outcome(store, cited, status, **details)


@command("writes", group=records)
@click.option("--dry-run", is_flag=True, help="List them, and write nothing.")
@click.option("--hard", is_flag=True, help="Delete them instead.")
def prune(store: Store, dry_run: bool, hard: bool) -> Result:
    """Archive the records that are stale or superseded, or whose files are gone."""
    from growmos.lessons.upkeep import prune

    return prune(store, dry_run=dry_run, hard=hard)


@command("plain", group=records)
@click.argument("domain", required=False)
def compact(store: Store, domain: str | None) -> Result:
    """Print a packet that merges similar records."""
    from growmos.pipeline.compaction import compact_records

    return compact_records(store, domain)


@command("plain", group=records)
@click.argument("ids", metavar="[ID]...", nargs=-1)
def triggers(store: Store, ids: tuple[str, ...]) -> Result:
    """Print a packet that asks your agent to write triggers for these lessons, or for some that have none."""
    from growmos.pipeline.triggers import trigger_packet

    return trigger_packet(store, ids)


@command("reads", group=records)
@click.option("--strict", is_flag=True, help="Exit 1 when a measure fails.")
def audit(store: Store, strict: bool) -> Result:
    """Measure how well the records are evidenced, and how fresh."""
    from growmos.lessons.upkeep import audit

    return audit(store, strict=strict)
