"""What the page is given. Rows are encoded as arrays, which keeps a large graph's page small."""

from typing import Any

import msgspec

from growmos.base.terms import STOP_WORDS
from growmos.graph.disputes import Side
from growmos.graph.shape import Health
from growmos.lessons import doubts
from growmos.triggers.waivers import suggested_form

_COMMANDS = {
    "confirm": doubts.CONFIRM,
    "correct": doubts.CORRECT,
    "retire": doubts.RETIRE,
    "restore": doubts.RESTORE,
    "triggers": doubts.WRITE_TRIGGERS,
}


class Evidence(msgspec.Struct, array_like=True, gc=False):
    """One source of an edge."""

    place: str
    quote: str | None
    author: str
    date: str
    marks: list[str]


class Item(msgspec.Struct, array_like=True, gc=False, tag_field="kind"):
    id: str
    marks: list[str]


class Node(Item, tag="entity"):
    name: str
    type: str
    description: str
    details: dict[str, Any]


class Link(Item, tag="edge"):
    source: str
    predicate: str
    target: str
    # The marks with the dates, as `show` words them.
    caveats: list[str]
    evidence: list[Evidence]
    against: list[Side]


class Lesson(Item, tag="lesson"):
    type: str
    text: str
    author: str
    date: str
    # A folder ends with a slash.
    files: list[str]
    domain: str
    tier: str
    about: list[str]
    # The linked repository that it is from, or "".
    repo: str
    # The command that rewords it.
    correction: str
    details: dict[str, Any]


class Note(Item, tag="note"):
    type: str
    text: str
    author: str
    date: str
    files: list[str]


Row = Node | Link | Lesson | Note


class Basis(msgspec.Struct):
    """Hashes of what a state's edges and descriptions rest on."""

    # By the id of an edge or an entity, a hash of all that was said of it.
    statements: dict[str, int] = {}
    # A hash of each document. Empty where it is missing or is no plain file.
    documents: dict[str, str] = {}


class State(msgspec.Struct):
    """The graph, the lessons and the notes at one moment."""

    health: Health
    rows: dict[str, Row]
    basis: Basis


class Step(msgspec.Struct):
    """The way back to a moment from the next: the rows that differed, and the ids that were not there."""

    health: Health
    rows: list[Row] = []
    absent: list[str] = []


class Moment(msgspec.Struct):
    """One stop of the slider."""

    label: str
    date: str
    subject: str
    step: Step


class Change(msgspec.Struct):
    """What a comparison found about one row."""

    # "added", "removed" or "changed"
    kind: str
    by: list[str] = []
    notes: list[str] = []
    # Each field that changed, with its old value.
    before: dict[str, Any] = {}
    # What a removed edge's ends were called, since a merge or a rename may have taken them.
    ends: list[str] = []


class CodeLine(msgspec.Struct):
    place: str
    text: str
    # The reason that its comment gives for breaking the lesson.
    waiver: str


class Lines(msgspec.Struct):
    """How many lines were found, and the first of them."""

    count: int
    first: list[CodeLine]


class Effect(msgspec.Struct, omit_defaults=True):
    """What a lesson in force does in the working tree."""

    # As `ways_to_agents` names them.
    ways: list[str]
    broken: Lines | None = None
    waived: Lines | None = None
    # Of the files in its scope, how many were not searched.
    files_unread: int = 0
    disagrees_with: list[str] = []


class Content(msgspec.Struct):
    """All that the page shows."""

    title: str
    # Those of the last moment, and in a comparison the removed ones too.
    rows: list[Row]
    # Oldest first. The last is the state that was asked for.
    moments: list[Moment]
    commits_shown: int = 0
    commits_in_all: int = 0
    # By id. None unless this is a comparison.
    changes: dict[str, Change] | None = None
    # By the id of a lesson, for the last moment. None if that is in the past, which has no code to look at.
    effects: dict[str, Effect] | None = None
    # For a glob or a shortened path, the other paths of the folder tree that it stands for.
    stands_for: dict[str, list[str]] = {}
    focus: str | None = None
    notice: str = ""
    # Counted only where there is no entity, for the advice on an empty page.
    unread_documents: int = 0
    # What the page must word as the command line does.
    attention: tuple[str, ...] = doubts.MARKS_OF_DOUBT
    commands: dict[str, str] = msgspec.field(default_factory=_COMMANDS.copy)
    waiver_form: str = suggested_form("ID")
    stop_words: tuple[str, ...] = tuple(sorted(STOP_WORDS))
