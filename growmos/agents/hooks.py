"""Runs one agent or git hook. It changes no tracked file, and whatever goes wrong, the agent or the commit carries on.

The `command` hook runs before every shell command, so what it does not need is imported late.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from growmos.agents import dialects
from growmos.agents.calls import Call, read_call
from growmos.base.secrets import masked
from growmos.base.store import Store, find_root, holds_unimported_store, open_repository
from growmos.graph.graph_use import GraphMode
from growmos.scopes.personal import repository_with_personal_memory

if TYPE_CHECKING:
    from growmos.base.diffs import Edit

DEADLINE_SECONDS = 4.0
GIT_EVENTS = ("pre-commit", "post-commit", "post-merge", "post-checkout")
_WARMING_SECONDS = 300
_NOT_CHECKED = (
    "so lessons may be missing here. `growmos ask PATH` gives a file's, and `growmos review` checks a change."
)


class Outcome(NamedTuple):
    """What a hook prints."""

    reply: str
    # The hook ran out of time, and its thread is still at work.
    is_late: bool = False


class _Hook:
    """One run. It keeps what it has found out so far, for the reply that is due if time runs out."""

    def __init__(self, start: Path | None, event: str, client: str | None, graph: GraphMode, as_context: bool) -> None:
        self.start = start
        self.event = event
        self.client = client
        self.graph = graph
        self.as_context = as_context
        self.call = read_call(client, b"")
        self.store: Store | None = None
        self.reply = ""

    def run(self) -> None:
        try:
            self.reply = self._answer()
        except Exception as error:
            print(f"growmos: the {self.event} hook was skipped: {masked(str(error))}", file=sys.stderr)

    def _answer(self) -> str:
        if self.event not in GIT_EVENTS and not sys.stdin.isatty():
            self.call = read_call(self.client, sys.stdin.buffer.read())
        call = self.call
        event = self.event
        start = (self.start or Path(call.folder if os.path.isdir(call.folder) else ".")).resolve()
        root = find_root(start)
        if root and holds_unimported_store(root):
            advice = "This repository has a growmos 0.1 store: run `growmos import growmos`."
            if event == "session-start":
                return dialects.inject(call, event, advice)
            return ""
        store = Store(root) if root else repository_with_personal_memory(start)
        self.store = store
        if store is None or (event in GIT_EVENTS and not root):
            return ""
        if not root:
            self.graph = "auto"  # Nothing can be extracted without a store.

        if event in GIT_EVENTS:
            from growmos.delivery.moments import git_report

            return masked(git_report(store, event, graph=self.graph))
        if event == "command" and call.command:
            from growmos.delivery.moments import command

            reason = command(store, call.command)
            if reason:
                return dialects.deny(call, masked(reason))
        edits = _edits(store.root, call, event)
        if event in dialects.BEFORE_A_TOOL and not edits:
            return ""
        from growmos.agents.replies import reply

        return reply(store, call, event, edits, graph=self.graph, as_context=self.as_context)


def _edits(root: Path, call: Call, event: str) -> list[Edit]:
    """What the tool is about to change in the repository."""
    if event in ("edit", "pre-edit") and call.may_edit:
        from growmos.agents.tool_files import edits_of_tool

        return edits_of_tool(root, call)
    if event == "command" and ("<<" in call.command or "*** Begin Patch" in call.command):
        from growmos.agents.tool_files import edits_of_command

        return edits_of_command(root, call)
    return []


def _warm_in_background(store: Store, graph: GraphMode) -> None:
    """Build the caches in another process. One that takes longer than a hook may run would never be built."""
    from growmos.base.background import start_detached

    if time.time() - (store.recall("warming.json", float) or 0) > _WARMING_SECONDS:
        store.keep("warming.json", time.time())
        start_detached("growmos.agents.hooks", str(store.root), graph)


def _warm(store: Store, graph: GraphMode) -> None:
    """Run the hooks' usual work once, which fills the caches."""
    from growmos.delivery import moments
    from growmos.delivery.told import Told

    moments.start(store, Told(), graph=graph)
    moments.prompt(store, Told(), "")
    moments.command(store, "true")


def run_hook(
    start: Path | None,
    event: str,
    client: str | None = None,
    deadline: float = DEADLINE_SECONDS,
    *,
    graph: GraphMode = "always",
    as_context: bool = False,
) -> Outcome:
    """Read the hook's input, and work out its reply within the deadline."""
    hook = _Hook(start, event, client, graph, as_context)
    worker = threading.Thread(target=hook.run, daemon=True)
    worker.start()
    worker.join(deadline)
    if not worker.is_alive():
        return Outcome(hook.reply or dialects.silence(hook.call, event))

    notice = f"growmos: the {event} hook ran out of time"
    print(notice, file=sys.stderr)
    if hook.store:
        with suppress(Exception):
            _warm_in_background(hook.store, graph)
    if hook.reply or event in GIT_EVENTS:  # It may have finished meanwhile, and its lessons then count as shown.
        return Outcome(hook.reply, is_late=True)
    return Outcome(dialects.warn(hook.call, event, f"{notice}, {_NOT_CHECKED}"), is_late=True)


if __name__ == "__main__":  # The process that `_warm_in_background` starts.
    _warm(open_repository(Path(sys.argv[1])), "auto" if sys.argv[2] == "auto" else "always")
