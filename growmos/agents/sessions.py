"""What the hooks remember of one agent, from call to call."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import msgspec
from blake3 import blake3

from growmos.agents.calls import Call, forked_from
from growmos.base.store import Store
from growmos.delivery.told import Told

# Longer than a hook may run, so that one which waits in vain says that it ran out of time.
_LOCK_SECONDS = 10


class Session(msgspec.Struct):
    """One agent's conversation. A subagent has its own."""

    told: Told = msgspec.field(default_factory=Told)
    # Whether it has been through the start of a session.
    has_started: bool = False
    # Text that counts as shown, and waits for a hook at which the client passes it on.
    waiting: str = ""
    # Why it was last kept from stopping. Some clients send that back as a prompt.
    stop_reason: str = ""
    # For each event, the client whose hook last answered it, and when.
    answered: dict[str, tuple[str, float]] = {}


def _name(call: Call) -> str:
    """Return the session's file name in the cache, without a suffix."""
    agent = "" if call.agent == call.session else call.agent
    return f"sessions/{blake3(ascii((call.session, agent)).encode()).hexdigest(8)}"


def _new(store: Store, call: Call) -> Session:
    """Start a session. A subagent is owed the lessons, unless it inherited a conversation that holds them."""
    if not call.agent:
        return Session()
    parent = forked_from(call)
    if parent:
        inherited = store.recall(f"{_name(call._replace(agent=parent))}.json", Session)
        if inherited:
            return Session(inherited.told)
    return Session(Told(is_owed_lessons=True))


@contextmanager
def opened(store: Store, call: Call) -> Iterator[Session]:
    """The caller's session, locked, since clients run hooks side by side."""
    with ExitStack() as stack:
        # SQLite's lock works on every system, and ends with the process.
        with suppress(OSError, sqlite3.Error):
            lock = store.make_cache() / f"{_name(call)}.lock"
            lock.parent.mkdir(exist_ok=True)
            if not lock.is_symlink() and not lock.parent.is_symlink():
                db = stack.enter_context(closing(sqlite3.connect(lock, timeout=_LOCK_SECONDS)))
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        known = store.recall(f"{_name(call)}.json", Session)
        yield known or _new(store, call)


def save(store: Store, call: Call, session: Session) -> bool:
    """Keep the session, and say whether that was possible."""
    return store.keep(f"{_name(call)}.json", session)
