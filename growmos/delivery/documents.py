"""Asks an agent, once, to extract the documents that it changed."""

from growmos.base import git
from growmos.base.store import Store
from growmos.base.text import listed
from growmos.delivery.told import Told
from growmos.health.backlog import backlog


def _pending_blocks(store: Store) -> dict[str, list[str]]:
    return {ref: [f"{ref}:{block}" for block in blocks] for ref, blocks in backlog(store).items()}


def excuse_backlog(store: Store, told: Told) -> None:
    """Note what awaits extraction already, for which this agent will not be stopped."""
    told.excused = {block for blocks in _pending_blocks(store).values() for block in blocks}


def reminder(store: Store, told: Told) -> str:
    """The request to extract what the agent has changed, or "" if there is nothing new."""
    pending = _pending_blocks(store)
    if told.excused is None:
        # Nobody saw the session begin, so whatever is as it was committed counts as backlog.
        touched = set(git.paths(store.root, "ls-files", "-z", "--others", "--modified", "--exclude-standard") or ())
        told.excused = {block for ref, blocks in pending.items() if ref not in touched for block in blocks}
    changed = [ref for ref, blocks in pending.items() if not told.excused.issuperset(blocks)]
    if not changed:
        return ""
    told.excused.update(block for ref in changed for block in pending[ref])
    return (
        f"You changed {listed(changed)}, and the knowledge graph has not read that yet. For each, run "
        "`growmos extract FILE` and answer the packet. If that is not wanted now, just stop: this is asked once."
    )
