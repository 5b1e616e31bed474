"""Agent and git hooks. They change no tracked file, and whatever goes wrong, the agent or the commit carries on."""

import json
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from blake3 import blake3

from growmos.agents import dialects
from growmos.agents.dialects import Call
from growmos.base import git
from growmos.base.background import start_detached
from growmos.base.paths import repository_path
from growmos.base.store import Store, find_root, holds_unimported_store
from growmos.base.text import counted, listed
from growmos.delivery.invitation import INVITATION, invites_a_record
from growmos.events.files import EVENTS_PATH, uncommitted_events

if TYPE_CHECKING:
    from growmos.health.reports import Brief

DEADLINE_SECONDS = 4.0
GIT_EVENTS = ("pre-commit", "post-commit", "post-merge", "post-checkout")
_ECHO_SECONDS = 5
_HELD = "growmos held this edit once, so that you see these first. If the edit still fits, make it again."
_WARMING_SECONDS = 300


class Session(msgspec.Struct):
    """What one conversation has been told."""

    # Pending blocks that were there before it began, or that it was asked about once.
    excused: set[str] | None = None
    # The edges and records that it has seen.
    shown: set[str] = set()
    # The files whose lessons were looked up, so that no edit to them is held.
    met: set[str] = set()
    # For each event, the client whose hook last answered it, and when.
    answered: dict[str, tuple[str, float]] = {}


def _brief(store: Store) -> "Brief":
    from growmos.delivery.context import context

    return context(store)


def _pending_blocks(store: Store) -> dict[str, list[str]]:
    from growmos.health.backlog import backlog

    return {ref: [f"{ref}:{block}" for block in blocks] for ref, blocks in backlog(store).items()}


def _note_backlog(store: Store, session: Session) -> None:
    if session.excused is None:
        session.excused = {block for blocks in _pending_blocks(store).values() for block in blocks}


def _compact(store: Store, call: Call, session: Session) -> str:
    session.shown.clear()
    session.met.clear()
    return ""


def _session_start(store: Store, call: Call, session: Session) -> str:
    _compact(store, call, session)  # Some clients tell of a compaction in this way.
    if not call.session:
        session.excused = None
    _note_backlog(store, session)
    return _brief(store).text


def _prompt(store: Store, call: Call, session: Session) -> str:
    from growmos.delivery.recall import recall

    _note_backlog(store, session)
    if not call.hears_prompt_hook:  # What it would drop must not count as shown.
        return ""
    text = recall(store, call.prompt, session.shown)
    return f"{text}\n{INVITATION}".strip() if invites_a_record(call.prompt) else text


def _read(store: Store, call: Call, session: Session) -> str:
    if not call.files:
        return ""
    from growmos.delivery.file_lessons import file_lessons

    session.met.update(paths := [repository_path(store.root, file) for file in call.files])
    return file_lessons(store, paths, session.shown)


def _edit(store: Store, call: Call, session: Session) -> str:
    """Whatever else a client takes from a hook reaches the agent only after the edit."""
    unmet = [file for file in call.files if repository_path(store.root, file) not in session.met]
    text = _read(store, call._replace(files=unmet), session) if call.session and call.may_edit else ""
    return text and f"{text}\n{_HELD}"


def _stop(store: Store, call: Call, session: Session) -> str:
    if call.must_stop or os.environ.get("GROWMOS_STOP_HOOK") == "0" or not store.config().stop_hook:
        return ""
    pending = _pending_blocks(store)
    if session.excused is None:
        # Nobody saw the session begin, so whatever is as it was committed counts as backlog.
        touched = {*(git.paths(store.root, "ls-files", "-z", "--others", "--modified", "--exclude-standard") or ())}
        session.excused = {block for ref, blocks in pending.items() if ref not in touched for block in blocks}
    fresh = [ref for ref, blocks in pending.items() if not session.excused.issuperset(blocks)]
    session.excused.update(block for ref in fresh for block in pending[ref])
    reason = (
        f"You changed {listed(fresh)}, and the knowledge graph has not read that yet. For each, run "
        "`growmos extract FILE` and answer the packet. If that is not wanted now, just stop: this is asked once."
    )
    return reason if fresh else ""


AGENT_EVENTS: dict[str, Callable[[Store, Call, Session], str]] = {
    "session-start": _session_start,
    "prompt": _prompt,
    "read": _read,
    "edit": _edit,
    "pre-edit": _read,
    "compact": _compact,
    "stop": _stop,
}


def _git_report(store: Store, event: str) -> str:
    if event == "pre-commit":
        left_out = git.paths(store.root, "ls-files", "-z", "--others", "--exclude-standard", "--", EVENTS_PATH)
        events = uncommitted_events(store, left_out or [])
        notes = [f"{counted(events, 'event')} will be left out of this commit: growmos sync"] if events else []
    else:
        pending = _pending_blocks(store)
        notes = [f"{counted(len(pending), 'document')} to extract: growmos next"] if pending else []
    return "\n".join(f"growmos: {note}" for note in notes)


@contextmanager
def _alone(store: Store, name: str) -> Iterator[None]:
    """Clients run hooks side by side. SQLite's lock works on every system, and ends with the process."""
    with ExitStack() as stack:
        with suppress(OSError, sqlite3.Error):
            lock = store.make_cache() / f"{name}.lock"
            lock.parent.mkdir(exist_ok=True)
            if not lock.is_symlink() and not lock.parent.is_symlink():
                db = stack.enter_context(closing(sqlite3.connect(lock, timeout=DEADLINE_SECONDS)))
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield


def _say(store: Store, event: str, call: Call, registered: str) -> str:
    name = f"sessions/{blake3(ascii((call.session, call.agent)).encode()).hexdigest(8)}"
    with _alone(store, name):
        session = store.recall(f"{name}.json", Session) or Session()
        # Some clients run Claude Code's hooks as well as their own. The other events say a thing once anyway.
        by, when = session.answered.get(event, (registered, 0))
        if call.session and by != registered and time.time() - when < _ECHO_SECONDS:
            return ""
        text = AGENT_EVENTS[event](store, call, session)
        if text and event in ("session-start", "prompt"):
            session.answered[event] = (registered, time.time())
        # Where it cannot be remembered, the agent would be held up for ever.
        return text if store.keep(f"{name}.json", session) or event not in ("edit", "stop") else ""


def _answer(start: Path | None, event: str, client: str | None, as_context: bool, found: list[Store]) -> str:
    said = None
    if event in AGENT_EVENTS and not sys.stdin.isatty():
        with suppress(ValueError):
            said = json.loads(sys.stdin.buffer.read())
    call = dialects.read_call(client, said if isinstance(said, dict) else {})
    root = find_root((start or Path(call.folder if os.path.isdir(call.folder) else ".")).resolve())
    if root is None:
        return ""
    if holds_unimported_store(root):
        advice = "This repository has a growmos 0.1 store: run `growmos import growmos`."
        return dialects.inject(call, event, advice) if event == "session-start" else ""
    store = Store(root)
    found.append(store)
    if event in GIT_EVENTS:
        return _git_report(store, event)
    text = _say(store, event, call, client or call.client)
    if event == "stop":
        return text and dialects.keep_going(call, text, as_context=as_context)
    return text and (dialects.hold_back(call, text) if event == "edit" else dialects.inject(call, event, text))


def _warm_in_background(store: Store) -> None:
    """A cache that takes longer to build than a hook may run would otherwise never be built."""
    if time.time() - (store.recall("warming.json", float) or 0) > _WARMING_SECONDS:
        store.keep("warming.json", time.time())
        start_detached("growmos.agents.hooks", str(store.root))


def run_hook(
    start: Path | None,
    event: str,
    client: str | None = None,
    deadline: float = DEADLINE_SECONDS,
    *,
    as_context: bool = False,
) -> str | None:
    """The hook's reply. None means that it ran out of time, and that its thread is still at work."""
    replies: list[str] = []
    stores: list[Store] = []

    def work() -> None:
        try:
            replies.append(_answer(start, event, client, as_context, stores))
        except Exception as error:
            print(f"growmos: the {event} hook was skipped: {error}", file=sys.stderr)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(deadline)
    if not worker.is_alive():
        return "".join(replies)
    with suppress(Exception):
        _warm_in_background(stores[0])
    return None


if __name__ == "__main__":  # The process that `_warm_in_background` starts.
    for warm in (_session_start, _prompt):
        warm(Store(Path(sys.argv[1])), dialects.read_call(None, {}), Session())
