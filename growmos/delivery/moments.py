"""What an agent is told at each moment of its work. Each function imports only what its moment needs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from growmos.base.store import Store
from growmos.delivery.told import Told, Turn
from growmos.graph.graph_use import GraphMode, wants_documents

if TYPE_CHECKING:
    from growmos.base.diffs import Edit, Hunk
    from growmos.delivery.code_lessons import Matches
    from growmos.triggers.new_lines import Line


class Advice(NamedTuple):
    """The reply to an edit."""

    # The reason to deny it. When there is one, it holds all else that there was to say.
    forbidden: str = ""
    # Lessons for files that the agent has not read, which should arrive before the edit.
    for_files: str = ""
    # Lessons for the code that it writes, which should arrive in time to mend it.
    for_code: str = ""


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def compacted(told: Told) -> None:
    """The agent's context was cut down, so it may have lost anything that it was told."""
    told.shown.clear()
    told.met.clear()
    told.is_owed_lessons = True


def start(store: Store, told: Told, *, graph: GraphMode, client: str = "") -> str:
    """The brief, for an agent whose context is new or was just compacted."""
    from growmos.delivery.context import context

    compacted(told)
    if store.config().repos:
        from growmos.scopes.links import fetch_in_background

        fetch_in_background(store)
    with_documents = wants_documents(store, graph)
    if with_documents and told.excused is None:
        from growmos.delivery.documents import excuse_backlog

        excuse_backlog(store, told)
    if told.turn is None:
        begin_turn(store, told)
    brief = context(store, with_documents=with_documents, client=client)
    told.shown.update(brief.lessons)
    told.is_owed_lessons = False
    return brief.text


def owed_lessons(store: Store, told: Told) -> str:
    """The brief's lessons, for a subagent or a compacted agent that could not be given the brief."""
    if not told.is_owed_lessons:
        return ""
    from growmos.delivery.opening_lessons import opening_lessons

    told.is_owed_lessons = False
    return opening_lessons(store, told.shown)


def begin_turn(store: Store, told: Told) -> None:
    """Note the working tree's state, so that `stop` can tell what the agent wrote."""
    from growmos.delivery import turns

    told.turn = turns.begin(store)


def prompt(store: Store, told: Told, text: str) -> str:
    """The lessons and facts that a prompt calls for, and an invitation to record a rule that it sets."""
    from growmos.delivery.invitation import INVITATION
    from growmos.delivery.recall import recall
    from growmos.formats.prompt_text import corrects_or_rules

    return _joined(recall(store, text, told.shown), INVITATION if corrects_or_rules(text) else "")


def read(store: Store, told: Told, paths: Sequence[str]) -> str:
    """The lessons for files that the agent reads. Paths start at the repository's root."""
    if not paths:
        return ""
    from growmos.delivery.file_lessons import file_lessons

    told.met.update(paths)
    return file_lessons(store, paths, told.shown)


def _without_moved_lines(store: Store, told: Told, hunks: Sequence[Hunk], found: Matches) -> Matches:
    """An agent moves code in two edits. A line that it has taken out since the last commit may come back."""
    from growmos.base import diffs
    from growmos.delivery import code_lessons
    from growmos.triggers.new_lines import new_lines, taken_out

    removals = taken_out(diffs.since(store.root, "HEAD", []))
    if not removals:
        return found
    again = code_lessons.find(store, told, new_lines([*removals, *hunks]), [])
    return found._replace(forbidden=again.forbidden)


def edit(store: Store, told: Told, edits: Sequence[Edit]) -> Advice:
    """Hold an edit that is about to be made against the lessons."""
    from growmos.base import diffs
    from growmos.delivery import code_lessons, turns
    from growmos.triggers.new_lines import new_lines

    edits = [each for each in edits if not os.path.isabs(each.path)]
    if not edits:
        return Advice()
    hunks = list(map(diffs.of_edit, edits))
    lines = new_lines(hunks)
    found = code_lessons.find(store, told, lines, lines)
    if found.forbidden:
        found = _without_moved_lines(store, told, hunks, found)
    if told.turn:
        told.turn.matched_lines.update(turns.line_hash(line.path, line.text) for line in lines)

    forbidden = code_lessons.forbidden_text(store, told, found.forbidden)
    for_files = read(store, told, [each.path for each in edits if each.path not in told.met])
    applying = code_lessons.applying_text(store, told, found.applying)
    for_code = _joined(applying, code_lessons.warning_text(told, found.warnings))
    if forbidden:
        return Advice(forbidden=_joined(forbidden, for_files, for_code))
    return Advice(for_files=for_files, for_code=for_code)


def command(store: Store, text: str) -> str:
    """The reason to deny a shell command, or "" if it may run."""
    from growmos.delivery.commands import denial

    return denial(store, text)


def _lessons_for_turn(store: Store, told: Told, turn: Turn, lines: Sequence[Line]) -> str:
    if not lines:
        return ""
    from growmos.delivery import code_lessons, turns

    unmatched = [line for line in lines if turns.line_hash(line.path, line.text) not in turn.matched_lines]
    found = code_lessons.find(store, told, lines, unmatched)
    return _joined(
        code_lessons.forbidden_text(store, told, found.forbidden),
        code_lessons.applying_text(store, told, found.applying),
    )


def _check_turn(store: Store, told: Told) -> str:
    """Match all that the turn wrote, which finds the edits that were made through the shell."""
    from growmos.base import git
    from growmos.delivery import turns

    # Where nobody saw the turn begin, all that is uncommitted counts.
    turn = told.turn or Turn(git.find_commit(store.root, "HEAD"))
    hunks = turns.change(store, turn)
    lines = turns.lines_written(store, turn, hunks)
    written = turns.hunks_written(store, turn, hunks)
    if not lines and not written:
        return ""
    from growmos.delivery.undone import undone_text

    text = _lessons_for_turn(store, told, turn, lines)
    if turn.commit and written:
        text = _joined(text, undone_text(store, told, turn.commit, hunks, written))
    begin_turn(store, told)  # These lines are not raised again.
    if not text:
        return ""
    return _joined(text, "If the code is right as it is, just stop: this is said once.")


def may_hold_a_stop(store: Store) -> bool:
    """Whether the settings allow keeping an agent from stopping."""
    return os.environ.get("GROWMOS_STOP_HOOK") != "0" and store.config().stop_hook


def stop(store: Store, told: Told, *, graph: GraphMode) -> str:
    """The reason why the agent should go on, or "" if it may stop."""
    if not may_hold_a_stop(store):
        return ""
    about_code = _check_turn(store, told)
    if not wants_documents(store, graph):
        return about_code
    from growmos.delivery.documents import reminder

    return _joined(about_code, reminder(store, told))


def git_report(store: Store, event: str, *, graph: GraphMode) -> str:
    """What a git hook prints: events that a commit leaves out, or documents that await extraction."""
    from growmos.base import git
    from growmos.base.text import counted
    from growmos.events.files import EVENTS_PATH, uncommitted_events

    if event == "pre-commit":
        left_out = git.paths(store.root, "ls-files", "-z", "--others", "--exclude-standard", "--", EVENTS_PATH)
        events = uncommitted_events(store, left_out or [])
        return f"growmos: {counted(events, 'event')} will be left out of this commit: growmos sync" if events else ""
    if not wants_documents(store, graph):
        return ""
    from growmos.health.backlog import backlog

    pending = backlog(store)
    return f"growmos: {counted(len(pending), 'document')} to extract: growmos next" if pending else ""
