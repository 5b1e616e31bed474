"""The command that gathers what people have said, and the terminal in which a person decides on it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from growmos.base.errors import GrowmosError
from growmos.base.parameters import MINE_LIMIT
from growmos.base.text import counted
from growmos.cli.common import amount, command, show

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store
    from growmos.lessons.reading import Record

_KEYS = "[a]ccept  [e]dit  keep as [p]ersonal  [r]eject  [s]kip  [q]uit"


@command("any repository")
@click.argument("source", type=click.Choice(["reviews", "conversations", "rules", "commits"]), required=False)
@click.argument("path", type=click.Path(allow_dash=True, readable=False, path_type=Path), required=False)
@click.option("--list", "only_list", is_flag=True, help="Print the shortlist, and make no packet.")
@amount(MINE_LIMIT)
@click.option("--outsiders", is_flag=True, help="Also read the review comments of people outside the team.")
def mine(store: Store, source: str | None, path: Path | None, only_list: bool, limit: int, outsiders: bool) -> Result:
    """Gather lessons from what people have said.

    It shortlists remarks from one source, and prints a packet: a task in which your agent turns them into proposed
    lessons. `rules` are files such as AGENTS.md. PATH is a file or folder to read in place of the usual one. With no
    source, it prints the next packet that waits.
    """
    from growmos.mining import operation

    if source is None:
        if only_list:
            raise click.UsageError("--list needs a source, as in `growmos mine reviews --list`.")
        return operation.next_mining_packet(store)
    if only_list:
        return operation.candidates(store, source, path, limit=limit, outsiders=outsiders)
    return operation.mine(store, source, path, limit=limit, outsiders=outsiders)


def _edit(store: Store, proposal: Record) -> Record:
    """Open the rule and its triggers in the user's editor, and return the proposal as it then is."""
    import yaml

    from growmos.base import inputs
    from growmos.events.kinds import TRIGGER_FIELDS
    from growmos.lessons import editing, sharing

    before = {name: proposal.fields.get(name, "") for name in ("content", "domain")}
    before |= {name: getattr(proposal, name) for name in TRIGGER_FIELDS}
    text = click.edit(yaml.safe_dump(before, sort_keys=False, allow_unicode=True), extension=".yaml")
    if text is None:
        return proposal
    after = inputs.shaped(inputs.parse_yaml(text, "the proposal"), dict[str, object], "the proposal")
    changes = {
        name: after.get(name) or "" for name in before | after if (after.get(name) or "") != (before.get(name) or "")
    }
    if changes:
        holder = sharing.find_personal(store, proposal.id)[1].store
        show(editing.edit(holder, proposal.id, changes).render())
    return sharing.find_personal(store, proposal.id)[0]


def _decide_on(store: Store, proposal: Record, position: str) -> bool:
    """Ask until the proposal is settled or skipped. False if the person wants to stop."""
    from growmos.lessons import proposals

    while True:
        show(f"\n{position} {proposals.card(proposal)}\n{_KEYS}")
        key = click.getchar().lower()
        try:
            if key == "e":
                proposal = _edit(store, proposal)
            elif key in ("a", "p"):
                show(proposals.accept(store, [proposal.id], personal=key == "p").render())
            elif key == "r":
                show(proposals.reject(store, [proposal.id]).render())
        except GrowmosError as error:
            show(f"✗ {error.message} ({error.hint})")
            continue
        if key in ("a", "p", "r", "s", "q", ""):
            return key not in ("q", "")


def go_through(store: Store, waiting: list[Record]) -> None:
    """Take one key for each proposal. Every decision is saved as it is made."""
    from growmos.lessons import proposals

    for number, proposal in enumerate(waiting, 1):
        if not _decide_on(store, proposal, f"{number}/{len(waiting)}"):
            break
    show(f"\n{counted(len(proposals.waiting_proposals(store)), 'proposal')} left.")
