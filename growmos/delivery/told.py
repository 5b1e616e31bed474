"""What one agent has been told, so that nothing comes twice."""

import msgspec


class Turn(msgspec.Struct):
    """The working tree as it was when the agent's turn began."""

    commit: str | None = None
    started: int = 0
    # Hashes of the lines that were uncommitted then, and the untracked files that were too many to read.
    earlier_lines: list[int] = []
    unread_files: list[str] = []
    # Hashes of the lines that the edit hook has matched since.
    matched_lines: set[int] = set()
    # Hashes of the hunks that were uncommitted then.
    earlier_hunks: set[int] = set()


class Told(msgspec.Struct):
    """The memory of one conversation. A subagent has its own."""

    # Whether it lacks the brief's lessons: it is a subagent, or its context was compacted.
    is_owed_lessons: bool = False
    # The ids of the edges and lessons that it has seen.
    shown: set[str] = set()
    # The files whose lessons were looked up, so that no edit to them is held.
    met: set[str] = set()
    # Blocks of documents that awaited extraction before it began, or that it was asked about once.
    excused: set[str] | None = None
    # The warnings about patterns that it has had.
    warned: set[str] = set()
    # The commits that it was told that it undoes.
    undone_fixes: set[str] = set()
    turn: Turn | None = None
