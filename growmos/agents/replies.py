"""Asks `delivery` what to say at each hook, and passes that to the agent in the way that its client allows."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from growmos.agents import dialects, sessions
from growmos.agents.calls import Call
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.delivery import moments
from growmos.graph.graph_use import GraphMode

if TYPE_CHECKING:
    from growmos.base.diffs import Edit

_ECHO_SECONDS = 5
_HELD = "growmos held this edit once, so that you see these first. If the edit still fits, make it again."


class Exchange:
    """One call of a hook, with the session of the agent that caused it. Each event's method returns the reply."""

    def __init__(self, store: Store, call: Call, event: str, session: sessions.Session) -> None:
        self.store = store
        self.call = call
        self.event = event
        self.session = session
        self.told = session.told
        # Whether the reply holds the agent up, and would do so for ever if the session could not be saved.
        self.is_said_once = False

    def _add(self, *texts: str) -> None:
        """Mask the texts, and put them in line to be shown."""
        self.session.waiting = "\n".join(filter(None, [self.session.waiting, *map(masked, texts)]))

    def _take(self, last_line: str = "") -> str:
        """As many waiting lines as the client passes on whole. The others wait for the next hook."""
        lines = self.session.waiting.split("\n")
        count = len(lines)
        while count > 1 and not dialects.fits(self.call, "\n".join([*lines[:count], last_line])):
            count -= 1
        self.session.waiting = "\n".join(lines[count:])
        return "\n".join([*lines[:count], last_line]).strip()

    def _hears(self) -> bool:
        return dialects.hears(self.call, self.event)

    def _inject(self) -> str:
        if not self._hears() or not self.session.waiting:
            return ""
        return dialects.inject(self.call, self.event, self._take())

    def start(self, graph: GraphMode) -> str:
        """Give the brief, unless a resumed conversation still holds it."""
        if dialects.resumes_with_brief(self.call) and self.session.has_started:
            return self.catch_up()
        if not self.call.session:
            self.told.excused = self.told.turn = None  # All callers with no name share one session.
        self.compact()
        self.session.has_started = True
        sessions.save(self.store, self.call, self.session)  # If time runs out, a later hook gives the lessons.
        brief = moments.start(self.store, self.told, graph=graph, client=self.call.client)
        if self._hears():
            self._add(brief)
        else:
            moments.compacted(self.told)
        return self._inject()

    def compact(self) -> str:
        """Forget what was shown, since the agent has lost it."""
        moments.compacted(self.told)
        self.session.waiting = ""
        return ""

    def catch_up(self) -> str:
        """Give what is waiting or owed, and nothing new."""
        if self._hears():
            self._add(moments.owed_lessons(self.store, self.told))
        return self._inject()

    def prompt(self) -> str:
        """Begin a turn, and give the lessons that bear on the person's prompt."""
        own_reason = self.session.stop_reason
        self.session.stop_reason = ""
        if self.call.is_notice or (own_reason and own_reason in self.call.prompt):
            return ""
        moments.begin_turn(self.store, self.told)
        if self._hears():
            self._add(moments.owed_lessons(self.store, self.told))
            self._add(moments.prompt(self.store, self.told, self.call.prompt))
        return self._inject()

    def read(self, paths: Sequence[str]) -> str:
        """Give the lessons for the files that were read."""
        if self._hears():
            self._add(moments.owed_lessons(self.store, self.told))
            self._add(moments.read(self.store, self.told, paths))
        return self._inject()

    def edit(self, edits: Sequence[Edit]) -> str:
        """Deny a forbidden edit. Injected text arrives only after an edit, so what must come first holds it once."""
        owed = ""
        met = set(self.told.met)
        if self.call.session:
            owed = moments.owed_lessons(self.store, self.told)
        else:
            self.told.met.update(each.path for each in edits)  # A caller with no name is never held.
        advice = moments.edit(self.store, self.told, edits)
        if not self.call.session:
            self.told.met = met

        if advice.forbidden:
            earlier = self.session.waiting
            self.session.waiting = ""
            self._add(advice.forbidden, earlier, owed)
            return dialects.deny(self.call, self._take())
        self._add(owed, advice.for_files, advice.for_code)
        hears_later = self._hears() or dialects.hears(self.call, "post-edit")
        if owed or advice.for_files or (self.session.waiting and self.call.session and not hears_later):
            self.is_said_once = True
            return dialects.deny(self.call, self._take(_HELD))
        return self._inject()

    def stop(self, graph: GraphMode, *, as_context: bool) -> str:
        """Keep the agent going if there is something that it must hear first."""
        if self.call.must_stop or not moments.may_hold_a_stop(self.store):
            return ""
        self._add(moments.stop(self.store, self.told, graph=graph))
        if not self.session.waiting:
            return ""
        self.is_said_once = True
        self.session.stop_reason = self._take()
        return dialects.keep_going(self.call, self.session.stop_reason, as_context=as_context)


def _dispatch(exchange: Exchange, edits: Sequence[Edit], graph: GraphMode, as_context: bool) -> str:
    match exchange.event:
        case "session-start":
            return exchange.start(graph)
        case "prompt":
            return exchange.prompt()
        case "read":
            from growmos.agents.tool_files import paths_read

            return exchange.read(paths_read(exchange.store.root, exchange.call))
        case "pre-edit":
            return exchange.read([each.path for each in edits])
        case "edit" | "command":
            return exchange.edit(edits)
        case "compact":
            return exchange.compact()
        case "stop":
            return exchange.stop(graph, as_context=as_context)
    return exchange.catch_up()


def reply(store: Store, call: Call, event: str, edits: Sequence[Edit], *, graph: GraphMode, as_context: bool) -> str:
    """The reply to a hook that needs the agent's session. `edits` are what its tool is about to change."""
    with sessions.opened(store, call) as session:
        # Some clients run Claude Code's hooks as well as their own. The other events say a thing once anyway.
        by, when = session.answered.get(event, (call.registered, 0))
        if call.session and by != call.registered and time.time() - when < _ECHO_SECONDS:
            return ""
        exchange = Exchange(store, call, event, session)
        text = _dispatch(exchange, edits, graph, as_context)
        if text and event in ("session-start", "prompt"):
            session.answered[event] = (call.registered, time.time())
        if not sessions.save(store, call, session) and exchange.is_said_once:
            return ""
        return text
